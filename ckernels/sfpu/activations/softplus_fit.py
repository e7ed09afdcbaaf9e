"""The constants of softplus.c."""

from fit import FP16, FP32, Constants, minimax

EVEN_PART = "log(cosh(x / 2))"


def constants() -> Constants:
    return {
        "P_BF16": minimax("log1p(x)", 2**-20, 1, range(1, 5), [FP32] + [FP16] * 3),
        "P_FP16": minimax("log1p(x)", 2**-20, 1, range(1, 6), [FP32] + [FP16] * 4),
        "NEAR": minimax(EVEN_PART, 2**-20, 1, range(2, 10, 2), [FP32] * 4, relative=False),
        "FAR": minimax("log1p(x)", 2**-20, 0.368, range(2, 8), [FP32] * 5 + [FP16], fixed="x"),
    }
