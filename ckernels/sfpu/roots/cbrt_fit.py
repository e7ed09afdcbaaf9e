"""The constants of cbrt.c."""

import numpy as np
from newton_fit import float_with_marker, magic, parabola, seed

from fit import BF16, FP16, FREE, Array, Constants, Intervals, fit_model, polynomial

THREE_BINADES = np.linspace(1, 8, 1793)
OFFSET_FP32 = -0.085  # leaves t near 1, so that the correction is small


def seed_constant(offset: float) -> float:
    return float(2**23 + round(magic(-1 / 3, offset) / 2**8))


def to_13_bits(x: Array, c: Array) -> Array:
    r = seed(x, -1 / 3, c[0])
    return np.asarray(FREE * x * r**2 * parabola(x * r**3, c[1:]))


def constants() -> Constants:
    x, inputs = THREE_BINADES, BF16.values(1, 8)
    wanted = (Intervals.rounding(np.cbrt(inputs), BF16)
              + Intervals.around(np.cbrt(x), 2**-12.5 * np.cbrt(x)))
    points = np.append(inputs, x)
    *start, floor = fit_model(lambda c: to_13_bits(points, c), [-0.14, -1.37, 1.05], wanted)
    # The marker moves the last constant, so the others are fitted again.
    floor = float_with_marker(floor, 3)
    offset, middle = fit_model(lambda c: to_13_bits(points, np.append(c, floor)), start, wanted)

    t = x * seed(x, -1 / 3, OFFSET_FP32) ** 3
    t = np.linspace(t.min() - 1e-3, t.max() + 1e-3, 500)
    centre, *p = fit_model(lambda c: 1 + polynomial(t - c[0], [*c[:0:-1], 0, 1]),
                           [1.04, 0.4, -0.4, 0.5, -0.6, 0],
                           Intervals.around(t ** (-2 / 3), 2**-25), [FP16, FP16])
    p[1] = float_with_marker(p[1], 3)
    return {
        "SEED_16": seed_constant(offset),
        "PARABOLA": [middle, floor],
        "SEED_FP32": seed_constant(OFFSET_FP32),
        "CENTRE": centre,
        "P": p[::-1],
    }
