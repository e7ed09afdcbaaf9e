"""The constants of log2.c."""

from logarithm_fit import FRACTIONS, fit_bf16_logarithm

from fit import FP16, FP32, Constants, minimax

WEIGHT = -1.5


def constants() -> Constants:
    return {
        "WEIGHT": WEIGHT,
        "FROM_BITS": fit_bf16_logarithm(2, 0.765, WEIGHT),
        "P_16": minimax("log1p(x) / log(2)", *FRACTIONS, range(1, 6), [FP32] + [FP16] * 4),
        "P_FP32": minimax("log1p(x) / log(2)", *FRACTIONS, range(1, 10), [FP32] * 5 + [FP16] * 4),
    }
