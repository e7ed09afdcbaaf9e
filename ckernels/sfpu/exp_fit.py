"""The constants of exp.c."""

import numpy as np
from exponential_fit import LN2, first_float_above, span
from fit import BF16, FP32, Constants, Intervals, fit_model, ladder, minimax

OCTAVES = 127.499  # how far the clamped argument reaches on either side
HEADROOM = 1.416  # the value of the polynomials at 0: they must pass 2 at the upper clamp
FREE = 0.8373  # a constant that needs no register


def ladder_rounded_up() -> list[float]:
    x = np.append(BF16.values(-87, -2**-12), BF16.values(2**-12, 88.5))
    t = np.log2(np.exp(x) / HEADROOM)
    n = np.rint(t)
    wanted = Intervals.rounding_up(np.exp(x), BF16, 0.89).map(lambda y: np.asarray(y / 2**n))
    slope, base = fit_model(lambda c: ladder(t - n, [c[0], FREE, c[1]]), [0.59, 0.73], wanted)
    return [slope, FREE, base]


def constants() -> Constants:
    gain = float(FP32.round(2.0**128 / (OCTAVES * LN2)))
    lowest = first_float_above(-126 * LN2)
    return {
        "GAIN": gain,
        "OFFSET": -gain * np.log(HEADROOM),
        "TO_OCTAVES": 1 / (gain * LN2),
        "P": minimax(f"{HEADROOM} * 2^x", -0.5, 0.5, range(4)),
        "LADDER_ROUNDED_UP": ladder_rounded_up(),
        "SPAN": span(float(lowest - FP32.ulp(lowest)), lowest, first_float_above(128 * LN2)),
    }
