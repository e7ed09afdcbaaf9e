"""The constants of quotient.c."""

import numpy as np
from fit import FP32, Array, Constants, Intervals, fit_model, from_bits, mad, to_bits, tune

SEED = 0x7EF40000  # the best that one SFPLOADI loads
# Of the pairs that load in one slot each, this leaves the least error: 1.4e-4.
FLAT_SEED, FLAT_SCALE = 0xFF340000, 2.041015625


def near_one() -> list[float]:
    x = np.linspace(1, 2, 4097)
    w = x * from_bits(SEED - to_bits(x))

    def product(c: Array) -> Array:
        return np.asarray(w * ((w + c[0])**2 + c[1]))

    def miss_at_one(c: list[float]) -> float:
        centred = mad(1, w[0], c[0])
        return abs(float(mad(w[0], mad(centred, centred, c[1]))) - 1)

    wanted = Intervals.around(np.ones_like(x), np.where(x == 1, 2**-22, 2**-14))
    return tune(miss_at_one, fit_model(product, [-1.5, 0.75], wanted))


def flat_offset() -> float:
    """Makes the reciprocal of 1 exact."""
    seed = from_bits(FLAT_SEED - to_bits(FLAT_SCALE))
    w = -FLAT_SCALE * float(seed)

    def miss_at_one(c: list[float]) -> float:
        return abs(float(mad(seed, mad(FLAT_SCALE, seed, c[0]))) + 1)

    return tune(miss_at_one, [float(FP32.round(w + FLAT_SCALE / w))])[0]


def constants() -> Constants:
    return {"SEED": SEED, "NEAR_ONE": near_one(),
            "FLAT_SEED": FLAT_SEED, "FLAT_SCALE": FLAT_SCALE, "FLAT_OFFSET": flat_offset()}
