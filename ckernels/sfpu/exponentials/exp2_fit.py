"""The constants of exp2.c."""

import numpy as np
from fit import FP16, FP32, Constants, Intervals, fit_polynomial, minimax


def constants() -> Constants:
    f = np.linspace(-0.5001, 0.5001, 600)
    room = FP32.ulp(2**f) * (0.2 - 0.25 * np.abs(f))  # roundings grow toward the ends
    wanted = Intervals.around(2**f - 1, room)
    return {
        "P_16": [1.0, *minimax("2^x", -0.5, 0.5, [1, 2, 3], [FP16] * 3, fixed="1")],
        "P_FP32": [1.0, *fit_polynomial(f, range(1, 7), wanted, [FP32] * 5 + [FP16])],
    }
