"""The constants of log10.c."""

import numpy as np
from fit import BF16, FP16, FP32, Constants, Intervals, fit_polynomial, minimax

LEAST = float(BF16.round(0.5**0.5))


def constants() -> Constants:
    f = np.linspace(LEAST - 1, 2 * LEAST - 1, 600)
    exact = np.log10(1 + f)
    slope, high = float(FP16.round(np.log10(np.e))), float(BF16.round(np.log10(2)))
    wanted = Intervals.around(exact - slope * f, 2**-24 * exact)
    return {
        "LEAST": LEAST,
        "P_16": minimax("log1p(x) / log(10)", f[0], f[-1], range(1, 6), [FP32] + [FP16] * 4),
        "LOG10_2": [high, np.log10(2) - high],
        "SLOPE": slope,
        "Q": fit_polynomial(f, range(1, 10), wanted, [FP32] * 7 + [FP16] * 2),
    }
