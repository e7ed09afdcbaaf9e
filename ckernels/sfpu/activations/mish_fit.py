"""The constants of mish.c."""

import numpy as np
from fit import BF16, FP16, FP32, Constants, Intervals, fit_polynomial

TOLERANCE = 2**-26


def constants() -> Constants:
    x = np.linspace(-1, 1, 600)
    factor = np.tanh(np.log1p(np.exp(x)))
    e = np.linspace(2**-20, np.exp(-1), 600)
    below, above = (2 + e) / (2 + 2 * e + e * e), 2 * e * e / (1 + 2 * e + 2 * e * e)
    return {
        "NEAR": fit_polynomial(x, range(12), Intervals.around(factor - 0.5, TOLERANCE * factor),
                               [FP32] * 10 + [BF16] * 2),
        "BELOW": fit_polynomial(e, range(1, 7), Intervals.around(below - 1, TOLERANCE * below),
                                [FP32] * 4 + [FP16] * 2),
        "ABOVE": fit_polynomial(e, range(2, 9), Intervals.around(above, TOLERANCE),
                                [FP32] * 6 + [FP16]),
    }
