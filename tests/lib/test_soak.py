"""Many launches on one boot: no op spoils the next, nothing drifts and nothing leaks."""

import functools
import inspect
import itertools
import os

import numpy as np

import cradle

DTYPES = ["bf16", "fp32", "fp16", "bfp8_b"]
MEMORIES = ["dram", "l1"]
X = np.random.default_rng(3).normal(0, 3, (1, 2, 16, 16)).astype(np.float32)
MADE_OF_SUMS = {"sum", "mean", "softmax", "layer_norm", "rms_norm", "matmul", "avg_pool2d"}
# QEMU's cache of translations takes some 6,000 launches to fill, and is then recycled.
LAUNCHES_TO_FILL = 6_500


@functools.cache
def arguments(name):
    parameters = inspect.signature(getattr(cradle, name)).parameters.values()
    return [2 if p.name == "kernel_size" else X for p in parameters if p.default is p.empty]


def launch(device, name, dtype, memory="dram"):
    return device.run(name, *arguments(name), dtype=dtype, memory=memory).tobytes()


def with_every_pair(names):
    """The shortest sequence in which each name follows each: de Bruijn's."""
    for index, first in enumerate(names):
        yield first
        for second in names[index + 1:]:
            yield from (first, second)
    yield names[0]


def resident_pages(pid):
    return int(open(f"/proc/{pid}/statm").read().split()[1])


def children():
    return set(open(f"/proc/self/task/{os.getpid()}/children").read().split())


def test_thousands_of_mixed_launches():
    """Every ordered pair of ops occurs, and each result equals that of the op's first launch."""
    others = children()
    rng = np.random.default_rng(4)
    names = list(with_every_pair(cradle.ops()))
    assert len(set(zip(names, names[1:]))) == len(cradle.ops())**2 > LAUNCHES_TO_FILL + 1_500
    with cradle.Device() as device:
        first = {key: launch(device, *key)
                 for key in itertools.product(cradle.ops(), DTYPES, MEMORIES)}
        unequal = {name for name, dtype, memory in first
                   if first[name, dtype, memory] != first[name, dtype, "dram"]}
        assert unequal <= MADE_OF_SUMS
        watched = [os.getpid(), *(children() - others)]
        pages = [0] * len(watched)
        for count, name in enumerate(names):
            key = name, DTYPES[rng.integers(4)], MEMORIES[rng.integers(2)]
            assert launch(device, *key) == first[key], (count, key)
            if count <= LAUNCHES_TO_FILL and count % 100 == 0:
                files = os.listdir("/proc/self/fd")
                pages = list(map(max, pages, map(resident_pages, watched)))
        assert os.listdir("/proc/self/fd") == files
        assert all(resident_pages(pid) < before + 512 for pid, before in zip(watched, pages))


def test_a_used_device_gives_the_bits_of_a_fresh_one(qemu):
    for name, dtype in zip(cradle.ops(), itertools.cycle(DTYPES)):
        launch(qemu, "gelu", "fp32")
        with cradle.Device() as fresh:
            assert launch(qemu, name, dtype) == launch(fresh, name, dtype), name
