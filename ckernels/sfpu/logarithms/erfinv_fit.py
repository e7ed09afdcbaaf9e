"""The constants of erfinv.c."""

import numpy as np
from fit import BF16, FP32, Array, Constants, Intervals, fit_polynomial
from scipy.special import erfcinv

SPLIT = 4.0
LOWEST = -16


def ratio(w: Array) -> Array:
    """erfinv(x) / x, where w = log(1 - x^2)."""
    x = np.sqrt(-np.expm1(w))
    return np.asarray(erfcinv(np.exp(w) / (1 + x)) / x)


def whole(degree: int, tolerance: float) -> list[float]:
    w = LOWEST * np.linspace(0.001, 1, 600)**2
    wanted = Intervals.around(ratio(w), tolerance * ratio(w))
    wanted.low[0] = ratio(w[0])  # or the least normal result would be flushed
    return fit_polynomial(w, range(degree + 1), wanted)


def piece(low: float, high: float, degree: int) -> list[float]:
    w = np.linspace(low, high - 2**-20, 600)
    wanted = Intervals.around(ratio(w) - 1, 0.4 * 2**-24 * ratio(w))
    return fit_polynomial(w - high, range(degree + 1), wanted, [FP32] * degree + [BF16])


def constants() -> Constants:
    return {"P_BF16": whole(5, 1.5 * 2**-10), "P_FP16": whole(8, 1.5 * 2**-13), "SPLIT": SPLIT,
            "NEAR": piece(-SPLIT, 0, 8), "FAR": piece(LOWEST, -SPLIT, 11)}
