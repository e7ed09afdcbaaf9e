"""The constants of i0e.c, and the fits that i1e shares."""

from typing import Callable

import numpy as np
from fit import BF16, FP16, FP32, Array, Constants, Intervals, fit_polynomial
from scipy.special import i0e

Function = Callable[[Array], Array]

FAR, LEADING = 3.5, 51 / 128  # as in scaled.h
TOLERANCE = 0.4 * 2**-24
OFFSET = 2.5
SPLIT = 0.75


def over_root(function: Function, offset: float, degree: int, tolerance: float) -> list[float]:
    """The P for which function(a) = r P(r^2), with r = 1 / sqrt(a + offset)."""
    t = np.linspace(2**-20, 1 - 2**-20, 600) / offset
    exact = function(1 / t - offset) / np.sqrt(t)
    return fit_polynomial(t, range(degree + 1), Intervals.around(exact, tolerance * exact))


def middle(function: Function, low: float, degree: int) -> Constants:
    """About a centre at which the function is nearly a float, and a - centre is exact."""
    centres = FP16.values(low + 1 - 2**-4, low + 1)
    centre = centres[np.argmin(np.abs(FP32.round(function(centres)) - function(centres)))]
    a = np.linspace(low, FAR, 600)
    wanted = Intervals.around(function(a), TOLERANCE * function(a))
    p = fit_polynomial(a - centre, range(degree + 1), wanted, [FP32] * degree + [BF16])
    return {"CENTRE": float(centre), "MIDDLE": p}


def tail(function: Function, degree: int) -> list[float]:
    w = np.linspace(2**-20, 1 / FAR, 600)
    exact = function(1 / w) / np.sqrt(w)
    wanted = Intervals.around(exact - LEADING, TOLERANCE * exact)
    return fit_polynomial(w, range(degree + 1), wanted, [FP32] * degree + [FP16])


def constants() -> Constants:
    a = np.linspace(2**-20, SPLIT, 600)
    near = fit_polynomial(a, range(1, 8), Intervals.around(i0e(a) - 1, TOLERANCE * i0e(a)),
                          [FP16] + [FP32] * 5 + [FP16])
    return {
        "OFFSET": OFFSET,
        "P_BF16": over_root(i0e, OFFSET, 5, 1.5 * 2**-10),
        "P_FP16": over_root(i0e, OFFSET, 7, 1.5 * 2**-13),
        "SPLIT": SPLIT,
        "NEAR": [1.0, *near],
        **middle(i0e, SPLIT, 11),
        "TAIL": tail(i0e, 10),
    }
