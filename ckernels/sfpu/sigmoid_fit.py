"""The constants of sigmoid.c."""

import numpy as np
from exponential_fit import LN2
from fit import BF16, FP16, Array, Constants, Intervals, fit_model, ladder, minimax
from scipy.special import expit

GAIN = float(BF16.round(-2.0**128 / 87.6))


def rounded_up() -> list[float]:
    x = np.append(BF16.values(-87, -2**-12), BF16.values(2**-12, 16))
    n = np.rint(-x / LN2)
    wanted = Intervals.rounding_up(expit(x), BF16, 0.857)

    def model(c: Array) -> Array:
        return np.asarray(1 / (c[3] + 2**n * ladder(-x / LN2 - n, c[:3])))

    return fit_model(model, [0.49, 0.72, 0.49, 1], wanted)


def constants() -> Constants:
    *ladder_rounded_up, one = rounded_up()
    return {
        "GAIN": GAIN,
        "TO_OCTAVES": -1 / (GAIN * LN2),
        "P": [1.0, *minimax("2^x", -0.5, 0.5, [1, 2, 3], [FP16] * 3, fixed="1")],
        "LADDER_ROUNDED_UP": ladder_rounded_up,
        "ONE_ROUNDED_UP": one,
    }
