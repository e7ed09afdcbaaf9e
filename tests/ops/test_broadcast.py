"""Operands that broadcast, numbers and booleans, against numpy and torch."""

import itertools

import numpy as np
import pytest
import torch
from report.ops import DTYPES

import cradle

LAYOUTS, MEMORIES = ("row-major", "tiled"), ("dram", "l1")
SIZES = [1, 2, 3, 15, 16, 17, 31, 32, 33, 48, 64, 70, 129, 512, 1030, 2100]


def whole_numbers(random, shape):
    """Every format holds these, and so does bfp8_b beside any other."""
    return random.integers(-60, 61, shape).astype(np.float32)


def random_shapes(random, count, most_values):
    """Each keeps some of the last axes of one shape, and has the size 1 along some of those."""
    whole = [most_values + 1]
    while np.prod(whole) > most_values:
        whole = random.choice(SIZES, random.integers(1, 5))
    shapes = [np.where(random.random(len(whole)) < 0.35, 1, whole) for _ in range(count)]
    return [tuple(shape[random.choice([0, 0, random.integers(len(whole) + 1)]):].tolist())
            for shape in shapes]


def check_on_tensors(device, random, most_values):
    """Each operand has its own shape, layout, memory and format."""
    name, function, count = [("sub", np.subtract, 2), ("where", np.where, 3)][random.integers(2)]
    arrays = [whole_numbers(random, shape) for shape in random_shapes(random, count, most_values)]
    arrays[0] *= random.integers(2, size=arrays[0].shape) if name == "where" else 1
    dtypes = random.choice(DTYPES, count if random.random() < 0.3 else 1)
    tensors = [device.upload(x, dtype=dtype, layout=random.choice(LAYOUTS),
                             memory=random.choice(MEMORIES))
               for x, dtype in zip(arrays, itertools.cycle(dtypes))]
    cores = random.choice([None, 1, 5])
    result = device.run(name, *tensors, cores=cores).numpy()
    assert np.array_equal(result, function(*arrays)), (name, tensors, cores)


@pytest.mark.parametrize("seed", range(4))
def test_tensors_broadcast_however_they_lie(seed, qemu):
    random = np.random.default_rng(seed)
    for _ in range(40):
        check_on_tensors(qemu, random, 40_000)


def test_tensors_broadcast_on_ttsim(ttsim):
    random = np.random.default_rng(4)
    for _ in range(30):
        check_on_tensors(ttsim, random, 10_000)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_arrays_broadcast_as_in_numpy(dtype, layout, qemu):
    random = np.random.default_rng(5)
    for shapes, memory in zip([
        [(2, 3, 1, 2), (3, 1, 1)], [(37, 1), (45,)], [(), (5, 3)], [(1, 1, 1), (7,)],
        [(3, 33, 70), (33, 1)], [(70,), (3, 33, 70)], [(2, 1, 5, 1, 3), (4, 1, 2, 1)],
        [(0, 3), (1, 3)], [(4, 1), (0,)],
    ], itertools.cycle(MEMORIES)):
        x, y = (whole_numbers(random, shape) for shape in shapes)
        result = qemu.sub(x, y, dtype=dtype, layout=layout, memory=memory)
        assert np.array_equal(result, x - y), shapes


def test_ranks_may_differ(qemu):
    x = torch.arange(12).bfloat16().reshape(2, 3, 1, 2)
    y = torch.tensor([0.5, -3, 7]).bfloat16().reshape(3, 1, 1)
    assert torch.equal(qemu.mul(x, y), x * y)


