"""The constants of erfc.c."""

import numpy as np
from fit import FP16, FP32, Constants, Intervals, fit_polynomial
from scipy.special import erfcx

LIMIT = 9.21875
SLOPE = 1.25


def constants() -> Constants:
    a = LIMIT * np.linspace(0.001, 1, 600)**2
    t = 1 / (1 + a / 2)
    exponent = a * a - np.log(erfcx(a))
    in_fp16 = np.where(a < 4, 1.5 * 2**-14, 2**-4)
    rest = np.log(erfcx(a) / t) - SLOPE * (t - 1)
    return {
        "LIMIT": LIMIT,
        "P_BF16": fit_polynomial(a, range(1, 8), Intervals.around(exponent, 1.5 * 2**-10)),
        "P_FP16": fit_polynomial(a, range(1, 8), Intervals.around(exponent, in_fp16)),
        "SLOPE": SLOPE,
        "G": fit_polynomial(t - 1, range(1, 11), Intervals.around(rest, 2**-26),
                            [FP32] * 9 + [FP16]),
    }
