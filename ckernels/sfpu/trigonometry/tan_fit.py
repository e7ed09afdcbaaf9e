"""The constants of tan.c."""

import math

from fit import BF16, FP16, FP32, Constants, Format, minimax

REST = math.pi / 2 + 0.01


def odd_terms(storage: list[Format]) -> list[float]:
    return minimax("2 * tan(x / 2)", 2**-20, REST, range(3, 2 * len(storage) + 3, 2), storage,
                   fixed="x")


def constants() -> Constants:
    return {"P_16": odd_terms([FP16] * 3), "P_FP32": odd_terms([FP32] * 5 + [BF16] * 2)}
