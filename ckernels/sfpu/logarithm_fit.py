"""The constants of logarithm.c, and the fits of v_log_from_bits."""

import numpy as np

from fit import (BF16, FP32, Array, Constants, Format, Intervals, fit_model, horner, mad,
                 polynomial, to_bits)

QUARTIC_BINADE = 30
NOISE = 2.0**-19  # of rounding a number the size of the exponent's bias
SHORT = Format("short", 15, -126, 127)  # its product with the bits of 1 is exact


def fit_from_bits(x: Array, wanted: Intervals, weight: float = 1) -> list[float]:
    """The constants for x of one sign, if the caller multiplies the bits by `weight`."""
    sign = np.sign(x[0])
    bits = to_bits(np.abs(x)).astype(np.float64)
    mantissa = 2 * np.frexp(np.abs(FP32.round(x)))[0]
    unbiased = weight * (bits / 2**23 - 127)
    slope, *quartic = fit_model(lambda c: c[0] * unbiased + polynomial(mantissa, c[1:]), np.ones(6),
                                Intervals(wanted.low - NOISE, wanted.high + NOISE), [SHORT])
    quartic[0] -= 127 * weight * slope
    unit = sign * 2.0**QUARTIC_BINADE
    ideal = np.array(quartic) / unit ** np.arange(5)
    slope *= sign / 2**23

    def fits(c: Array, some: Array) -> bool:
        results = mad(sign * weight * bits[some], slope, horner(unit * mantissa[some], list(c)))
        low, high = wanted.low[some], wanted.high[some]
        # Of an interval's ends, the one nearer to zero truncates to a wanted value.
        return bool(np.all(((results > low) | (results == low) & (low >= 0))
                           & ((results < high) | (results == high) & (high <= 0))))

    # Near 1 the SFPU's roundings matter, so try neighbours until they all fit.
    random = np.random.default_rng(0)
    near_one = np.abs(np.log2(np.abs(x))) < 1
    for _ in range(10_000):
        c = FP32.round(ideal + FP32.ulp(ideal) * random.normal(0, [1, 9, 9, 9, 9]))
        if fits(c, near_one) and fits(c, ~near_one):
            return [*c, slope]
    raise ValueError("no constants found that keep every result inside its interval")


def fit_bf16_logarithm(base: float, max_ulp: float, weight: float = 1) -> list[float]:
    x = BF16.values(0, np.inf)
    return fit_from_bits(x, Intervals.truncating(np.log(x) / np.log(base), BF16, max_ulp), weight)


def constants() -> Constants:
    return {"QUARTIC_BINADE": QUARTIC_BINADE}
