"""The constants of gelu_tanh.c."""

import math

from fit import Constants

LINEAR = math.sqrt(8 / math.pi)


def parts(value: float, unit: float) -> list[float]:
    short = round(value / unit) * unit
    return [short, value - short]


def constants() -> Constants:
    return {"LINEAR": parts(LINEAR, 2**-8), "CUBIC": parts(LINEAR * 0.044715, 2**-10)}
