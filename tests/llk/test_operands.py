"""Several buffers in several formats, copies within Dst, tilize and untilize."""

import itertools
import re
import subprocess

import numpy as np
import pytest
from conftest import BUILD, KERNELS, ROOT, cradle
from values import FORMATS, TILE, assert_same, encodable, rounded, values_of

SOURCE = (ROOT / "tests/kernels/operands/compute.cpp").read_text()
RECIPES = re.findall(r"^    (\w+),$", SOURCE, re.MULTILINE)
PAIRS = list(itertools.product(FORMATS, repeat=2))
BETWEEN = 24


@pytest.fixture(params=["qemu", "ttsim"])
def device(request):
    return request.getfixturevalue(request.param)


def sample(dtype, pages, seed, *formats):
    """Pages of `dtype`'s awkward values, without any that one of `formats` leaves undefined."""
    groups = values_of(dtype).reshape(-1, 16)
    if dtype != "bfp8_b":
        groups = groups.reshape(16, -1).T  # so that a group spans the exponents
    x = groups[np.random.default_rng(seed).integers(0, len(groups), pages * TILE // 16)].ravel()
    return encodable(x) if "bfp8_b" in formats else x


def launch(device, recipe, a, b, formats, block=1, layouts=("row-major",) * 2, between=None):
    """`formats` are those of the two inputs and the two results."""
    inputs = [device.upload(x, dtype=dtype, layout=layouts[0]) for x, dtype in zip((a, b), formats)]
    results = [device.empty(a.shape, dtype, layout=layouts[1]) for dtype in formats[2:]]
    buffers = {number: cradle.Buffer(dtype, pages=a.size // TILE)
               for number, dtype in zip((0, 1, 16, 31), formats)}
    if between:
        buffers[BETWEEN] = cradle.Buffer(between, pages=1)
    program = device.load(KERNELS / "operands")
    program.launch(tensors=inputs + results, buffers=buffers, args=[[RECIPES.index(recipe), block]])
    return [result.numpy() for result in results]


def floor(values):
    with np.errstate(invalid="ignore"):
        return np.floor(values.astype(np.float32))


@pytest.mark.parametrize("first, second", PAIRS)
def test_two_inputs_share_a_half_and_cross_over_to_each_others_format(device, first, second):
    a, b = sample(first, 5, 0, second), sample(second, 5, 1, first)
    got = launch(device, "both_to_both", a, b, (first, second, second, first))
    assert_same(got[0], rounded(a, second))
    assert_same(got[1], rounded(b, first))


@pytest.mark.parametrize("first, second", PAIRS)
def test_one_tile_is_rounded_once_for_each_result(device, first, second):
    x = sample("fp32", 3, 2, first, second)
    got = launch(device, "one_to_both", x, x, ("fp32", "fp32", first, second))
    assert_same(got[0], rounded(x, first))
    assert_same(got[1], rounded(x, second))


@pytest.mark.parametrize("dtype, between", PAIRS)
def test_a_kernel_reads_back_what_it_has_packed(device, dtype, between):
    x = sample(dtype, 4, 3, between)
    if dtype == "bfp8_b":
        x = np.ldexp(np.frexp(x)[0], 3).astype(np.float32)  # these stay finite in fp16
        x = rounded(x, dtype)
    got = launch(device, "through_a_buffer", x, x, (dtype,) * 4, between=between)
    assert_same(got[0], rounded(rounded(x, between), dtype))
    assert_same(got[1], rounded(floor(rounded(x, between)), dtype))


@pytest.mark.parametrize("first, second", [*zip(FORMATS, FORMATS), ("fp16", "fp32")])
def test_a_copy_within_dst(device, first, second):
    a, b = sample(first, 6, 4, first), sample(second, 6, 5, second)
    got = launch(device, "within_dst", a, b, (first, second, first, second), block=6)
    page = np.arange(a.size) // TILE
    assert_same(got[0], rounded(floor(a), first))
    source = np.where(page % 2, floor(a), a.astype(np.float32))
    assert_same(got[1], rounded(np.where(page % 3, source, b.astype(np.float32)), second))


# A block of 3 fits a half of Dst, and one of 9 does not, nor the reach of the unpacker's counter.
@pytest.mark.parametrize("recipe, layouts", [("tilize", ("row-major", "tiled")),
                                             ("untilize", ("tiled", "row-major"))])
@pytest.mark.parametrize("first, second, width", [
    *((*pair, 9) for pair in PAIRS if pair[0] <= pair[1]),
    ("bf16", "bf16", 1), ("fp16", "fp32", 3)])
def test_a_change_of_layout_keeps_every_value(device, recipe, layouts, first, second, width):
    a = sample(first, 2 * width, 6, second).reshape(64, -1)
    b = sample(second, 2 * width, 7, first).reshape(64, -1)
    got = launch(device, recipe, a, b, (first, second, second, first), width, layouts)
    assert_same(got[0].ravel(), rounded(a.ravel(), second))
    assert_same(got[1].ravel(), rounded(b.ravel(), first))


def moderate(dtype, pages, seed):
    return rounded(np.random.default_rng(seed).uniform(-8, 8, pages * TILE), dtype)


@pytest.mark.parametrize("dtype", ["bf16", "fp32"])
def test_tilize_and_an_op_with_scratch_take_turns(device, dtype):
    a, b = (moderate(dtype, 12, seed).reshape(96, -1) for seed in (8, 9))
    got = launch(device, "tilize_between_ops", a, b, (dtype,) * 4, 4, ("row-major", "tiled"))
    assert_same(got[0], a)
    # The op works on pages, which come back as tiles.
    faces = got[1].reshape(3, 2, 16, 4, 2, 16).transpose(0, 3, 1, 4, 2, 5)
    assert_same(faces.ravel(), device.run("i0_bw", b, b, dtype=dtype).ravel())


def test_an_op_with_all_the_scratch_spares_the_tiles_that_wait_there(device):
    a, b = moderate("fp32", 6, 10), moderate("fp32", 6, 11)
    got = launch(device, "long_op_after_rounding", a, b, ("fp32", "fp32", "bf16", "fp16"))
    exact = device.run("i0_bw", a, b, dtype="fp32")
    assert_same(got[0], rounded(exact, "bf16"))
    assert_same(got[1], rounded(exact, "fp16"))


@pytest.mark.parametrize("recipe, first", [*(("change_of_format", dtype) for dtype in FORMATS),
                                           ("empty_halves", "fp32")])
def test_halves_stay_in_step(device, recipe, first):
    a, b = sample(first, 5, 12, first), sample("fp32", 5, 13)
    got = launch(device, recipe, a, b, (first, "fp32", first, "fp32"))
    assert_same(got[0], rounded(floor(a), first))
    assert_same(got[1], floor(b))


def test_int32_passes_unchanged(device):
    x = np.random.default_rng(14).integers(-2**31, 2**31, 2 * TILE).astype(np.int32)
    got = launch(device, "both_to_both", x, x[::-1], ("int32",) * 4)
    assert np.array_equal(got, [x, x[::-1]])


@pytest.mark.parametrize("recipe, cause", [
    ("wrong_format", "circular buffer 1: its format is not the one that dst_set_format chose"),
    ("tilize_in_a_half", "call tile_regs_release first"),
    ("copy_of_nothing", "Dst tile 0: it holds nothing"),
])
def test_a_mistake_is_named(recipe, cause):
    x = np.zeros(TILE, np.float32)
    with cradle.Device() as device, pytest.raises(cradle.DeviceError, match=cause):
        launch(device, recipe, x, x, ("bf16", "fp32", "bf16", "bf16"))


def test_a_cpp_kernel_of_several_sources_builds_without_warnings(cli, tmp_path):
    (tmp_path / "compute").mkdir()
    (tmp_path / "compute/thread.c").write_text(
        '#include "llk/compute.h"\nuint32_t thread(void) { return RISC; }\n')
    (tmp_path / "compute.cpp").write_text("""
        #include <cstddef>
        #include <cstdint>
        #include <stdio.h>
        #include "llk/compute.h"
        extern "C" std::uint32_t thread();
        void kernel_main() { printf("thread %zu\\n", std::size_t{thread()}); }
    """)
    flags = ["-Wall", "-Wextra", "-Werror"]
    subprocess.run([BUILD / "bin/cradle-build", tmp_path, "-o", tmp_path / "out", *flags],
                   check=True)
    done = cli("load", tmp_path / "out")
    assert sorted(re.findall(r"thread (\d)", done.stdout + done.stderr)) == ["1", "2", "3"]
