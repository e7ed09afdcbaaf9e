"""The host's conversions and layouts, against torch and numpy."""

from fractions import Fraction

import numpy as np
import pytest
from hardware import once

TORCH_TYPES = {"bf16": "bfloat16", "fp16": "float16"}
DTYPES = ["bf16", "fp32", "fp16", "bfp8_b"]


def bits(x):
    return np.asarray(x, np.float32).view(np.uint32)


def bfp8(x):
    """Groups of 16 along the last axis: ties away, clamped at 127, no carry."""
    x = np.where(np.abs(x) < 2.0**-126, 0, np.asarray(x, np.float64))
    out = np.empty_like(x)
    for first in range(0, x.shape[-1], 16):
        group = x[..., first:first + 16]
        step = np.ldexp(1.0, np.frexp(np.abs(group).max(-1, keepdims=True))[1] - 7)
        size = np.minimum(np.floor(np.abs(group) / step + 0.5), 127) * step
        out[..., first:first + 16] = np.sign(group) * size + 0.0
    return out.astype(np.float32)


@once
@pytest.mark.parametrize("dtype", TORCH_TYPES)
def test_every_tie_and_its_neighbours_round_as_in_torch(qemu, dtype):
    import torch
    high = np.arange(1 << 20, dtype=np.uint32) << 12
    x = np.concatenate([high, high + 1, high - 1]).view(np.float32)
    got = qemu.upload(x, dtype=dtype).numpy()
    want = torch.from_numpy(x).to(getattr(torch, TORCH_TYPES[dtype])).float().numpy()
    assert np.array_equal(np.isnan(got), np.isnan(x))
    assert np.array_equal(bits(got)[~np.isnan(x)], bits(want)[~np.isnan(x)])


@pytest.mark.parametrize("dtype, precision", [("bf16", 8), ("fp32", 24)])
@pytest.mark.parametrize("source, power", [("f8", 40), ("i4", 30), ("i8", 62), ("u8", 63)])
def test_wide_inputs_round_once(qemu, dtype, precision, source, power):
    step = 2 ** (power + 1 - precision)
    x = [2**power + k * step + step // 2 + off for k in range(4) for off in (-1, 0, 1)]
    x += [] if source == "u8" else [-n for n in x]
    want = [float(round(Fraction(n, step)) * step) for n in x]
    assert qemu.upload(np.array(x, source), dtype=dtype).numpy().tolist() == want


def test_doubles_past_the_range_become_infinite_or_zero(qemu):
    got = qemu.upload(np.array([1e300, -1e300, 1e-300, -1e-300, 3.39e38]), dtype="bf16").numpy()
    assert bits(got).tolist() == [0x7F800000, 0xFF800000, 0, 0x80000000, 0x7F7F0000]


def test_bfp8_follows_the_packers_rule(qemu):
    assert qemu.upload([[64.5], [7.9999]], dtype="bfp8_b").numpy().tolist() == [[65], [7.9375]]
    rng = np.random.default_rng(1)
    x = rng.standard_normal((300, 41)) * np.exp2(rng.integers(-135, 125, (300, 1)))
    x = x.astype(np.float32)
    for layout in "row-major", "tiled":
        got = qemu.upload(x, dtype="bfp8_b", layout=layout).numpy()
        assert np.array_equal(bits(got), bits(bfp8(x)))


@pytest.mark.parametrize("value, name", [(np.nan, "NaN"), (-np.inf, "infinity")])
@pytest.mark.parametrize("layout", ["row-major", "tiled"])
@pytest.mark.parametrize("where", [(1, 33, 17), (2, 39, 18), (0, 0, 0)])
def test_bfp8_refuses_what_is_not_finite_and_says_where(qemu, value, name, layout, where):
    x = np.ones((3, 40, 19), np.float32)
    x[where] = value
    with pytest.raises(ValueError, match=rf"{name} at index \[{str(where)[1:-1]}\]"):
        qemu.run("identity", x, dtype="bfp8_b", layout=layout)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("layout", ["row-major", "tiled"])
@pytest.mark.parametrize("memory", ["dram", "l1"])
def test_any_shape_comes_back(qemu, dtype, layout, memory):
    rng = np.random.default_rng(2)
    for shape in [(), (0,), (3, 0, 2), (1,), (1025,), (70, 1), (33, 33), (2, 3, 5, 49), (2, 5000)]:
        x = rng.integers(-127, 128, shape).astype(np.float32)
        tensor = qemu.upload(x, dtype=dtype, layout=layout, memory=memory)
        got = qemu.run("identity", tensor).numpy()
        assert got.shape == shape and np.array_equal(got, x)


def test_l1_is_given_back_and_never_overfilled(qemu):
    x = np.arange(200_000, dtype=np.float32)
    place = dict(dtype="fp32", memory="l1", cores=1)
    tensor = qemu.upload(x, **place)
    with pytest.raises(MemoryError, match="does not fit L1"):
        qemu.upload(x, **place)
    assert np.array_equal(tensor.numpy(), x)
    del tensor
    assert np.array_equal(qemu.upload(-x, **place).numpy(), -x)
