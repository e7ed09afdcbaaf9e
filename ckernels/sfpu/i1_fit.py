"""The constants of i1.c."""

import numpy as np
from bessel_fit import ladders, series, tail
from scipy.special import i1

from fit import BF16, FP32, Array, Constants, from_bits, horner, mad, to_bits, tune


def even_part(x: Array) -> Array:
    return np.asarray(i1(x) / x)


def tuned_series() -> list[float]:
    """The roundings come to about 2 ULP where I1 is just under 4, so tune to them there."""
    x = from_bits(np.arange(to_bits(2.9), to_bits(3.013)))
    square, exact = mad(x, x), i1(x.astype(np.float64))

    def worst_error(falling: list[float]) -> float:
        results = mad(mad(horner(square, falling[::-1]), square), x, x / 2)
        return float(np.abs(results - exact).max() / FP32.ulp(2))

    return tune(worst_error, series(even_part, 1 / 2)[::-1], [BF16])[::-1]


def constants() -> Constants:
    return {**ladders(even_part), "SERIES": tuned_series(), "TAIL": tail(i1)}
