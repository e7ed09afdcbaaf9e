"""The constants of newton.c, and a model of seeds that are made from a float's bits."""

import numpy as np

from fit import Array, Constants, Intervals, fit_model

# The error of a square root's seed repeats every two binades.
TWO_BINADES = np.linspace(1, 4, 769)


def seed(x: Array, power: float, offset: float) -> Array:
    """About 2^offset * x^power: the float whose bits are a linear function of those of x."""
    significand, exponent = np.frexp(x)
    bits = power * (exponent - 2 + 2 * significand) + offset
    return np.asarray((1 + bits % 1) * 2 ** np.floor(bits))


def magic(power: float, offset: float) -> int:
    """The integer that gives that seed when power * bits(x) is added to it."""
    return round((127 * (1 - power) + offset) * 2**23)


def parabola(t: Array, c: Array) -> Array:
    return np.asarray((t + c[0]) ** 2 + c[1])


def rsqrt(x: Array, c: Array) -> Array:
    """The seed of offset c[0], times the parabola c[1:]."""
    y = seed(x, -1 / 2, c[0])
    return np.asarray(y * parabola(x * y * y, c[1:]))


def constants() -> Constants:
    x = TWO_BINADES
    offset, *c = fit_model(lambda c: rsqrt(x, c) * np.sqrt(x), [-0.36, -1.13, 1.01],
                           Intervals.around(np.ones_like(x), 2**-14))
    return {"SEED": magic(-1 / 2, offset), "PARABOLA": c}
