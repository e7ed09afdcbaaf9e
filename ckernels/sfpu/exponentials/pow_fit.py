"""The constants of pow.c."""

import numpy as np
from exponential_fit import LN2
from fit import BF16, FP32, Constants, Intervals, fit_polynomial, minimax

LEAST = float(BF16.round(0.5**0.5))


def constants() -> Constants:
    s = np.linspace(2**-12, (1 - LEAST) / (1 + LEAST), 600)
    at_zero = float(FP32.round(2 / LN2))
    wanted = Intervals.around(2 / LN2 * np.arctanh(s) / s - at_zero - s * s, 2**-33)
    low, *higher = fit_polynomial(s, range(0, 10, 2), wanted)
    return {
        "LEAST": LEAST,
        "P_16": minimax("-log1p(x) / log(2)", LEAST - 1, 2 * LEAST - 1, range(1, 9)),
        "W_AT_ZERO": [at_zero, low],
        "R": higher,
    }
