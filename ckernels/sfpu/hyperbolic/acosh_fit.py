"""The constants of acosh.c."""

import numpy as np
from area_fit import addend
from fit import FP16, FP32, Constants, Intervals, fit_polynomial


def constants() -> Constants:
    t = np.linspace(2**-20, 1, 600)
    ratio = np.arccosh(1 + t) / np.sqrt(2 * t)
    return {
        "NEAR_16": fit_polynomial(t, range(3), Intervals.around(ratio * 2**0.5, 2**-12),
                                  [FP32, FP16, FP16]),
        "NEAR_FP32": fit_polynomial(t, range(1, 7), Intervals.around(ratio - 1, 2**-26),
                                    [FP32] * 5 + [FP16]),
        "FAR_16": addend(np.arccosh, 2, [FP16] * 2, 2**-13),
        "FAR_FP32": addend(np.arccosh, 2, [FP32] * 3 + [FP16] * 2, 2**-26),
    }
