"""The constants of asinh.c."""

import numpy as np
from area_fit import addend
from fit import FP16, FP32, Constants, minimax


def constants() -> Constants:
    return {
        "NEAR_16": minimax("asinh(x)", 2**-20, 1, [3, 5, 7], [FP16] * 3, fixed="x"),
        "NEAR_FP32": minimax("asinh(x)", 2**-20, 1, range(3, 19, 2), [FP32] * 6 + [FP16] * 2,
                             fixed="x"),
        "FAR_16": addend(np.arcsinh, 1, [FP16] * 3, 2**-13),
        "FAR_FP32": addend(np.arcsinh, 1, [FP32] * 6 + [FP16] * 2, 2**-26),
    }
