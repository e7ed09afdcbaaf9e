"""Devices: their tensors, their programs, and calls of the ops on them."""

import ctypes as c
import functools
import math
import os
from dataclasses import dataclass, replace
from typing import Any, Callable, Iterable, NoReturn

from . import _library as api
from . import _table
from ._arrays import Input, Result, gradient_error, needs_gradient
from ._library import PAGE_VALUES, check, library
from ._program import Program
from ._session import OnPrint, Session
from ._table import Call
from ._tensor import Tensor
from ._values import DType, Path, UsageError, config_of, integer, range_of, shape_of

# Up to here a built-in elementwise op ends too soon for Ctrl-C to matter, and needs no thread.
SHORT_CALL_VALUES = 2**19


@dataclass(frozen=True)
class Stats:
    """Of a launch. Cycles are modelled, and only the qemu device has them."""

    cores: int
    cycles: int
    slots_per_row: float
    bound_by: str | None
    bound_cycles: int


def _print_line(core: int, risc: str, line: str) -> None:
    print(f"[core {core} {risc}] {line}")


def _encode(text: Path | None) -> bytes | None:
    return None if text is None else os.fsencode(text)


def _placement(
    dtype: DType, layout: str | None, memory: str | None, cores: int | None,
) -> api.Config:
    if cores and memory != "l1":
        raise UsageError('cores counts the shards of a tensor in L1, so it needs memory="l1"')
    return config_of(dtype, None, layout, memory, cores)


def _check_axis_order(call: Call, from_torch: bool) -> None:
    if from_torch and "data_format" in call.op.parameters and "data_format" not in call.arguments:
        raise ValueError(
            f"{call.op.name} needs a data_format for a tensor from torch: torch's images are NCHW "
            "and Cradle's default is NHWC, and the shape cannot tell which this one is. Give "
            'data_format="nchw" or "nhwc"')


