"""Cradle's kernels, on numpy arrays and CPU torch tensors.

    y = cradle.i1(x, dtype="bf16")
    y = cradle.max_pool2d(x, kernel_size=9, stride=1, padding=4)

Every op of `cradle.ops()` is a function here. They share one modelled device, which boots on first
use; pass `device=` a name such as "tt:0", or a Device, for another. A Device also keeps tensors
between ops, and launches programs of your own.
"""

import os
import threading
from typing import Any, Callable

from . import _table
from ._device import Device, Stats
from ._library import DeviceError, library
from ._program import Buffer, Program
from ._tensor import Tensor
from ._values import Path, UsageError

__all__ = ["Buffer", "Device", "DeviceError", "Program", "Stats", "Tensor", "device", "ops", "run"]
__version__: str = library.cradle_version().decode()

_shared: dict[tuple[str, str | None], Device] = {}
_opening = threading.Lock()


def _unlock_in_child() -> None:
    global _opening
    _opening = threading.Lock()


os.register_at_fork(after_in_child=_unlock_in_child)


def ops() -> list[str]:
    """The names of the built-in ops."""
    return _table.built_in_names()


def device(name: str = "qemu", chip: str | None = None) -> Device:
    """The shared device of that name and chip, opened anew after a fault."""
    with _opening:
        for (its_name, asked), shared in _shared.items():
            if its_name == name and chip in (asked, shared.chip) and shared.is_open:
                return shared
        _shared[name, chip] = Device(name, chip=chip)
        return _shared[name, chip]


def _choose(given: Device | str | None, chip: str | None, inputs: list[Any]) -> Device:
    for x in inputs:
        if isinstance(x, Tensor):
            if given is not None:
                raise UsageError("device= cannot apply: an op runs on the device of its tensors")
            given = x.device
            break
    if not isinstance(given, Device):
        return device("qemu" if given is None else given, chip)
    if chip not in (None, given.chip):
        raise UsageError(f"chip={chip!r} cannot apply: the device is a {given.chip}")
    return given


def run(op: Path, /, *arguments: Any, device: Device | str | None = None, chip: str | None = None,
        **keywords: Any) -> Any:
    """Runs a built-in op by its name, or your own by its path.

    The inputs and then the parameters come in torch's order, or by name. Arrays give arrays, and
    device tensors give device tensors. Every op also takes:

    dtype: the format that arrays are rounded to (default: their own; fp32 for float64 and integers)
    out_dtype: the result's format (default: the inputs')
    layout, memory: "row-major" or "tiled", and "dram" or "l1", for arrays on the device
    cores: how many work on it (default: the library picks)
    schedule: "plain" (the default), or "macro": the same bits in fewer slots, but not on ttsim
    device: a Device or a device's name, for arrays (default: "qemu")
    chip: which one qemu models, "wormhole" (the default) or "blackhole"
    """
    call = _table.find(op).bind(arguments, keywords)
    return _choose(device, chip, call.inputs)._call(call)


def __getattr__(name: str) -> Callable[..., Any]:
    op = _table.find_attribute("module 'cradle'", name)

    def function(*arguments: Any, **keywords: Any) -> Any:
        return run(name, *arguments, **keywords)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = op.documentation()
    setattr(function, "__signature__", op.signature())
    globals()[name] = function
    return function


def __dir__() -> list[str]:
    return sorted({*__all__, *ops()})
