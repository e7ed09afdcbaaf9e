"""Devices, and the tensors that stay on them."""

import ctypes as c
import operator
import os
import threading
from dataclasses import dataclass
from typing import Any, Callable, Sequence

from ._arrays import HostArray, Result
from ._library import (
    ERROR_DEVICE, Array, Config, DeviceError, Options, Pair, Pool, Print, check, library,
)

Path = str | os.PathLike[str]
Size = int | Sequence[int]


@dataclass(frozen=True)
class Stats:
    """Of a launch. Cycles are modelled, and only the qemu device has them."""

    cores: int
    cycles: int
    slots_per_row: float
    bound_by: str | None
    bound_cycles: int


def _integer(name: str, value: Any) -> int:
    """ctypes would cut a large integer short in silence."""
    if c.c_int(operator.index(value)).value != value:
        raise ValueError(f"{name} is out of range: {value}")
    return operator.index(value)


def _config(
    dtype: str | None = None, out_dtype: str | None = None, layout: str | None = None,
    memory: str | None = None, cores: int = 0, decimals: int | None = None,
    scalar: float | None = None,
) -> Config:
    value = scalar if decimals is None else decimals
    config = Config(cores=_integer("cores", cores), scalar=value or 0,
                    scalar_given=value is not None)
    names = {"dtype": dtype, "out_dtype": out_dtype, "layout": layout, "memory": memory}
    for field, name in names.items():
        if name is not None:
            check(library.cradle_config_set(c.byref(config), field.encode(), str(name).encode()))
    return config


def _pair(name: str, size: Size, least: int) -> Any:
    sizes = [_integer(name, n) for n in (size if isinstance(size, Sequence) else [size])]
    if len(sizes) not in (1, 2) or min(sizes) < least:
        raise ValueError(f"{name} must be one or two integers of at least {least}, not {size}")
    return Pair(sizes[0], sizes[-1])


def _print_line(core: int, risc: str, line: str) -> None:
    print(f"[core {core} {risc}] {line}")


class Tensor:
    """A tensor on a device. Ops take it where it lies, and give another."""

    def __init__(self, device: "Device", handle: c.c_void_p) -> None:
        self.device, self._handle = device, handle
        shape = library.cradle_tensor_shape(handle).contents
        self.shape: tuple[int, ...] = tuple(shape.size[: shape.rank])
        self.dtype: str = library.cradle_dtype_name(library.cradle_tensor_dtype(handle)).decode()

    def numpy(self) -> Any:
        """The values as float32, or pooling's indices as int64."""
        return self._download(None)

    def _download(self, like: HostArray | None) -> Any:
        result = Result(self.shape, self.dtype, like)
        self.device._call(library.cradle_download, self._handle, result.type, result.values.ctypes)
        return result.get()

    def __del__(self) -> None:
        with self.device._lock:
            if self.device.is_open:
                library.cradle_tensor_free(self._handle)


class Device:
    """One boot, for many launches. A fault closes it. Threads take turns."""

    def __init__(
        self, name: str = "qemu", *, limit: int = 0, timeout: float = 0, trace: Path | None = None,
        seed: int = 0, on_print: Callable[[int, str, str], None] = _print_line,
    ) -> None:
        self._lock, self._handle, self._owner = threading.RLock(), c.c_void_p(), os.getpid()
        self._options = Options(
            device=os.fsencode(name), limit=limit, timeout=timeout, seed=seed,
            trace=None if trace is None else os.fsencode(trace),
            print=Print(lambda _, core, risc, line: on_print(core, risc.decode(), line.decode())),
        )
        check(library.cradle_open(c.byref(self._options), c.byref(self._handle)))

    @property
    def is_open(self) -> bool:
        """False in a forked child too, since the device is its parent's."""
        return bool(self._handle) and self._owner == os.getpid()

    def close(self) -> None:
        with self._lock:
            if self.is_open:
                library.cradle_close(self._handle)
            self._handle = c.c_void_p()

    __del__ = close

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if not self.is_open:
            raise DeviceError("the device is closed")

    def _call(self, function: Any, *arguments: Any) -> None:
        with self._lock:
            self._check_open()
            status = function(*arguments)
            if status == ERROR_DEVICE:
                self.close()
            check(status)

    def _handles(self, tensors: Sequence[Tensor]) -> Any:
        if not all(isinstance(tensor, Tensor) and tensor.device is self for tensor in tensors):
            raise ValueError("give arrays alone, or tensors of this device alone")
        return (c.c_void_p * len(tensors))(*(tensor._handle for tensor in tensors))

    @property
    def stats(self) -> Stats:
        """Of the latest launch."""
        with self._lock:
            self._check_open()
            stats = library.cradle_last_stats(self._handle).contents
            return Stats(stats.cores, stats.cycles, stats.slots_per_row,
                         stats.bound_by and stats.bound_by.decode(), stats.bound_cycles)

    def upload(self, x: Any, **config: Any) -> Tensor:
        """Takes dtype, layout, memory and cores."""
        return self._upload(HostArray(x), config)

    def _upload(self, host: HostArray, config: dict[str, Any]) -> Tensor:
        handle = c.c_void_p()
        self._call(library.cradle_upload, self._handle, c.byref(host.array),
                   c.byref(_config(**config)), c.byref(handle))
        return Tensor(self, handle)

    def run(self, op: Path, *inputs: Any, **config: Any) -> Any:
        """Runs an elementwise op, built in or by its path. Arrays give an array, tensors a tensor.

        Takes dtype, out_dtype, layout, memory, cores, and decimals or scalar.
        """
        name = os.fsencode(op if isinstance(op, str) else os.path.abspath(op))
        settings = _config(**config)
        if not inputs or any(isinstance(x, Tensor) for x in inputs):
            handle = c.c_void_p()
            self._call(library.cradle_run, self._handle, name, self._handles(inputs), len(inputs),
                       c.byref(settings), c.byref(handle))
            return Tensor(self, handle)
        hosts = [HostArray(x) for x in inputs]
        dtype = config.get("out_dtype") or config.get("dtype") or "bf16"
        result = Result(hosts[0].values.shape, dtype, hosts[0])
        self._call(library.cradle_apply, self._handle, name,
                   (Array * len(hosts))(*(host.array for host in hosts)), len(hosts),
                   c.byref(settings), result.type, result.values.ctypes)
        return result.get()

    def max_pool2d(
        self, x: Any, kernel_size: Size, stride: Size | None = None, padding: Size = 0,
        dilation: Size = 1, ceil_mode: bool = False, return_indices: bool = False, **config: Any,
    ) -> Any:
        """As torch's, but on NHWC or HWC. Takes dtype, out_dtype, layout, memory and cores."""
        pool = Pool(_pair("kernel_size", kernel_size, 1),
                    _pair("stride", kernel_size if stride is None else stride, 1),
                    _pair("padding", padding, 0), _pair("dilation", dilation, 1), ceil_mode)
        host = None if isinstance(x, Tensor) else HostArray(x)
        tensor = self._upload(host, config) if host else x
        output, indices = c.c_void_p(), c.c_void_p()
        self._call(library.cradle_max_pool2d, self._handle, c.c_void_p(self._handles([tensor])[0]),
                   c.byref(pool), c.byref(_config(**config)), c.byref(output),
                   c.byref(indices) if return_indices else None)
        tensors = [Tensor(self, handle) for handle in (output, indices) if handle]
        results = [result._download(host) if host else result for result in tensors]
        return tuple(results) if return_indices else results[0]
