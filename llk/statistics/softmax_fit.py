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
            fits.append((spread.min(), root, vertex, floors[spread.argmin(), 0]))
    _, root, vertex, floor = min(fits)
    return {"ROOT": root, "VERTEX": vertex, "FLOOR": floor,
            "P_FP32": exponential_fit.constants()["P_FP32"]}
