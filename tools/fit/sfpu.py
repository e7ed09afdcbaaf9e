"""The SFPU's own arithmetic on arrays, and tuning constants to its roundings."""

import ctypes
import functools
import itertools
from pathlib import Path
from typing import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .formats import FP32, Array, Format

FREE = 0.8373  # V_FREE_0_8373, a constant that has a register of its own


def to_bits(x: ArrayLike) -> Array:
    return np.asarray(x, np.float32).view(np.uint32)


def from_bits(bits: ArrayLike) -> Array:
    return np.asarray(bits).astype(np.uint32).view(np.float32)


@functools.cache
def _model() -> ctypes.CDLL:
    return ctypes.CDLL(str(Path(__file__).with_name("libmad.so")))


def mad(a: ArrayLike, b: ArrayLike, c: ArrayLike = 0.0) -> Array:
    """a * b + c as SFPMAD computes it with unsigned zeros, by the device model's code."""
    operands = [np.array(x, np.float32, order="C") for x in np.broadcast_arrays(a, b, c)]
    result = np.empty_like(operands[0])
    pointers = (ctypes.c_void_p(x.ctypes.data) for x in [result, *operands])
    _model().mad_array(0, *pointers, ctypes.c_size_t(result.size))
    return result


def horner(x: ArrayLike, coefficients: Sequence[ArrayLike]) -> Array:
    """A polynomial by SFPMADs, constant term first."""
    result = np.asarray(coefficients[-1], np.float32)
    for coefficient in reversed(coefficients[:-1]):
        result = mad(result, x, coefficient)
    return result


def tune(cost: Callable[[list[float]], float], start: Sequence[float],
         storage: Sequence[Format] = ()) -> list[float]:
    """Moves one or two constants by a few ULPs for as long as that lowers the cost."""
    best, lowest = list(start), cost(list(start))
    formats = [*storage, *[FP32] * (len(best) - len(storage))]
    indices = range(len(best))
    moves = [{i: ulps} for ulps in (1, -1, 3, -3, 10, -10) for i in indices]
    moves += [{i: a, j: b} for i, j in itertools.combinations(indices, 2)
              for a, b in itertools.product((1, -1), repeat=2)]
    improved = True
    while improved:
        improved = False
        for move in moves:
            trial = [float(f.round(c + move.get(i, 0) * f.ulp(c)))
                     for i, (c, f) in enumerate(zip(best, formats))]
            if (trial_cost := cost(trial)) < lowest:
                best, lowest, improved = trial, trial_cost, True
    print(f"  {len(best)} constants tuned to a cost of {lowest:.4g}")
    return best
