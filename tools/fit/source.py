"""Constants in a kernel's source: `static const TYPE NAME = ...;`, arrays too, set by name."""

import re
from pathlib import Path
from typing import Mapping, Sequence

import numpy as np

Constants = Mapping[str, float | int | Sequence[float] | Sequence[int]]


def _literal(value: object) -> str:
    if isinstance(value, (int, np.integer)):
        return f"{value:#x}"
    if isinstance(value, (float, np.floating)):
        if not abs(float(value)) <= float(np.finfo(np.float32).max):
            raise ValueError(f"{value} is not a finite float")
        significand, exponent = float(np.float32(value)).hex().split("p")
        return f"{significand.rstrip('0').rstrip('.')}p{int(exponent)}f"
    if isinstance(value, (list, tuple, np.ndarray)):
        return "{" + ", ".join(map(_literal, value)) + "}"
    raise ValueError(f"{value!r} is not a number or a list of numbers")


def write_constants(source: Path, constants: Constants) -> None:
    """Replaces the initialiser of each constant, and leaves the rest of the file alone."""
    text = source.read_text()
    for name, value in constants.items():
        definition = rf"(\bconst\s+\w+\s+{name}(?:\[\w*\])*\s*=)[^;]*;"
        text, count = re.subn(definition, rf"\1 {_literal(value)};", text)
        if count != 1:
            raise ValueError(f"{source} must define the constant {name} once")
    source.write_text(text)
