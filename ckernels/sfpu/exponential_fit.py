"""The constants of exponential.c."""

import math

from fit import FP16, Constants, minimax

LN2 = math.log(2)
LN2_HIGH = float(FP16.round(LN2))
REST = 0.3467  # ln(2) / 2, and the rounding of x / ln(2)


def constants() -> Constants:
    return {
        "LOG2_E": 1 / LN2,
        "LN2": LN2,
        "LN2_HIGH": LN2_HIGH,
        "LN2_LOW": LN2 - LN2_HIGH,
        "P_16": [1.0, *minimax("exp(x)", -REST, REST, [1, 2, 3], [FP16] * 3, fixed="1")],
        "Q_16": minimax("expm1(x) / x", -REST, REST, [1, 2, 3], [FP16] * 3, fixed="1"),
        "Q_FP32": minimax("exp(x)", -REST, REST, [2, 3, 4, 5, 6], fixed="1 + x"),
    }