@pytest.mark.parametrize("layouts", itertools.product(LAYOUTS, repeat=2), ids=" by ".join)
def test_padding_never_spoils_a_group_of_bfp8(layouts, qemu):
    """A zero there would make an infinity, and a large value would coarsen its neighbours."""
    random = np.random.default_rng(6)
    for shapes in [(3, 5), (3, 1)], [(3, 1), (21,)], [(35, 21), (21,)], [(37,), ()]:
        x, y = (np.exp2(random.integers(0, 3, shape)) for shape in shapes)
        tensors = [qemu.upload(values, dtype="bfp8_b", layout=layout)
                   for values, layout in zip((x, y), layouts)]
        assert np.array_equal(qemu.reciprocal(qemu.div(*tensors)).numpy(), y / x), shapes


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(1100,), (1, 1100), (1000, 1), (2, 1, 1100)])
def test_a_large_result(shape, layout, qemu):
    """Its buffers go round, and an operand that many cores would read is first copied to L1."""
    random = np.random.default_rng(7)
    x, y = whole_numbers(random, (1000, 1100)), whole_numbers(random, shape)
    tensors = [qemu.upload(values, dtype="bf16", layout=layout) for values in (x, y)]
    assert np.array_equal(qemu.sub(*tensors).numpy(), x - y)


@pytest.mark.parametrize("simulator", ["qemu", "ttsim"])
def test_writers_that_hold_back_bursts_send_every_page(simulator, request):
    """With L1 nearly full, the buffers are short, and each core sends several bursts."""
    device, random = request.getfixturevalue(simulator), np.random.default_rng(8)
    x, y = whole_numbers(random, (2900, 1000)), whole_numbers(random, (2900, 1))
    shard_pages = len(device.l1_room()) // 4096 - 150
    ballast = device.empty((shard_pages, 1024), "fp32", memory="l1", cores=1)
    assert np.array_equal(device.sub(x, y, cores=24), x - y)
    del ballast


def test_an_operand_is_not_expanded_in_memory():
    """The result takes over half of the core's L1, so there is no room for another like it."""
    column, row = np.arange(400.0)[:, None], np.arange(448.0) / 512
    with cradle.Device() as device:
        result = device.add(column, row, memory="l1", cores=1)
    assert np.array_equal(result, column + row)


@pytest.mark.parametrize("kind", [torch.bfloat16, torch.float16, torch.float32], ids=str)
@pytest.mark.parametrize("name", ["add", "sub", "mul", "lt", "ge", "eq", "fmod"])
def test_a_number_counts_as_in_torch(name, kind, qemu):
    """It widens no result. Arithmetic takes it in fp32, and an exact op in the data's format."""
    x = (torch.arange(-300, 300) / 10).to(kind)
    for number in 0.1, -3:
        wide = name in ("add", "sub", "mul")
        expected = getattr(torch, name)(x.float() if wide else x, number).to(kind)
        result = qemu.run(name, x, number)
        assert result.dtype == kind and torch.equal(result, expected), number


def test_a_number_may_stand_anywhere(qemu):
    x = np.float32([0, 1, 3])
    assert qemu.pow(2, x).tolist() == [1, 2, 8]
    assert qemu.lerp(4, x, 0.5).tolist() == [2, 2.5, 3.5]
    assert qemu.where(x, 7, -np.inf).tolist() == [-np.inf, 7, 7]
    assert qemu.hypot(3, 4) == 5


@pytest.mark.parametrize("kind", [torch.bfloat16, torch.float16, torch.float32], ids=str)
def test_booleans_take_the_format_of_the_other_operands(kind, qemu):
    x = torch.arange(-3, 3).to(kind).reshape(2, 3)
    mask = torch.tensor([True, False, True])
    for result, expected in [(qemu.where(mask, x, -x), torch.where(mask, x, -x)),
                             (qemu.mul(x, mask), x * mask)]:
        assert result.dtype == kind and torch.equal(result, expected)


def test_shapes_that_do_not_broadcast_are_refused(qemu):
    with pytest.raises(ValueError, match="do not broadcast: 3 against 2 along axis 1"):
        qemu.add(np.ones((2, 3)), np.ones(2))
    with pytest.raises(ValueError, match="limit"):
        qemu.add(np.ones((2**16, 1)), np.ones(2**16))
