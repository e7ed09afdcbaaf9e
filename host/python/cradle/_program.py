"""Programs of the user's own: a reader, a compute kernel and a writer, and what they are given."""

import ctypes as c
import numbers
import operator
import struct
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Iterable, Mapping, NoReturn, Sequence

from . import _library as api
from ._library import library
from ._tensor import Tensor
from ._values import DType, Path, config_of, integer, package_name, range_of

if TYPE_CHECKING:
    from ._device import Device, Stats

Word = int | float


@dataclass(frozen=True)
class Buffer:
    """A circular buffer of `pages` pages, each a tile of `dtype` unless `page_bytes` is given.

    With `shard`, it lies over each core's shard of that tensor in L1, which gives the defaults.
    With `address`, it lies there in the launch's workspace.
    """

    dtype: DType = None
    pages: int = 0
    page_bytes: int = 0
    shard: Tensor | None = None
    address: int = 0

    def _for_library(self, device: "Device") -> api.Buffer:
        if self.dtype is None and self.shard is None:
            raise ValueError("a buffer needs a dtype, or a shard to lie over")
        return api.Buffer(config_of(self.dtype).dtype, integer("pages", self.pages, c.c_uint32),
                          integer("page_bytes", self.page_bytes, c.c_uint32),
                          None if self.shard is None else _handle(self.shard, device),
                          integer("address", self.address, c.c_uint32))


def _handle(tensor: Tensor, device: "Device") -> c.c_void_p:
    if not isinstance(tensor, Tensor):
        raise TypeError(f"a program takes device tensors, not {type(tensor).__name__}: upload it")
    return tensor._handle_on(device)


def _word(value: Word) -> int:
    """An integer, signed or not, or the bits of a float32."""
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return int.from_bytes(struct.pack("<f", value), "little")
    return integer("an argument", value, c.c_int32 if value < 0 else c.c_uint32)


def _counted(kind: Any, values: Iterable[Any]) -> tuple[int, Any]:
    items = list(values)
    return len(items), (kind * len(items))(*items)


class Program:
    """Made by Device.load. It keeps the code that it was loaded with."""

    def __init__(self, device: "Device", path: Path) -> None:
        self.device, self._handle = device, c.c_void_p()
        self._free = library.cradle_program_free
        device._session.call(library.cradle_program_load, device._session.handle,
                             package_name(path), c.byref(self._handle))

    def __del__(self) -> None:
        self.device._session.release(self._free, self._handle)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a program cannot be copied or pickled: load it again")

    def launch(
        self, *, cores: int | Iterable[int] = 1, tensors: Sequence[Tensor] = (),
        buffers: Mapping[int, Buffer] | None = None, semaphores: Sequence[int] = (),
        common_args: Sequence[Word] = (), args: Sequence[Sequence[Word]] | None = None,
        workspace: range = range(0), tiles: int = 0,
    ) -> "Stats":
        """Runs the program to its end.

        cores: how many, from core 0 up, or which
        tensors: for get_tensor(i)
        buffers: the circular buffers, by their numbers
        semaphores: the value at which each starts, for get_semaphore(i)
        common_args: for get_common_arg_val(i); a float goes as the bits of a float32
        args: the same for get_arg_val(i), as a list for each core
        workspace: the addresses in Device.l1_room() that the program lays out itself
        tiles: how many the SFPU works on in all, for the stats' slots_per_row
        """
        launch = api.Launch(workspace=range_of(workspace),
                            tiles=integer("tiles", tiles, c.c_uint64))
        if isinstance(cores, Iterable):
            launch.core_count, launch.cores = _counted(
                c.c_int, (integer("a core", core) for core in cores))
        else:
            launch.core_count = integer("cores", cores)
        if launch.core_count < 1:
            raise ValueError("a launch needs at least one core")
        launch.tensor_count, launch.tensors = _counted(
            c.c_void_p, (_handle(tensor, self.device) for tensor in tensors))
        for number, buffer in (buffers or {}).items():
            if not 0 <= operator.index(number) < api.MAX_BUFFERS:
                raise ValueError(f"buffers go from 0 to {api.MAX_BUFFERS - 1}, not to {number}")
            launch.buffers[number] = buffer._for_library(self.device)
        launch.semaphore_count, launch.semaphores = _counted(
            c.c_uint32, (integer("a semaphore", value, c.c_uint32) for value in semaphores))
        launch.common_arg_count, launch.common_args = _counted(c.c_uint32, map(_word, common_args))
        if args is not None:
            if len(args) != launch.core_count or not all(
                    hasattr(own, "__len__") and len(own) == len(args[0]) for own in args):
                raise ValueError(f"args must be {launch.core_count} lists of one length, one for "
                                 "each core; common_args go to every core")
            launch.arg_count = len(args[0])
            _, launch.args = _counted(c.c_uint32, (_word(word) for own in args for word in own))

        with self.device._session.turn:
            self.device._session.launch(library.cradle_program_launch, self._handle,
                                        c.byref(launch))
            return self.device.stats
