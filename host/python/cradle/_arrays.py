"""numpy arrays and torch tensors as the library's arrays. torch is never imported from here."""

import sys
from typing import Any

import numpy as np

from ._library import HOST_TYPES, MAX_RANK, Array, Shape


def _is_torch(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


class HostArray:
    """A view for the library, which keeps its memory alive."""

    def __init__(self, value: Any) -> None:
        self.from_torch = _is_torch(value)
        self.type = ""
        if self.from_torch:
            value = value.detach()
            if value.dtype == sys.modules["torch"].bfloat16:
                self.type, value = "bfloat16", value.view(sys.modules["torch"].int16)
            value = value.numpy()
        value = np.asarray(value)
        self.type = self.type or value.dtype.name
        if self.type not in HOST_TYPES:
            raise TypeError(f"an array of {self.type} is no input: give floats or integers")
        if value.ndim > MAX_RANK:
            raise ValueError(f"rank {value.ndim} is past the limit of {MAX_RANK}")
        self.values = np.require(value, value.dtype.newbyteorder("="), ["C", "A"])
        self.array = Array(
            self.values.ctypes.data, HOST_TYPES.index(self.type), Shape(value.ndim, value.shape)
        )


class Result:
    """Room for a result: float32 or int64, or a torch input's own type if that is its format."""

    def __init__(self, shape: tuple[int, ...], dtype: str, like: HostArray | None) -> None:
        self.torch = sys.modules["torch"] if like and like.from_torch else None
        self.name = "int64" if dtype == "int32" else "float32"
        if self.torch and like and like.type == {"bf16": "bfloat16", "fp16": "float16"}.get(dtype):
            self.name = like.type
        self.type = HOST_TYPES.index(self.name)
        self.values = np.empty(shape, "int16" if self.name == "bfloat16" else self.name)

    def get(self) -> Any:
        if not self.torch:
            return self.values
        return self.torch.from_numpy(self.values).view(getattr(self.torch, self.name))