class Device:
    """One boot, for many launches. A fault closes it. Threads take turns.

    `name` is "qemu", "ttsim:PATH" or "tt:N", and the options are the command line's. Every built-in
    op is a method too.
    """

    def __init__(
        self, name: str = "qemu", *, chip: str | None = None, limit: int = 0, timeout: float = 0,
        trace: Path | None = None, seed: int = 0, gdb: Path | None = None,
        gdb_risc: str | None = None, gdb_core: int = 0, on_print: OnPrint = _print_line,
    ) -> None:
        self.name, self._waits_for_gdb = name, gdb is not None
        self._session = Session(api.Options(
            device=_encode(name), limit=integer("limit", limit, c.c_uint64), timeout=timeout,
            trace=_encode(trace), seed=integer("seed", seed, c.c_uint64), gdb=_encode(gdb),
            gdb_risc=_encode(gdb_risc), gdb_core=integer("gdb_core", gdb_core), chip=_encode(chip),
        ), on_print)
        figures = library.cradle_device_chip(self._session.handle).contents
        self.chip: str = figures.name.decode()
        self.cores: int = figures.cores
        self.core_columns: int = figures.core_columns

    @property
    def is_open(self) -> bool:
        """False in a forked child too, since the device is its parent's."""
        return bool(self._session.handle)

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"cradle.Device({self.name!r}, chip={self.chip!r})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a device cannot be copied or pickled: pass on its name, and open another")

    @property
    def stats(self) -> Stats:
        """Of the latest op or launch."""
        def read() -> Stats:
            stats = library.cradle_last_stats(self._session.handle).contents
            return Stats(stats.cores, stats.cycles, stats.slots_per_row,
                         stats.bound_by and stats.bound_by.decode(), stats.bound_cycles)

        return self._session.read(read)

    def upload(
        self, x: Any, *, dtype: DType = None, layout: str | None = None, memory: str | None = None,
        cores: int | None = None,
    ) -> Tensor:
        """By default in the data's own format. With memory="l1", `cores` counts the shards."""
        if needs_gradient(x):
            raise gradient_error("a device tensor cannot carry one")
        host, config, handle = Input(x), _placement(dtype, layout, memory, cores), c.c_void_p()
        check(library.cradle_shape_check(c.byref(host.array.shape), c.byref(config),
                                         c.byref(c.c_int64())))
        self._session.call(library.cradle_upload, self._session.handle, c.byref(host.with_data()),
                           c.byref(config), c.byref(handle))
        return Tensor(self, handle, host.from_torch)

    def empty(
        self, shape: int | Iterable[int], dtype: DType, *, layout: str | None = None,
        memory: str | None = None, cores: int | None = None,
    ) -> Tensor:
        """A tensor whose values are undefined, for a program to fill."""
        sizes, handle = shape_of(shape if isinstance(shape, Iterable) else [shape]), c.c_void_p()
        self._session.call(library.cradle_tensor_create, self._session.handle, c.byref(sizes),
                           c.byref(_placement(dtype, layout, memory, cores)), c.byref(handle))
        return Tensor(self, handle)

    def load(self, path: Path) -> Program:
        """The program in a directory that cradle-build made. A string needs a slash."""
        return Program(self, path)

    def l1_room(self) -> range:
        """The addresses of the longest stretch of L1 that no tensor holds, for a workspace."""
        room = self._session.read(lambda: library.cradle_l1_room(self._session.handle))
        return range(room.address, room.address + room.size)

    def l1_write(self, core: int, address: int, data: Any) -> None:
        """Puts bytes, or those of an array, into one core's workspace."""
        raw = memoryview(data).tobytes()
        self._session.call(library.cradle_l1_write, self._session.handle, integer("core", core),
                           range_of(range(address, address + len(raw))), raw)

    def l1_read(self, core: int, addresses: range) -> bytes:
        wanted = range_of(addresses)
        room = c.create_string_buffer(wanted.size)
        self._session.call(library.cradle_l1_read, self._session.handle, integer("core", core),
                           wanted, room)
        return room.raw

    def run(self, op: Path, /, *arguments: Any, **keywords: Any) -> Any:
        """As cradle.run, on this device."""
        return self._call(_table.find(op).bind(arguments, keywords))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return functools.partial(self.run, _table.find_attribute("a Device", name).name)

    def _call(self, call: Call) -> Any:
        if any(isinstance(x, Tensor) for x in call.inputs):
            results = self._call_on_tensors(call)
        elif any(map(needs_gradient, call.inputs)):
            return self._call_with_gradient(call)
        else:
            results = self._call_on_arrays(call)
        return results[0] if call.results == 1 else tuple(results)

    def _launch(self, call: Call, values: int, function: Any, *arguments: Any,
                keep: object = None) -> None:
        if (call.op.built_in and call.op.elementwise and values <= SHORT_CALL_VALUES
                and not self._waits_for_gdb):
            self._session.call(function, self._session.handle, *arguments)
        else:
            self._session.launch(function, self._session.handle, *arguments, keep=(call, keep))

    def _call_on_arrays(self, call: Call) -> list[Any]:
        inputs = [None if x is None else Input(x) for x in call.given()]
        torch_types = [x.type for x in inputs if x and x.from_torch]
        torch_type = min(torch_types, key=lambda name: name == "bool", default=None)
        _check_axis_order(call, torch_type is not None)
        request, infos = c.byref(call.for_library()), (api.ResultInfo * call.results)()
        arrays = api.Array * len(inputs)
        check(library.cradle_call_check(
            request, arrays(*[x.array if x else api.Array() for x in inputs]), infos))
        results = [Result(info.shape, info.dtype, torch_type) for info in infos]
        self._launch(call, results[0].size, library.cradle_call_arrays, request,
                     arrays(*[x.with_data() if x else api.Array() for x in inputs]),
                     (api.Array * call.results)(*[result.array for result in results]),
                     keep=(inputs, results))
        return [result.get() for result in results]

    def _call_on_tensors(self, call: Call) -> list[Any]:
        given = call.given()
        tensors = [x for x in given if x is not None]
        if not all(isinstance(x, Tensor) for x in tensors):
            raise ValueError("give arrays alone, or device tensors alone")
        inputs = (c.c_void_p * len(given))(*[x if x is None else x._handle_on(self) for x in given])
        from_torch = any(x._from_torch for x in tensors)
        _check_axis_order(call, from_torch)
        handles = (c.c_void_p * call.results)()
        most_values = math.prod({x.shape: x.pages * PAGE_VALUES for x in tensors}.values())
        try:
            self._launch(call, most_values, library.cradle_call_tensors,
                         c.byref(call.for_library()), inputs, handles)
        except BaseException:  # Ctrl-C may come just after the results were made
            for handle in handles:
                self._session.release(library.cradle_tensor_free, c.c_void_p(handle))
            raise
        return [Tensor(self, c.c_void_p(handle), from_torch) for handle in handles]

    def _call_with_gradient(self, call: Call) -> Any:
        backward = call.op.backward
        if not backward:
            raise gradient_error(f"{call.op.name} has no backward op")
        arguments = {name: value for name, value in call.arguments.items()
                     if value != call.op.parameters[name].default}
        for name in arguments.keys() - _table.find(backward).parameters.keys():
            raise gradient_error(f"{backward} takes no {name}")
        from ._autograd import CradleOp

        settings = {name: value for name, value in call.settings.items() if name != "out_dtype"}
        forward = replace(call, inputs=[])  # the graph must not keep the input alive
        return CradleOp.apply(
            *call.inputs, lambda x: self._call(replace(forward, inputs=[x])),
            functools.partial(self.run, backward, **arguments, **settings))
