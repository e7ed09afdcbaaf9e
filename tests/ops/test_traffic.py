"""Ops of several operands on 2^24 values from DRAM, against a copy and against the vendor."""

import functools

import numpy as np
import pytest
from hardware import once

import cradle

pytestmark = pytest.mark.xdist_group("traffic")

SIDE = 4096
WHOLE, ROW, COLUMN = (SIDE, SIDE), (1, SIDE), (SIDE, 1)


@functools.cache
def cycles(name, dtype, layout, *shapes):
    device = cradle.device()
    device.run(name, *(device.upload(np.ones(shape, np.int8), dtype=dtype, layout=layout)
                       for shape in shapes))
    return device.stats.cycles


@pytest.mark.parametrize("name, layout, other, copies", [
    ("sub", "row-major", WHOLE, 1.5), ("div", "tiled", ROW, 1), ("add", "row-major", COLUMN, 1),
])
def test_arithmetic_takes_the_time_of_its_traffic(name, layout, other, copies):
    copy = cycles("identity", "bf16", "row-major", WHOLE)
    assert cycles(name, "bf16", layout, WHOLE, other) <= 1.05 * copies * copy


@once
@pytest.mark.parametrize("name, dtype, operands, vendor_us", [
    ("mul", "fp32", 2, 978), ("where", "bf16", 3, 680), ("hypot", "bf16", 2, 547),
])
def test_the_closest_ops_are_no_slower_than_the_vendors(name, dtype, operands, vendor_us):
    """Its times are from tenstorrent/tt-eltwise-accuracy-report, at a cycle a nanosecond."""
    assert cycles(name, dtype, "row-major", *[WHOLE] * operands) <= 1000 * vendor_us
