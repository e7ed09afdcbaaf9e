"""The constants of expm1.c."""

import math

import numpy as np
from exponential_fit import LN2, LN2_HIGH, first_float_above, span
from fit import BF16, FP16, FP32, Array, Constants, Intervals, fit_polynomial, mad, minimax

GAIN = float(BF16.round(2.0**128 / 88.9))
TO_OCTAVES = float(FP32.round(1 / (GAIN * LN2)))
SHORTFALL = 0.99


def octaves(x: Array) -> tuple[Array, Array]:
    n = np.rint(x / LN2 * SHORTFALL)
    return n, mad(np.nextafter(mad(x, GAIN), np.float32(0)), TO_OCTAVES, -n).astype(float)


def correctly_rounded(degree: int) -> list[float]:
    x = np.append(BF16.values(-8, -2**-12), BF16.values(2**-12, 88.5))
    n, f = octaves(x)
    wanted = Intervals.rounding(np.expm1(x), BF16).map(lambda y: np.asarray((y + 1) / 2**n - 1))
    return fit_polynomial(f, range(1, degree + 1), wanted)


def constants() -> Constants:
    x = np.append(np.linspace(-1, 11.1, 2000), np.linspace(11.1, 88.8, 2000))
    n, f = octaves(x)
    tolerance = np.expm1(x) / 2**n * np.where(x < 11.1, 2**-13, 2**-10)
    ln2 = float(FP32.round(LN2))
    formats = [FP32] * 5 + [FP16]
    return {
        "GAIN": GAIN,
        "TO_OCTAVES": TO_OCTAVES,
        "TO_N": TO_OCTAVES * SHORTFALL,
        "P": fit_polynomial(f, [1, 2, 3, 4], Intervals.around(2**f - 1, tolerance)),
        "P_BF16": correctly_rounded(5),
        "OCTAVES": [float(FP16.round(0.5 - math.log2(1.5))), 1 / LN2],
        "LN2": [LN2_HIGH, ln2 - LN2_HIGH, float(BF16.round(LN2 - ln2))],
        "Q": minimax("expm1(x) / x", -0.288, 0.406, range(1, 7), formats, fixed="1"),
        "SPAN": span(-21, -19, first_float_above(128 * LN2)),
    }
