"""The LLK and the elementwise kernels: formats, chains of ops, and the split over cores."""

import itertools

import numpy as np
import pytest
from values import FORMATS, TILE, assert_same, bits, encodable, rounded, values_of
from conftest import KERNELS


@pytest.fixture(params=["qemu", "ttsim"])
def device(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("dtype, out_dtype", list(itertools.product(FORMATS, repeat=2)))
def test_every_pair_of_formats_rounds_once(device, dtype, out_dtype):
    x = values_of(dtype)
    if out_dtype == "bfp8_b":
        x = encodable(x)
    got = device.run("identity", x, dtype=dtype, out_dtype=out_dtype, layout="row-major", cores=2)
    assert_same(got, rounded(x, out_dtype))
    if dtype == out_dtype != "fp16":
        assert np.array_equal(bits(got), bits(x))


# By the numbers of tests/kernels/chain/compute.c, and as separate launches.
RECIPES = {
    "frac then floor": lambda run, x: run("floor", run("frac", x)),
    "an init but no op": lambda run, x: x,
    "an op but no init": lambda run, x: run("ceil", x),
    "a tile used twice": lambda run, x: run("ceil", x),
    "unary into binary": lambda run, x: run("i0_bw", run("floor", x), x),
    "an op with a slow path": lambda run, x: run("sin", run("sin", x)),
}


@pytest.mark.parametrize("dtype", ["bf16", "fp32", "fp16"])
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_chain_in_dst_equals_separate_launches(device, recipe, dtype):
    x = device.upload(values_of(dtype)[::7], dtype=dtype)
    got = device.run(KERNELS / "chain", x, scalar=list(RECIPES).index(recipe))
    assert np.array_equal(bits(got.numpy()), bits(RECIPES[recipe](device.run, x).numpy()))


@pytest.mark.parametrize("dtype, out_dtype", [("fp16", "bf16"), ("bfp8_b", "fp16")])
def test_a_chain_between_formats_is_in_fp32(device, dtype, out_dtype):
    x = values_of(dtype)[:5 * TILE]
    got = device.run(KERNELS / "chain", x, dtype=dtype, out_dtype=out_dtype, scalar=3)
    assert_same(got, rounded(np.ceil(x.astype(np.float32)), out_dtype))


@pytest.mark.parametrize("memory", ["dram", "l1"])
@pytest.mark.parametrize("tiles, cores", [
    (1, 64), (37, 1), (37, 5), (67, 64), (131, 0), (135, 2), (135, 1)])
def test_any_split_gives_every_page_its_own_result(device, memory, tiles, cores):
    x = np.arange(tiles * TILE, dtype=np.float32) + 0.5
    got = device.run("floor", x, dtype="fp32", memory=memory, cores=cores)
    assert np.array_equal(got, np.floor(x))


def test_blocks_shrink_to_the_room_that_shards_leave(device):
    shard = np.arange(256 * TILE, dtype=np.float32)
    neighbour = device.upload(shard, dtype="fp32", memory="l1", cores=1)
    x = np.arange(135 * TILE, dtype=np.float32) + 0.5
    assert np.array_equal(device.run("floor", x, dtype="fp32", cores=1), np.floor(x))
    assert np.array_equal(neighbour.numpy(), shard)


def test_shards_can_be_worked_on_by_fewer_cores_than_hold_them(device):
    x = np.arange(50 * TILE, dtype=np.float32) + 0.5
    got = device.run("floor", device.upload(x, dtype="fp32", memory="l1", cores=10), cores=3)
    assert device.stats.cores == 3 and np.array_equal(got.numpy(), np.floor(x))


def test_a_copy_in_l1_takes_at_most_64_cycles_a_tile(qemu):
    qemu.run("identity", np.ones(128 * TILE), dtype="bf16", memory="l1", cores=1)
    assert 32 * 128 <= qemu.stats.cycles <= 64 * 128


@pytest.mark.parametrize("dtype", ["bf16", "fp32"])
@pytest.mark.parametrize("which, op", enumerate(["floor", "gelu"]))
def test_a_users_loop_is_as_fast_as_the_built_in_one(qemu, which, op, dtype):
    x = qemu.upload(np.linspace(-9, 9, 64 * TILE), dtype=dtype, memory="l1", cores=1)
    built_in, cycles = qemu.run(op, x).numpy(), qemu.stats.cycles
    assert_same(qemu.run(KERNELS / "loop", x, scalar=which).numpy(), built_in)
    assert qemu.stats.cycles <= 1.01 * cycles
