"""The constants of tanh.c, and the fit of an odd function that levels off at 1."""

from typing import Callable

import numpy as np
from exponential_fit import LN2, REST
from fit import (BF16, FP16, FP32, Array, Constants, Format, Intervals, fit_model, fit_polynomial,
                 minimax)

Function = Callable[[Array], Array]

CENTRE_FP16 = 3.0


def monic(a: Array, degree: int, wanted: Intervals) -> list[float]:
    """Coefficients for v_monic."""
    scale, *others = fit_polynomial(a, range(degree, 0, -1), wanted, storage=[BF16])
    return [*(c / scale for c in reversed(others)), scale]


def truncating(function: Function, limit: float, max_ulp: float) -> tuple[Array, Intervals]:
    """The bf16 inputs up to the limit, and their intervals if the result is truncated."""
    a = BF16.values(2**-12, limit)
    wanted = Intervals.truncating(function(a), BF16, max_ulp)
    wanted.low[-1], wanted.high[-1] = 1, 1 + BF16.ulp(1)
    return a, wanted


def unbiased(function: Function, limit: float, degree: int, tolerance: float) -> list[float]:
    a = np.linspace(2**-12, limit, 2000)
    wanted = Intervals.around(function(a), tolerance * function(a))
    if function(a[0]) < a[0]:  # a slope under 1 would flush the least normal number
        wanted.low[0] = a[0] * (1 + 2**-16)
    wanted.low[-1], wanted.high[-1] = 1 - tolerance / 4, 1 + tolerance / 4
    return monic(a, degree, wanted)


def for_fp16(limit: float, degree: int) -> list[float]:
    """Its slope at 0 is 1, so that a subnormal can pass through without being decoded."""
    a = FP16.values(2**-14, limit)
    wanted = Intervals.rounding(np.tanh(a), FP16, 0.99)
    wanted.low[-1], wanted.high[-1] = 1 - 2**-12, 1 + 2**-11
    x = np.polynomial.Polynomial([0, 1])
    level = np.linspace(2, limit, 200)  # where a ripple could outweigh the slope
    rising = Intervals(np.zeros_like(level), 4 / np.cosh(level)**2)

    def model(c: Array) -> Array:
        p = x + x * x * np.polynomial.Polynomial(c)(x - CENTRE_FP16)
        return np.append(p(a), p.deriv()(level))

    return fit_model(model, np.zeros(degree - 1), wanted + rising)


def quotient(degree: int, storage: list[Format]) -> list[float]:
    return minimax("expm1(2 * x) / (2 * x)", -REST / 2, REST / 2, range(1, degree + 2), storage,
                   fixed="1")


def constants() -> Constants:
    a, wanted = truncating(np.tanh, 3.25, 0.81)
    return {
        "LIMIT_TRUNCATED": 3.25, "P_TRUNCATED": monic(a, 6, wanted),
        "LIMIT_BF16": 3.75, "P_BF16": unbiased(np.tanh, 3.75, 8, 2**-10),
        "LIMIT_FP16": 4.1875, "CENTRE_FP16": CENTRE_FP16, "P_FP16": for_fp16(4.1875, 10),
        "TO_N": float(FP16.round(2 / LN2)),
        "HALF_LN2": LN2 / 2,
        "Q_FP16": quotient(2, [FP16] * 3),
        "Q_FP32": quotient(4, [FP16, FP32, FP32, FP16, FP16]),
    }
