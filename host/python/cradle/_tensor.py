"""Tensors that stay on a device."""

import ctypes as c
import numbers
from typing import TYPE_CHECKING, Any, Callable, NoReturn

import numpy as np

from ._arrays import Result, is_torch
from ._library import DTYPES, LAYOUTS, MEMORIES, library
from ._values import shape_of, sizes_of

if TYPE_CHECKING:
    import numpy.typing as npt

    from ._device import Device


def _operator(op: str, reflected: bool = False) -> Callable[["Tensor", Any], Any]:
    """The other operand may be a tensor, a number, or an array, which is uploaded."""
    def apply(tensor: "Tensor", other: Any) -> Any:
        if isinstance(other, np.ndarray) or is_torch(other):
            other = tensor.device.upload(other)
        if not isinstance(other, (Tensor, numbers.Real)):
            return NotImplemented
        return tensor.device.run(op, *((other, tensor) if reflected else (tensor, other)))

    return apply


class Tensor:
    """Made by Device.upload, Device.empty or an op. Ops take it where it lies, and give another.

    `pages` counts its pages of 1,024 values, padding included, and `cores` its shards in L1.
    """

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", True)
    __matmul__, __rmatmul__ = _operator("matmul"), _operator("matmul", True)
    __lt__, __le__, __gt__, __ge__ = (_operator(op) for op in ("lt", "le", "gt", "ge"))
    __eq__, __ne__ = _operator("eq"), _operator("ne")  # type: ignore[assignment]
    __hash__ = object.__hash__
    __array_priority__ = 1  # so that numpy leaves `array + tensor` to __radd__

    def __init__(self, device: "Device", handle: c.c_void_p, from_torch: bool = False) -> None:
        self.device, self._handle = device, handle
        self._from_torch = from_torch  # its axes are likely to be in torch's order
        self._free = library.cradle_tensor_free
        shape, pages, config = device._session.read(lambda: (
            sizes_of(library.cradle_tensor_shape(handle).contents),
            library.cradle_tensor_pages(handle), library.cradle_tensor_config(handle)))
        self.shape: tuple[int, ...] = shape
        self.pages: int = pages
        self.dtype: str = DTYPES[config.dtype]
        self.layout: str = LAYOUTS[config.layout]
        self.memory: str = MEMORIES[config.memory]
        self.cores: int = config.cores

    def __del__(self) -> None:
        self.device._session.release(self._free, self._handle)

    def __pos__(self) -> "Tensor":
        return self

    def __neg__(self) -> Any:
        return self.device.run("neg", self)

    def __abs__(self) -> Any:
        return self.device.run("abs", self)

    def __bool__(self) -> bool:
        if any(size != 1 for size in self.shape):
            raise ValueError(f"a tensor of shape {self.shape} is neither true nor false")
        return bool(self.numpy())

    def __repr__(self) -> str:
        return (f"cradle.Tensor(shape={self.shape}, dtype={self.dtype!r}, layout={self.layout!r}, "
                f"memory={self.memory!r})")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a device tensor cannot be copied or pickled: use tensor.numpy(), or "
                        "cradle.identity(tensor) for a copy on the device")

    def numpy(self) -> "npt.NDArray[Any]":
        """A copy of the values, as float32; int32 comes as int64."""
        result = Result(shape_of(self.shape), DTYPES.index(self.dtype))
        self.device._session.call(library.cradle_download, self._handle, result.array.type,
                                  c.c_void_p(result.array.data))
        return np.asarray(result.get())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> "npt.NDArray[Any]":
        if copy is False:
            raise ValueError("a device tensor's values reach the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def _handle_on(self, device: "Device") -> c.c_void_p:
        if device is not self.device:
            raise ValueError("a tensor is on another device")
        return self._handle
