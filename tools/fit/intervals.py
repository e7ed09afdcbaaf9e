"""Fits that put a result inside an interval at each of many points, by linear programming."""

from dataclasses import dataclass
from typing import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares, linprog

from .formats import FP32, Array, Format

Model = Callable[[Array], Array]


class NoFit(ValueError):
    """The model cannot be as accurate as is wanted."""


def _allowed_magnitudes(exact: Array, to: Format, max_ulp: float) -> tuple[Array, Array]:
    size, ulp = np.abs(exact), to.ulp(exact)
    return np.ceil(size / ulp - max_ulp) * ulp, np.floor(size / ulp + max_ulp) * ulp


def _step_down(value: Array, to: Format) -> Array:
    return to.ulp(value - to.ulp(value) / 4)


@dataclass(frozen=True)
class Intervals:
    """For each point, the lowest and the highest result that will do."""

    low: Array
    high: Array

    @staticmethod
    def around(exact: Array, tolerance: ArrayLike) -> "Intervals":
        """Makes a fit a weighted minimax."""
        return Intervals(exact - np.abs(tolerance), exact + np.abs(tolerance))

    @staticmethod
    def rounding(exact: Array, to: Format, max_ulp: float = 0.5) -> "Intervals":
        """The values whose nearest in a format is within max_ulp (0.5 to 1) of exact."""
        first, last = _allowed_magnitudes(exact, to, max_ulp)
        low, high = first - _step_down(first, to) / 2, last + to.ulp(last) / 2
        return Intervals(low, high)._with_sign_of(exact)

    @staticmethod
    def truncating(exact: Array, to: Format, max_ulp: float) -> "Intervals":
        """The same, if the result is rounded toward zero."""
        first, last = _allowed_magnitudes(exact, to, max_ulp)
        return Intervals(first, last + to.ulp(last))._with_sign_of(exact)

    @staticmethod
    def rounding_up(exact: Array, to: Format, max_ulp: float) -> "Intervals":
        """The same, if the result is rounded away from zero."""
        first, last = _allowed_magnitudes(exact, to, max_ulp)
        return Intervals(first - _step_down(first, to), last)._with_sign_of(exact)

    def _with_sign_of(self, x: Array) -> "Intervals":
        return self.map(lambda bound: np.asarray(bound * np.sign(x)))

    def map(self, monotonic: Model) -> "Intervals":
        """Carries the intervals back through a kernel's last steps, given their inverse."""
        ends = monotonic(self.low), monotonic(self.high)
        return Intervals(np.minimum(*ends), np.maximum(*ends))

    def __add__(self, other: "Intervals") -> "Intervals":
        return Intervals(np.append(self.low, other.low), np.append(self.high, other.high))

    def offsets(self, results: Array) -> Array:
        """Where results lie: -1 at the low end, 1 at the high end."""
        return np.asarray((2 * results - self.low - self.high) / (self.high - self.low))


def polynomial(x: Array, coefficients: ArrayLike) -> Array:
    """In double precision, constant term first."""
    return np.asarray(np.polyval(np.flip(coefficients), x))


def ladder(x: Array, coefficients: Sequence[float] | Array) -> Array:
    """What v_ladder_of computes, in double precision."""
    y = coefficients[0] * x + coefficients[1]
    for coefficient in coefficients[2:]:
        y = y * y + coefficient
    return np.asarray(y)


def _chebyshev_step(jacobian: Array, offsets: Array) -> Array:
    """The step that minimises the largest of |offsets + jacobian @ step|."""
    basis, triangle = np.linalg.qr(jacobian)
    points, unknowns = basis.shape
    size = np.abs(offsets).max()
    basis, offsets = basis * np.sqrt(points), offsets / size
    # Few points bind, so solve on a subset and add those that the solution leaves outside.
    active = np.arange(0, points, max(1, points // 200))
    while True:
        rows = np.vstack([basis[active], -basis[active]])
        solution = linprog(np.append(np.zeros(unknowns), 1),
                           A_ub=np.column_stack([rows, -np.ones(len(rows))]),
                           b_ub=np.append(-offsets[active], offsets[active]), bounds=(None, None))
        if not solution.success:
            raise ValueError(f"linear programming failed: {solution.message}")
        step, bound = solution.x[:-1], solution.x[-1]
        excess = np.abs(offsets + basis @ step) - bound
        excess[active] = 0
        if excess.max() < 1e-6:
            return np.asarray(np.linalg.solve(triangle, step * size * np.sqrt(points)))
        active = np.union1d(active, np.argsort(-excess, kind="stable")[:100])


def _minimise_worst(offsets: Model, start: Array) -> Array:
    """Least squares to get near, then linear programs on the linearised model."""
    best = least_squares(offsets, start, x_scale="jac", max_nfev=300).x
    for _ in range(40):
        here = offsets(best)
        nudges = np.diag(1e-6 * np.maximum(np.abs(best), 1e-3))
        slopes = [(offsets(best + d) - offsets(best - d)) / (2 * d.sum()) for d in nudges]
        step = _chebyshev_step(np.column_stack(slopes), here)
        trials = (best + step / 2**halvings for halvings in range(12))
        better = next((c for c in trials if _worst(offsets(c)) < 0.999999 * _worst(here)), None)
        if better is None:
            break
        best = better
    return np.asarray(best)


def _worst(offsets: Array) -> float:
    return float(np.nan_to_num(np.abs(offsets), nan=np.inf).max())


def fit_model(model: Model, start: ArrayLike, wanted: Intervals,
              storage: Sequence[Format] = (), must_fit: bool = True) -> list[float]:
    """The constants that put model(constants) deepest inside the intervals.

    A model that is not linear needs a start near the answer. storage gives the formats of the
    first constants; the rest are fp32. They are rounded one at a time, the most harmful first,
    and those that remain make up for each.
    """
    if not np.all(np.isfinite(wanted.high - wanted.low) & (wanted.high > wanted.low)):
        raise ValueError("an interval is empty or not finite, as a relative one is at a root")
    constants = np.array(start, np.float64)
    formats = [*storage, *[FP32] * (len(constants) - len(storage))]
    free = list(range(len(constants)))

    def offsets(values: ArrayLike, indices: list[int]) -> Array:
        trial = constants.copy()
        trial[indices] = values
        with np.errstate(all="ignore"):
            return wanted.offsets(model(trial))

    def harm(i: int) -> float:
        return _worst(offsets(constants[i] + formats[i].ulp(constants[i]), [i]) - offsets([], []))

    while free:
        constants[free] = _minimise_worst(lambda values: offsets(values, free), constants[free])
        chosen = max(free, key=harm)
        for i in [chosen] if harm(chosen) > 1e-3 else free.copy():
            constants[i] = formats[i].round(constants[i])
            free.remove(i)

    worst = _worst(offsets([], []))
    print(f"  {len(constants)} constants use {worst:.6g} of the room at {len(wanted.low)} points")
    if must_fit and worst >= 1:
        raise NoFit("no constants found that keep every result inside its interval")
    return [float(c) for c in constants]


def fit_polynomial(x: Array, powers: Sequence[int], wanted: Intervals,
                   storage: Sequence[Format] = (), must_fit: bool = True) -> list[float]:
    """The c that put sum(c[i] * x^powers[i]) deepest inside the intervals."""
    terms = np.column_stack([x**power for power in powers])
    return fit_model(lambda c: np.asarray(terms @ c), np.zeros(len(powers)), wanted, storage,
                     must_fit)
