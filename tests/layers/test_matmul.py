"""matmul and transpose against torch."""

import numpy as np
import pytest
import torch
from conftest import KERNELS
from hardware import constants, once
from layers import (Case, assert_same_bits, check, long_run, random_place, random_size,
                    random_values, seeded, ulp_of)

import cradle

NORMAL = np.random.default_rng(0).standard_normal


def magnitudes(a, b):
    return torch.matmul(a.abs().nan_to_num(0, 0), b.abs().nan_to_num(0, 0))


def product(a, b, label="", **place):
    share = 2.0**-20 if place["dtype"] == "fp32" else 2.0**-7
    least = 2.0**-14 if place["dtype"] == "fp16" else 2.0**-126

    def flushed(a, b):
        """What subnormal operands would add, and where one of them meets an infinity."""
        small = [x * (x.abs() < least) for x in (a.nan_to_num(0, 0, 0), b.nan_to_num(0, 0, 0))]
        return small[0].abs() @ b.abs().nan_to_num(0, 1e300) + (
            a.abs().nan_to_num(0, 1e300) @ small[1].abs())

    return Case("matmul", [a, b], torch.matmul, place=place, label=label,
                slack=lambda a, b: share * magnitudes(a, b) + flushed(a, b),
                overflows=lambda a, b: magnitudes(a, b) + flushed(a, b) > 3e38)


def random_batches(random):
    """Two that broadcast."""
    sizes = random.integers(1, 4, random.choice([0, 0, 0, 1, 1, 2]))
    return [[int(size) if random.random() < 0.7 else 1 for size in sizes][random.integers(2):]
            if random.random() < 0.5 else list(map(int, sizes)) for _ in range(2)]


def random_product(random):
    place = random_place(random)
    rows, columns = (random_size(random, 200) for _ in range(2))
    depth = random_size(random, 150 if place["dtype"] == "fp32" else 1500)
    left, right = random_batches(random)
    if place["dtype"] != "fp32" and random.random() < 0.2:  # one long axis
        sizes = [random_size(random, most) for most in (70, 200, 70)]
        axis, left, right, place["memory"] = random.integers(3), [], [], "dram"
        sizes[axis] = int(random.integers(500, 8000 if axis == 1 else 2200))
        rows, depth, columns = sizes
    shapes = [(depth,) if random.random() < 0.12 else (*batch, *matrix)
              for batch, matrix in ((left, (rows, depth)), (right, (depth, columns)))]
    (a, first), (b, second) = (random_values(random, shape, place["dtype"]) for shape in shapes)
    if random.random() < 0.3:
        a[random.random(a.shape) < random.choice([0.5, 0.98])] = 0
    if random.random() < 0.3:  # so that one chunk's offset does not suit the next
        a *= 2 ** np.interp(range(depth), np.linspace(0, depth, 5), random.uniform(-7, 2, 5))
    return product(a, b, f"{first} by {second}", **place)


def random_transposition(random):
    place = random_place(random)
    shape = (*random_batches(random)[0], random_size(random, 400), random_size(random, 400))
    x, kind = random_values(random, shape, place["dtype"])
    out = place.get("out_dtype", place["dtype"])
    is_exact = out == "fp32" or out == place["dtype"] != "bfp8_b"
    return Case("transpose", [x], lambda x: x.mT, ulps=lambda x: 0 if is_exact else 1, place=place,
                label=kind)


test_random_products = seeded(random_product, 12)
test_random_transpositions = seeded(random_transposition, 12)


@pytest.mark.parametrize("dtype, a, b, right", [
    ("bf16", np.ones((1, 6000)), np.full((6000, 1), 0.75), 4512),  # the nearest to 4500
    ("bf16", [np.nan, 1], [0, 1], np.nan), ("bf16", [np.inf], [0.25], np.inf),
    ("fp32", [301, 17], [4099, 1], 1233816)])
def test_inputs_that_break_other_products(qemu, dtype, a, b, right):
    np.testing.assert_array_equal(qemu.matmul(np.array(a), np.array(b), dtype=dtype), right)


@pytest.mark.parametrize("rows, depth, columns, cores", [
    (130, 330, 190, 4),  # a grid that shares its bounds, with blocks a line short
    (600, 40, 150, 1),  # several blocks
    pytest.param(1100, 300, 1100, 4, marks=long_run),  # the same in a grid
    (3, 900, 512, 64),  # padded first, and multicast along a line
    (20, 5000, 9, 64)])  # slices
