"""The constants of log.c."""

import math

from logarithm_fit import FRACTIONS, fit_bf16_logarithm

from fit import FP16, FP32, Constants, minimax


def constants() -> Constants:
    return {
        "LN2": math.log(2),
        "FROM_BITS": fit_bf16_logarithm(math.e, 0.779),
        "Q_16": minimax("log1p(x)", *FRACTIONS, range(2, 6), [FP16] * 4, fixed="x"),
        "Q_FP32": minimax("log1p(x)", *FRACTIONS, range(2, 11), [FP16, FP32, FP32, FP32] + [FP16] * 5,
                          fixed="x"),
    }
