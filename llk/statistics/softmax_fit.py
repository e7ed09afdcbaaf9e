"""The constants of softmax.c."""

import sys
from pathlib import Path

import numpy as np

from fit import Constants

sys.path.insert(0, str(Path(__file__).parents[2] / "ckernels/sfpu"))
import exponential_fit  # noqa: E402


def constants() -> Constants:
    """Tries each pair of bf16 values near the best cubic's, for the least spread of its error."""
    m = np.linspace(1, 2, 257)
    floors = np.arange(2.4, 2.9, 0.001)[:, None]
    fits = []
    for root in np.arange(4.25, 5.25, 1 / 32):
        for vertex in np.arange(-4, -3.25, 1 / 64):
            ratio = (root - m) * ((root - m + vertex) ** 2 + floors) * m / 2**m
            spread = ratio.max(1) / ratio.min(1)
            best = spread.argmin()
            middle = (ratio[best].max() + ratio[best].min()) / 2
            fits.append((spread[best], root, vertex, floors[best, 0], middle))
    _, root, vertex, floor, middle = min(fits)
    # In a quarter of m the cubic is 64 times smaller, and the origin makes up for what is left.
    return {"ROOT": root / 4, "VERTEX": vertex / 4, "FLOOR": floor / 16,
            "ORIGIN": 1.5 + (4 - np.log2(middle)) / 256,
            "P_FP32": exponential_fit.constants()["P_FP32"]}