def test_each_way_of_dealing_the_work(qemu, rows, depth, columns, cores):
    case = product(NORMAL((rows, depth)), NORMAL((depth, columns)), dtype="bf16", cores=cores)
    if rows < 200:
        case.operands[0][rows // 2, depth // 2] = np.inf
    with cradle.Device(seed=rows) as shuffled:
        assert_same_bits(case, check(qemu, case), shuffled)


def test_blocks_shrink_to_the_room_that_shards_leave():
    with cradle.Device() as device:
        neighbour = device.upload(np.ones(280 * 1024), dtype="fp32", memory="l1", cores=1)
        check(device, product(NORMAL((100, 200)), NORMAL((200, 100)), dtype="bf16", cores=1))
        assert (neighbour.numpy() == 1).all()


@long_run
def test_an_inner_axis_too_long_for_the_matrix_unit(qemu):
    check(qemu, product(NORMAL((1, 2**19 + 5)) + 1, NORMAL((2**19 + 5, 2)) + 1, dtype="bf16"))


@pytest.mark.parametrize("sizes", [(96, 700, 128), pytest.param((1024,) * 3, marks=long_run)])
def test_the_mean_error_on_normal_values(qemu, sizes):
    a, b = (qemu.upload(NORMAL(shape), dtype="bf16") for shape in (sizes[:2], sizes[1:]))
    right = a.numpy().astype(float) @ b.numpy()
    ulp = ulp_of(np.maximum(np.abs(right), np.sqrt(np.mean(right**2))), "bf16")
    assert np.mean(np.abs((a @ b).numpy() - right) / ulp) < 0.45


@pytest.mark.parametrize("depth", [64, 2048])
def test_a_sum_that_cancels_to_minus_one_unit(depth):
    """1 - 2^-23 - 1, from products that the matrix unit adds one after another."""
    a, b = np.zeros((32, depth)), np.ones((depth, 32))
    a[:, :depth // 2] = np.tile([1, -1], depth // 4)
    a[:, [-32, -24, -16]] = 1, -2.0**-23, -1
    with cradle.Device() as device:
        check(device, product(a, b, dtype="bf16", cores=1))
        if constants("FPU_MISNORMALIZES").FPU_MISNORMALIZES:
            with pytest.raises(cradle.DeviceError, match="erratum"):
                device.matmul(a, b, dtype="bf16", unchecked=True)


@pytest.mark.parametrize("dtype, depth", [("bf16", 50), ("bf16", 1000), ("fp32", 50)])
def test_padding_reaches_no_bit_of_a_product(qemu, case_number, dtype, depth):
    def with_padding(x, value):
        """The test program transposes each tile, and knows of no shapes."""
        whole = np.pad(x, [(0, -size % 32) for size in x.shape], constant_values=value)
        tiles = whole.reshape(len(whole) // 32, 32, -1, 32).transpose(0, 2, 3, 1)
        source = qemu.upload(tiles, dtype=dtype, layout="tiled")
        made = qemu.empty(x.shape, dtype, layout="tiled")
        qemu.load(KERNELS / "matrix").launch(
            tensors=[source, source, made], args=[[case_number("matrix", "transpose"), 0, 0]],
            buffers={cb: cradle.Buffer(dtype, pages=made.pages) for cb in (0, 1, 16)})
        return made

    a, b = NORMAL((37, depth)), NORMAL((depth, 41))
    clean = qemu.matmul(a, b, dtype=dtype)
    for value in np.nan, 3e38:
        spoilt = with_padding(a, value) @ with_padding(b, value)
        assert spoilt.numpy().tobytes() == clean.tobytes()


@pytest.mark.parametrize("left, right", [
    ((5,), (5,)), ((2, 1, 3, 5), (4, 5, 2)), ((5,), (2, 5, 3)), ((2, 3, 5), (5,)), ((3, 0), (0, 4)),
    ((0,), (0,)), ((0, 5), (5, 4)), ((0, 3, 5), (1, 5, 2))])
def test_vectors_batches_and_empty_axes(qemu, left, right):
    check(qemu, product(NORMAL(left), NORMAL(right), dtype="bf16"))


@once
@pytest.mark.parametrize("op, shapes, message", [
    ("matmul", [(3, 4), (5, 3)], "3x4 and 5x3 cannot be multiplied"),
    ("matmul", [(4,), (5,)], "cannot be multiplied"), ("matmul", [(), (1,)], "at least one axis"),
    ("matmul", [(2, 3, 4), (3, 4, 5)], "do not broadcast"), ("transpose", [(4,)], "last two axes")])
def test_shapes_that_torch_rejects(cli, tmp_path, op, shapes, message):
    with pytest.raises(RuntimeError):
        operands = [torch.ones(shape) for shape in shapes]
        torch.matmul(*operands) if op == "matmul" else operands[0].mT
    files = [tmp_path / f"{i}.npy" for i in range(len(shapes))]
    for file, shape in zip(files, shapes):
        np.save(file, np.ones(shape))
    assert message in cli("run", op, *files, "-o", tmp_path / "out.npy", status=2).stderr
