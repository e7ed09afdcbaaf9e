"""The constants of exponential.c."""

import itertools
import math
from typing import Iterator

import numpy as np
from fit import (FP16, FP32, Array, Constants, Intervals, fit_polynomial, from_bits, horner, mad,
                 minimax, polynomial, to_bits)

LN2 = math.log(2)
LN2_HIGH = float(FP16.round(LN2))
REST = 0.3467  # ln(2) / 2, and the rounding of x / ln(2)
EXP2_ORIGIN = 383


def hardest_reductions() -> Iterator[tuple[Array, Array]]:
    """The rests and their true exps, for each run of floats whose rest is large enough to round."""
    for n in sorted([*range(-126, 0), *range(1, 128)], key=abs, reverse=True):
        for ends in (-REST, -0.25), (0.25, REST):
            x = from_bits(np.arange(*sorted(to_bits(n * LN2 + np.array(ends)))))
            yield mad(-n, LN2 - LN2_HIGH, mad(-n, LN2_HIGH, x)), np.exp(x.astype(float) - n * LN2)


def quotient_fp32() -> list[float]:
    """Roundings use up nearly all of exp's bound at the ends, so the fit is tightest there.

    A handful of inputs then miss it or not by chance: the last coefficients are nudged until none do.
    """
    r = np.linspace(-REST, REST, 2000)
    room = FP32.ulp(np.exp(r)) * np.interp(np.abs(r), [0.2, 0.25, 0.31], [0.15, 0.04, 0.021])
    c = fit_polynomial(r, range(2, 7), Intervals.around(np.expm1(r) - r, room))
    runs = [(rest, exact, 0.866 * FP32.ulp(exact)) for rest, exact in hardest_reductions()]
    for third, fourth in itertools.product(sorted(range(-4, 5), key=abs), range(-100, 100, 5)):
        nudged = (c + FP32.ulp(c) * [0, 0, third, fourth, 0]).tolist()
        if all((np.abs(horner(rest, [1, 1, *nudged]) - exact) < bound).all()
               for rest, exact, bound in runs):
            return list(nudged)
    raise ValueError("no nudge brings exp within its bound")


def bend(degree: int, tolerance: float) -> list[float]:
    """Exact at m = 1, or gelu and silu would flush their least normal result."""
    m = np.linspace(1, 2, 513)
    exact = 2**(m - 1) / m
    wanted = Intervals.around(exact, np.where(m == 1, 2**-20, tolerance * exact))
    c = fit_polynomial(-m, range(degree + 1), wanted, storage=[FP32, *[FP16] * degree])
    return [1 - float(horner(-1, [0, *c[1:]])), *c[1:]]


def exp2_by_factors(t: Array, bend_coefficients: list[float]) -> Array:
    """What v_exp2_factors approximates 2^t by."""
    whole = np.floor(t)
    return np.asarray(2**whole * (1 + t - whole) * polynomial(whole - t - 1, bend_coefficients))


def span(below: float, lowest: float, overflow: float) -> list[float]:
    """A line that passes -1 between `below` and `lowest`, and reaches 1 at the float `overflow`."""
    x = np.array([below, lowest, overflow - FP32.ulp(overflow), overflow])
    low, high = x[:2].mean(), x[2:].mean()
    slope = 2 / (high - low)
    for nudge in sorted(range(-300, 300), key=abs):
        c = [float(FP32.round(1 - slope * high + nudge * 2**-30)), float(FP32.round(slope))]
        if list(np.abs(horner(x, c)) < 1) == [False, True, True, False]:
            return c
    raise ValueError("no line has both ends right")


def first_float_above(x: float) -> float:
    return float(np.ceil(x / FP32.ulp(x)) * FP32.ulp(x))


def constants() -> Constants:
    return {
        "LOG2_E": 1 / LN2,
        "LN2": LN2,
        "LN2_HIGH": LN2_HIGH,
        "LN2_LOW": LN2 - LN2_HIGH,
        "P_16": [1.0, *minimax("exp(x)", -REST, REST, [1, 2, 3], [FP16] * 3, fixed="1")],
        "Q_16": minimax("expm1(x) / x", -REST, REST, [1, 2, 3], [FP16] * 3, fixed="1"),
        "Q_FP32": quotient_fp32(),
        "BEND_BF16": bend(3, 2**-10),
        "BEND_FP16": bend(5, 2**-13),
    }
