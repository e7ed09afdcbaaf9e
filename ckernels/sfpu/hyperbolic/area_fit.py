"""The constants of area.h, and the fit of what asinh and acosh add to its logarithm."""

from typing import Callable, Sequence

import numpy as np
from fit import BF16, FP16, FP32, Array, Constants, Format, Intervals, fit_polynomial, minimax

LEAST = float(BF16.round(0.5**0.5))


def addend(function: Callable[[Array], Array], start: float, storage: Sequence[Format],
           tolerance: float) -> list[float]:
    """The P for which function(a) = log(2a) + w P(w) from `start` on, with w = -1 / a^2."""
    w = np.linspace(-1 / start**2, -2**-20, 600)
    a = (-w)**-0.5
    wanted = Intervals.around(function(a) - np.log(2 * a), tolerance * function(a))
    return fit_polynomial(w, range(1, len(storage) + 1), wanted, storage)


def logarithm(storage: list[Format]) -> list[float]:
    return minimax("log1p(x)", LEAST - 1, 2 * LEAST - 1, range(2, len(storage) + 2), storage,
                   fixed="x", relative=False)


def constants() -> Constants:
    return {"LOG_LEAST": LEAST, "LOG_16": logarithm([FP16] * 3),
            "LOG_FP32": logarithm([FP32] * 6 + [FP16] * 2)}
