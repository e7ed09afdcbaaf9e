"""Fits the constants of SFPU kernels.

A recipe, NAME_fit.py, defines constants(). Running cradle-fit on it sets those constants in
NAME.c. See docs/numerics.md.
"""

from .formats import BF16, FP16, FP32, Array, Format
from .intervals import Intervals, fit_model, fit_polynomial, ladder, polynomial
from .minimax import minimax
from .sfpu import FREE, from_bits, horner, mad, to_bits, tune
from .source import Constants

__all__ = [
    "BF16", "FP16", "FP32", "FREE", "Array", "Constants", "Format", "Intervals", "fit_model",
    "fit_polynomial", "from_bits", "horner", "ladder", "mad", "minimax", "polynomial", "to_bits",
    "tune",
]
