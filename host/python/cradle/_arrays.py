"""numpy arrays and torch tensors as the library's arrays. torch is never imported from here."""

import sys
from typing import Any

import numpy as np

from ._library import DTYPES, HOST_TYPES, Array, Shape
from ._values import FORMAT_OF_TYPE, shape_of, sizes_of

# By character code, since a numpy dtype takes microseconds to work out its name.
_TYPE_OF_CODE = {code: np.dtype(code).name for code in "?efd" + np.typecodes["AllInteger"]}


def is_torch(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def needs_gradient(value: Any) -> bool:
    """In backward mode or in forward mode."""
    if not is_torch(value):
        return False
    torch = sys.modules["torch"]
    return ((value.requires_grad and torch.is_grad_enabled())
            or torch.autograd.forward_ad.unpack_dual(value).tangent is not None)


def gradient_error(why: str) -> ValueError:
    return ValueError(f"a torch tensor needs a gradient, but {why}: give tensor.detach(), or call "
                      "under torch.no_grad()")


class Input:
    """A view for the library. Its shape and type are there at once, and its data on request."""

    def __init__(self, value: Any) -> None:
        self.from_torch = is_torch(value)
        self.type = ""
        if self.from_torch:
            torch = sys.modules["torch"]
            value = value.detach().resolve_neg()
            if value.dtype == torch.bfloat16:
                self.type, value = "bfloat16", value.view(torch.int16)
            value = value.numpy()
        self.values = np.asarray(value)
        dtype = self.values.dtype
        self.type = self.type or _TYPE_OF_CODE.get(dtype.char) or dtype.name
        if self.type not in HOST_TYPES:
            raise TypeError(
                f"an array of {self.type} is no input: give floats or integers, or booleans")
        self.array = Array(None, HOST_TYPES.index(self.type), shape_of(self.values.shape))

    def with_data(self) -> Array:
        """Copies the values unless they lie in order, so check the shape first."""
        values, flags = self.values, self.values.flags
        if not (flags.c_contiguous and flags.aligned and values.dtype.isnative):
            self.values = values.astype(values.dtype.newbyteorder("="), order="C")
        self.array.data = self.values.ctypes.data
        return self.array


class Result:
    """Room for a result: float32 or int64, or a torch input's own type if that is its format."""

    def __init__(self, shape: Shape, dtype: int, torch_type: str | None = None) -> None:
        self._for_torch = torch_type is not None
        self._type = "int64" if DTYPES[dtype] == "int32" else "float32"
        if torch_type and FORMAT_OF_TYPE.get(torch_type) == DTYPES[dtype]:
            self._type = torch_type
        self._values = np.empty(sizes_of(shape), self._type.replace("bfloat16", "int16"))
        self.size = self._values.size
        self.array = Array(self._values.ctypes.data, HOST_TYPES.index(self._type), shape)

    def get(self) -> Any:
        if not self._for_torch:
            return self._values
        torch = sys.modules["torch"]
        return torch.from_numpy(self._values).view(getattr(torch, self._type))
