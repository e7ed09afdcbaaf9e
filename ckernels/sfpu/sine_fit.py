"""The constants of sine.c, and what the fits of sin and cos in bf16 share."""

import numpy as np
from fit import BF16, FP16, Array, Constants, Intervals, fit_polynomial, mad, minimax

REST = np.pi / 2 + 0.005
SMALL_BF16 = BF16.values(2**-12, 600)


def part_turn(x: Array, turn: float) -> Array:
    """What v_part_turn computes."""
    return mad(x, turn / (2 * np.pi), -turn * np.rint(x / (2 * np.pi))).astype(np.float64)


def to_24_bits() -> list[float]:
    """It aims low at the crest, where roundings would pass 1. Any lower, and cos(0) misses 1."""
    r = np.linspace(0.01, REST, 400)
    low = 0.2 * 2**-24 * (r / 1.57)**12
    wanted = Intervals.around(np.sin(r) - r - low, np.sin(r) * 2**-24)
    return fit_polynomial(r, [3, 5, 7, 9], wanted)


def constants() -> Constants:
    return {"P_FP16": minimax("sin(x)", 2**-20, REST, [3, 5], [FP16] * 2, fixed="x"),
            "P_FP32": to_24_bits()}
