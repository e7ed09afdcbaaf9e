"""The constants of arctangent.c."""

import numpy as np
from fit import FP16, FP32, Constants, Intervals, fit_polynomial

RATIO_ULP = 0.65  # the error of atan2's t, just above a power of two, where it counts double
RIGHT_ANGLE_ULP = 0.73  # by which the float pi / 2 is high, for a complement under 1


def constants() -> Constants:
    t = np.sort(np.append(np.linspace(2**-10, 1 - 2**-24, 4000), 2.0**np.arange(-8, 0)))
    angle = np.arctan(t)
    ulp = FP32.ulp(angle)
    roundings = ulp / 2 + 0.5 * t**3 * 2**-24 + RATIO_ULP * FP32.ulp(t) / (1 + t * t)
    room = 2 * ulp - roundings
    low = np.where(np.pi / 2 - angle < 1, RIGHT_ANGLE_ULP * ulp, 0) - room
    wanted = Intervals(angle - t + low, angle - t + room)
    return {"P": fit_polynomial(t, range(17, 1, -2), wanted, [FP16])[::-1]}
