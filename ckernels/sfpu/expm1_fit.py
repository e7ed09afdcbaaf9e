"""The constants of expm1.c."""

import numpy as np
from exponential_fit import LN2, LN2_HIGH
from fit import BF16, FP16, FP32, Array, Constants, Intervals, fit_polynomial, mad, minimax

GAIN = float(BF16.round(2.0**128 / 88.9))
TO_OCTAVES = float(FP32.round(1 / (GAIN * LN2)))
MIDDLE_N = 50
GAIN_FP32 = float(BF16.round(2.0**128 / ((128 - MIDDLE_N) * LN2)))
TO_N = float(FP32.round(0.99 * TO_OCTAVES))


def octaves(x: Array) -> tuple[Array, Array]:
    n = np.rint(x * GAIN * TO_N)
    return n, mad(np.nextafter(mad(x, GAIN), np.float32(0)), TO_OCTAVES, -n).astype(float)


def correctly_rounded(degree: int) -> list[float]:
    x = np.append(BF16.values(-8, -2**-12), BF16.values(2**-12, 88.5))
    n, f = octaves(x)
    wanted = Intervals.rounding(np.expm1(x), BF16).map(lambda y: np.asarray((y + 1) / 2**n - 1))
    return fit_polynomial(f, range(1, degree + 1), wanted)


def constants() -> Constants:
    x = np.append(np.linspace(-1, 11.1, 2000), np.linspace(11.1, 88.8, 2000))
    n, f = octaves(x)
    tolerance = np.expm1(x) / 2**n * np.where(x < 11.1, 2**-13, 2**-10) * 1.25
    return {
        "GAIN": GAIN,
        "TO_OCTAVES": TO_OCTAVES,
        "TO_N": TO_N,
        "P": fit_polynomial(f, [1, 2, 3, 4], Intervals.around(2**f - 1, tolerance)),
        "P_BF16": correctly_rounded(5),
        "SHRINK": 1 - 2**-8,
        "LOWEST": -19.5,
        "MIDDLE_N": MIDDLE_N,
        "GAIN_FP32": GAIN_FP32,
        "MIDDLE": MIDDLE_N * LN2 + np.log(1.5 / 2**0.5),
        "TO_N_FP32": 1 / (GAIN_FP32 * LN2),
        "LN2": [LN2_HIGH, LN2 - LN2_HIGH],
        "Q": [2 * c for c in minimax("expm1(x) / x", -0.289, 0.407, range(1, 7),
                                     [FP16, FP32, FP32, FP16, FP16, FP16], fixed="1")],
    }
