"""The constants of atanh.c."""

from fit import FP16, FP32, Constants, minimax


def constants() -> Constants:
    return {
        "P_16": minimax("atanh(x)", 2**-20, 0.5, [3, 5], [FP16] * 2, fixed="x"),
        "P_FP32": minimax("atanh(x)", 2**-20, 0.5, range(3, 13, 2), [FP32] * 3 + [FP16] * 2,
                          fixed="x"),
    }
