"""The compute API on the matrix unit, against numpy and against ttsim's bits."""

import itertools
import re

import numpy as np
import pytest
from conftest import CHIP, KERNELS, ROOT, TTSIM, cradle
from values import FORMATS, assert_same, bits, encodable, rounded, values_of

RECIPES = re.findall(r"^    (\w+),$", (ROOT / "tests/kernels/matrix/recipes.h").read_text(), re.M)
FP32_DST, MUL = 2, 8
# The inputs' format, the result's, and the error that Dst and the packers add to each operation.
PLACES = [("bf16", "bf16", 2**-7), ("bf16", "fp32", 0), ("fp32", "fp32", 0), ("fp16", "fp32", 0),
          ("bfp8_b", "fp32", 0)]
RANDOM = np.random.default_rng(0)


def normal(dtype, *shape):
    """Values that the matrix unit reads whole: of fp16 and fp32, ten bits."""
    x = rounded(RANDOM.standard_normal(shape).ravel(), dtype).reshape(shape)
    return (bits(x) & 0xFFFFC000).view(np.float32) * (np.abs(x) > 2**-14)


def launch(device, recipe, a, b, shape, formats, own, dst, fidelity):
    tensors = [device.upload(x, dtype=dtype, layout="tiled") for x, dtype in zip((a, b), formats)]
    tensors.append(device.empty(shape, formats[2], layout="tiled"))
    device.load(KERNELS / "matrix").launch(
        tensors=tensors, args=[[RECIPES.index(recipe), dst, fidelity, *own]],
        buffers={cb: cradle.Buffer(t.dtype, pages=t.pages) for cb, t in zip((0, 1, 16), tensors)})
    return tensors[2].numpy()


def run(recipe, a, b, shape, formats, *own, dst=0, fidelity=0):
    """The model's result, which must have ttsim's bits."""
    got = launch(cradle.device(), recipe, a, b, shape, formats, own, dst, fidelity)
    if TTSIM:
        assert_same(launch(cradle.device(f"ttsim:{TTSIM}"), recipe, a, b, shape, formats, own, dst,
                           fidelity), got)
    return got


@pytest.mark.parametrize("dtype, out, rounding", PLACES)
def test_add_sub_and_mul_with_each_broadcast(dtype, out, rounding):
    a, b = normal(dtype, 6, 32, 32), normal(dtype, 6, 32, 32)
    spread = b, b[:, :1], b[:, :, :1], b[:, :1, :1]
    for form, (op, y) in enumerate(itertools.product((np.add, np.subtract, np.multiply), spread)):
        got = run("binary", a, b, a.shape, (dtype, dtype, out), form, fidelity=4)
        true = op(a, y, dtype=float)
        if op is np.multiply:
            bound = 2 * rounding * np.abs(true)
        else:
            bound = 2**-11 * np.maximum(np.abs(a), np.abs(y)) + rounding * np.abs(true)
        assert (np.abs(got - true) <= bound).all(), form


@pytest.mark.parametrize("dtype, out, rounding", PLACES)
@pytest.mark.parametrize("dim, axes", enumerate([(1, 3), (1, 2), (1, 2, 3)]))
def test_reductions_take_several_tiles_and_leave_the_rest_zero(dtype, out, rounding, dim, axes):
    x = rounded(normal(dtype, 4 * 3 * 32 * 32) - 4, "bfp8_b").reshape(4, 3, 32, 32)
    for kind, factor in enumerate([1, 1 / 32, 1]):
        if dtype == "fp16" and (kind == 2 or dim == 2):
            continue
        scaler = np.zeros((32, 32), np.float32)
        scaler[::16] = factor
        got = run("reduce", x, scaler, (4, 32, 32), (dtype, dtype, out), kind, dim)
        true = (np.max if kind == 2 else np.sum)(x.astype(float), axes, keepdims=True)[:, 0]
        expected = np.zeros(got.shape)
        expected[:, :true.shape[1], :true.shape[2]] = true * factor**(len(axes) - 1)
        np.testing.assert_allclose(got, expected, rtol=0 if kind == 2 else 2**-8 + 4 * rounding)


