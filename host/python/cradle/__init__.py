"""Cradle's kernels, on numpy arrays and CPU torch tensors.

    y = cradle.i1(x, dtype="bf16")
    y = cradle.max_pool2d(x, kernel_size=9, stride=1, padding=4)

Every op of `cradle.ops()` is a function here. They share one modelled device, which boots on first
use; pass `device=` a name such as "tt:0", or a Device, for another.
"""

import threading
from typing import Any, Callable

from ._device import Device, Path, Size, Stats, Tensor
from ._library import DeviceError, built_in_ops, library

__all__ = ["Device", "DeviceError", "Stats", "Tensor", "device", "max_pool2d", "ops", "run"]
__version__: str = library.cradle_version().decode()

_shared: dict[str, Device] = {}
_lock = threading.Lock()


def ops() -> list[str]:
    """The names of the built-in ops."""
    return list(built_in_ops())


def device(name: str = "qemu") -> Device:
    """The shared device of that name, opened anew after a fault."""
    with _lock:
        if name not in _shared or not _shared[name].is_open:
            _shared[name] = Device(name)
        return _shared[name]


def _choose(given: Device | str, inputs: tuple[Any, ...]) -> Device:
    if inputs and isinstance(inputs[0], Tensor):
        return inputs[0].device
    return given if isinstance(given, Device) else device(given)


def run(op: Path, *inputs: Any, device: Device | str = "qemu", **config: Any) -> Any:
    """See Device.run."""
    return _choose(device, inputs).run(op, *inputs, **config)


def max_pool2d(
    x: Any, kernel_size: Size, *pool: Any, device: Device | str = "qemu", **config: Any
) -> Any:
    """See Device.max_pool2d."""
    return _choose(device, (x,)).max_pool2d(x, kernel_size, *pool, **config)


def __getattr__(name: str) -> Callable[..., Any]:
    info = built_in_ops().get(name)
    if info is None:
        raise AttributeError(f"module 'cradle' has no op or attribute '{name}'")

    def op(*inputs: Any, **config: Any) -> Any:
        return run(name, *inputs, **config)

    op.__name__ = op.__qualname__ = name
    op.__doc__ = f"{info.summary.decode()}\n\nSee Device.run."
    globals()[name] = op
    return op


def __dir__() -> list[str]:
    return sorted({*__all__, *ops()})
