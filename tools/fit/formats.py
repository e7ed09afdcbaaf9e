"""Floating-point formats: their values, their ULPs and rounding to them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Format:
    """A format of tensors, or of a constant: one SFPLOADI loads a bf16 or an fp16."""

    name: str
    precision: int
    min_exponent: int
    max_exponent: int

    def ulp(self, x: ArrayLike) -> Array:
        """The spacing of this format's values at x."""
        _, exponent = np.frexp(np.maximum(np.abs(x), 2.0**self.min_exponent))
        return np.asarray(np.ldexp(1.0, exponent - self.precision))

    def round(self, x: ArrayLike) -> Array:
        """The nearest value, ties to even, as if exponents had no upper limit."""
        ulp = self.ulp(x)
        return np.asarray(np.rint(np.asarray(x, np.float64) / ulp) * ulp)

    def values(self, low: float, high: float) -> Array:
        """Every normal value from low to high, in order. Meant for the 16-bit formats."""
        significands = np.linspace(1, 2, 2 ** (self.precision - 1), endpoint=False)
        scales = 2.0 ** np.arange(self.min_exponent, self.max_exponent + 1)
        positive = np.outer(scales, significands).ravel()
        every = np.concatenate([-positive[::-1], positive])
        return np.asarray(every[(every >= low) & (every <= high)])


BF16 = Format("bf16", 8, -126, 127)
FP16 = Format("fp16", 11, -14, 15)
FP32 = Format("fp32", 24, -126, 127)
