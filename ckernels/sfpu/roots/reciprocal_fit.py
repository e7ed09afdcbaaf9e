"""The constants of reciprocal.c."""

import numpy as np
from newton_fit import float_with_marker, parabola, seed, with_marker
from quotient_fit import SEED, near_one

from fit import BF16, Array, Constants, Intervals, fit_model


def to_14_bits(x: Array, c: Array) -> Array:
    y = seed(x, -1, 1)
    return np.asarray(c[0] * y * parabola(x * y, c[1:]) / 4)


def constants() -> Constants:
    x, inputs = np.linspace(1, 2, 500), BF16.values(1, 2)
    # The reciprocal of 2^126 would be flushed if it were any too small.
    not_under_one = Intervals(np.array([1 + 1e-6]), np.array([1 + 2**-13]))
    wanted = (Intervals.rounding(1 / inputs, BF16, 0.5) + Intervals.around(1 / x, 2**-13 / x)
              + not_under_one)
    points = np.concatenate([inputs, x, [1]])
    factor, *c = fit_model(lambda c: to_14_bits(points, c), [0.42, -3.18, 3.38], wanted, [BF16])
    centre, floor = near_one()
    return {
        "PARABOLA": [c[0], float_with_marker(c[1], 2)],
        "PARABOLA_FACTOR": factor,
        "SEED_FP32": with_marker(SEED | 1 << 31, 2),
        "PARABOLA_FP32": [-centre, floor],
    }
