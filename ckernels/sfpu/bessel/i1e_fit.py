"""The constants of i1e.c."""

import numpy as np
from fit import FP16, FP32, Array, Constants, Intervals, fit_polynomial
from i0e_fit import TOLERANCE, middle, over_root, tail
from scipy.special import i1e

OFFSET = 2.0


def whole(degree: int, tolerance: float) -> list[float]:
    """It aims high near 0, or the least normal result would be flushed."""
    def raised(a: Array) -> Array:
        return np.asarray(i1e(a) * (a + OFFSET) / a * (1 + 1.5 * tolerance * np.exp(-200 * a)))

    return over_root(raised, OFFSET, degree, tolerance)


def constants() -> Constants:
    a = np.linspace(2**-10, 0.5, 600)
    wanted = Intervals.around(i1e(a) - a / 2, TOLERANCE * i1e(a))
    return {
        "OFFSET": OFFSET,
        "P_BF16": whole(5, 1.25 * 2**-10),
        "P_FP16": whole(7, 1.5 * 2**-13),
        "NEAR": fit_polynomial(a, range(2, 8), wanted, [FP32] * 5 + [FP16]),
        **middle(i1e, 0.5, 11),
        "TAIL": tail(i1e, 10),
    }
