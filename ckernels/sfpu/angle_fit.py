"""The constants of angle.c."""

import math
from fractions import Fraction

from fit import BF16, FP32, Constants, Format

WORDS = 7


def precise_pi() -> Fraction:
    """To 300 bits, by Machin's formula."""
    def arccot(n: int) -> Fraction:
        return sum((Fraction((-1)**k, (2 * k + 1) * n**(2 * k + 1)) for k in range(70)), Fraction())

    return 16 * arccot(5) - 4 * arccot(239)


def parts(*widths: int) -> list[float]:
    rest, found = precise_pi(), []
    for width in widths:
        found.append(float(Format("part", width, -126, 127).round(float(rest))))
        rest -= Fraction(found[-1])
    return found


def factors() -> list[float]:
    pairs = [[float(a), float(FP32.round(math.pi / a))] for a in BF16.values(1, 2)]
    return min(pairs, key=lambda pair: abs(pair[0] * pair[1] - math.pi))


def constants() -> Constants:
    bits = int(Fraction(2)**(32 * WORDS - 23) / precise_pi())
    return {
        "PI_FOR_SMALL": parts(19, 18, 24),  # of the exact splits, the one that rounds best
        "PI_FOR_SMALL_WITH_PHASE": parts(18, 18, 24),  # n - 1/2 has a bit more than n
        "PI_FOR_FP16": parts(12, 24),
        "PI_FOR_LARGE": parts(5, 24),
        "PI_FACTORS": factors(),
        "INVERSE_PI": [bits >> 32 * i & 0xFFFFFFFF for i in reversed(range(WORDS))],
    }
