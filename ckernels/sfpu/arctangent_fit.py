"""The constants of arctangent.c."""

import numpy as np
from fit import FP16, FP32, Constants, Intervals, fit_polynomial


def constants() -> Constants:
    t = np.linspace(2**-10, 1, 4000)
    angle = np.arctan(t)
    # The float nearest to pi / 2 is 0.73 ULP too high, for a complement under 1.
    bias = np.where(np.pi / 2 - angle < 1, 0.2, 0) * FP32.ulp(angle)
    wanted = Intervals.around(angle - t + bias, FP32.ulp(angle) / 2)
    top_first = fit_polynomial(t, range(17, 1, -2), wanted, [FP16])
    return {"P": top_first[::-1]}