def tiles_transposed(x):
    return x.reshape(-1, 32, x.shape[1] // 32, 32).transpose(0, 3, 2, 1).reshape(x.shape)


@pytest.mark.parametrize("dtype, out, rounding", PLACES)
@pytest.mark.parametrize("rows, columns", [(1, 1), (2, 2), (1, 4), (3, 1)])
def test_blocks_of_products(dtype, out, rounding, rows, columns):
    a, b = normal(dtype, 32 * rows, 96), normal(dtype, 96, 32 * columns)
    for recipe, transposed in itertools.product(["product", "product_in_l1"], [0, 1]):
        if out == "fp32" or recipe == "product":
            got = run(recipe, a, b, (len(a), b.shape[1]), (dtype, dtype, out), rows, columns, 3,
                      transposed)
            y = (tiles_transposed(b) if transposed else b).astype(float)
            assert (np.abs(got - a @ y) <= (2**-9 + rounding) * (np.abs(a) @ np.abs(y))).all()


def test_each_phase_adds_the_bits_that_it_stands_for():
    a, b = np.diag(normal("fp32", 32)), normal("fp32", 32, 32)
    a_high, b_high = (bits(a) & 0xFFFE0000).view("f4"), (bits(b) & 0xFFF80000).view("f4")
    sums = [a_high @ b_high, a_high @ b, a_high @ b + (a - a_high) @ b_high, a @ b]
    for phases, expected in enumerate([sums[2 if CHIP == "wormhole" else 3], *sums]):
        assert_same(run("product", a, b, a.shape, ["fp32"] * 3, 1, 1, 1, 0, fidelity=phases),
                    expected + 0)
        spread = np.diag(a)[:, None].repeat(32, 1)
        pair = run("binary", [b, b], [spread, spread], (2, 32, 32), ["fp32"] * 3, MUL,
                   fidelity=phases)
        assert_same(pair[0], expected + 0)


def test_a_full_dst_rounds_to_bf16_in_the_packers():
    a, b = normal("bf16", 64, 32), normal("bf16", 32, 64)
    wide, narrow = (run("product", a, b, (64, 64), ("bf16", "bf16", out), 2, 2, 1, 0, dst=FP32_DST)
                    for out in ("fp32", "bf16"))
    assert_same(narrow, (bits(wide) + 0x8000 & 0xFFFF0000).view("f4"))


@pytest.mark.parametrize("dtype, out", [*zip(FORMATS, FORMATS), ("fp16", "fp32"), ("fp32", "bf16"),
                                        ("bfp8_b", "fp32")])
def test_transposition_keeps_every_bit(dtype, out):
    x = values_of(dtype)
    x = x[:x.size // 2048 * 2048].reshape(-1, 32, 32)
    x = encodable(x) if out == "bfp8_b" else x
    got = run("transpose", x, x[0], x.shape, (dtype, dtype, out))
    assert_same(got.ravel(), rounded(x.transpose(0, 2, 1).ravel(), out))


@pytest.mark.parametrize("dtype", ["bf16", "fp32"])
def test_copies_ops_and_products_may_follow_one_another(dtype):
    a, b = (RANDOM.integers(-3, 4, (32, 32)).astype("f4") / 2 for _ in range(2))
    b[0, :2] = -0.0, 1e-39 if dtype == "fp32" else 2.0**-130
    got = run("interleaved", a, b, (3, 32, 32), [dtype] * 3)
    once = a @ np.where(np.abs(b) < 1e-30, 0, b)
    np.testing.assert_array_equal(got[0], np.floor(np.floor(a + once) + once))
    assert_same(got[1:], [b, b.T])


@pytest.mark.parametrize("recipe, message", [
    ("without_init", "add_tiles needs add_tiles_init"), ("other_init", "add_tiles needs"),
    ("after_copy", "add_tiles needs"), ("other_format", "add_tiles needs"),
    ("other_transpose", "matmul_tiles needs mm_init with this `transpose`"),
    ("other_broadcast", "mul_tiles_bcast_cols needs mul_bcast_cols_init_short"),
    ("other_dimension", "reduce_tile needs reduce_init"),
    ("after_dst_format", "matmul_block needs mm_block_init"),
    ("after_product", "transpose_wh_tile needs transpose_wh_init")])
def test_a_missing_or_stale_init_is_named(recipe, message):
    x = np.ones((32, 32))
    with pytest.raises(cradle.DeviceError, match=message):
        run(recipe, x, x, x.shape, ("bf16", "fp32", "fp32"))
