"""Python's numbers, shapes, paths and dtypes as the library's, which never cut anything short."""

import ctypes as c
import operator
import os
from typing import Any, Iterable

import numpy as np

from ._library import MAX_RANK, Config, Range, Shape, check, library

Path = str | os.PathLike[str]
DType = Any  # "bf16", "fp32", "fp16" or "bfp8_b", or torch's or numpy's dtype of the same meaning

FORMAT_OF_TYPE = {"bfloat16": "bf16", "float32": "fp32", "float16": "fp16"}


class UsageError(TypeError, ValueError):
    """Arguments that do not fit a call: a TypeError to Python, and a ValueError to the library."""


def integer(name: str, value: Any, kind: Any = c.c_int) -> int:
    """ctypes would wrap an integer round in silence."""
    whole = operator.index(value)
    if kind(whole).value != whole:
        raise ValueError(f"{name} is out of range: {value}")
    return whole


def shape_of(sizes: Iterable[int]) -> Shape:
    axes = tuple(integer("a size", size, c.c_int64) for size in sizes)
    if len(axes) > MAX_RANK:
        raise ValueError(f"rank {len(axes)} is past the limit of {MAX_RANK}")
    return Shape(len(axes), axes)


def sizes_of(shape: Shape) -> tuple[int, ...]:
    return tuple(shape.size[:shape.rank])


def range_of(addresses: range) -> Range:
    if not isinstance(addresses, range) or addresses.step != 1:
        raise UsageError(f"addresses in L1 are a range with a step of 1, not {addresses!r}")
    return Range(integer("an address", addresses.start, c.c_uint32),
                 integer("a size", max(addresses.stop - addresses.start, 0), c.c_uint32))


def package_name(package: Path) -> bytes:
    """Without a slash a string is a built-in op's name, but a Path is always a path."""
    return os.fsencode(package if isinstance(package, str) else os.path.abspath(package))


def _format_name(dtype: DType) -> str:
    name = np.dtype(dtype).name if isinstance(dtype, (type, np.dtype)) else str(dtype)
    name = name.removeprefix("torch.")
    return FORMAT_OF_TYPE.get(name, name)


def config_of(
    dtype: DType = None, out_dtype: DType = None, layout: str | None = None,
    memory: str | None = None, cores: int | None = None, schedule: str | None = None,
) -> Config:
    config = Config(cores=0 if cores is None else integer("cores", cores))
    for field, value in ((b"dtype", dtype), (b"out_dtype", out_dtype), (b"layout", layout),
                         (b"memory", memory), (b"schedule", schedule)):
        if value is not None:
            name = _format_name(value) if field.endswith(b"dtype") else str(value)
            check(library.cradle_config_set(c.byref(config), field, name.encode()))
    return config
