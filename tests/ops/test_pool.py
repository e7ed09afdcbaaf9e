"""max_pool2d against torch. `make test` takes a quick share, and `make test-pool` all of it."""

import os
from dataclasses import replace

import numpy as np
import pytest
import torch

import cradle
from conftest import CHIP
from hardware import once
from pooling import (Case, check, make_input, network_cases, paths_taken, random_case, reference,
                     rounded, with_padding_end)
from test_speed import gcc_room

SEEDS = int(os.environ.get("POOL_SEEDS", 0))
NETWORKS = dict(network_cases())
SPP9 = NETWORKS["yolov4_spp9"]
ONE_CORE = {"cores": 1, "memory": "l1"}
BALLAST = {**ONE_CORE, "dtype": "bf16"}
BFP8 = {"dtype": "bfp8_b", "layout": "tiled"}
TO_BFP8 = {"out_dtype": "bfp8_b", "layout": "tiled", "cores": 2}
FP32_TO_BFP8 = {**TO_BFP8, "dtype": "fp32"}
STEM = Case((2, 13, 18, 48), (3, 3), (2, 2), (1, 1), data="negative")

everything = pytest.mark.skipif(not SEEDS, reason="needs make test-pool")

# Each way through the planner and the kernels, by the path that it must take.
BY_GMPOOL = {
    "one slide": STEM,
    "two slides": replace(SPP9, shape=(1, 10, 10, 144)),
    "wide tiles": replace(SPP9, shape=(1, 6, 7, 200), config={**ONE_CORE, "layout": "tiled"}),
    "blocks at the edges": Case((1, 20, 20, 64), (13, 13), (1, 1), (6, 6), config={"cores": 64}),
    "in place": replace(SPP9, shape=(1, 10, 10, 144), config=ONE_CORE),
    "other cores' shards": replace(STEM, config={"memory": "l1", "cores": 5}),
    "tiled": replace(STEM, config={"layout": "tiled"}),
    "tiled bfp8_b": replace(SPP9, config=BFP8),
    "tiled bfp8_b in place": replace(SPP9, shape=(1, 10, 10, 224), config={**ONE_CORE, **BFP8}),
    "tiled bfp8_b in one slide": replace(STEM, shape=(2, 13, 70, 96), config={**BFP8, "cores": 7}),
    "too wide for planes": replace(SPP9, shape=(1, 20, 20, 32), config={**ONE_CORE, **BFP8}),
    "tiled bfp8_b beside the NaN check": replace(STEM, shape=(2, 13, 18, 256), config=TO_BFP8),
    "row-major bfp8_b": replace(STEM, config={"dtype": "bfp8_b", "layout": "row-major"}),
    "16384 channels": Case((1, 3, 4, 16384), (2, 3), (1, 1), (1, 0)),
    "ceil mode": Case((1, 54, 54, 256), (3, 3), (2, 2), ceil_mode=True),
    "no batch": Case((7, 9, 1), (2, 3)),
}
FALLING_BACK = {
    "a NaN on one core": replace(STEM, data="one NaN", config={"cores": 3}),
    "tiled bfp8_b of huge values": replace(STEM, shape=(2, 13, 18, 256), data="huge",
                                           config=TO_BFP8),
}
BY_SFPSWAP = {
    "to bfp8_b": replace(STEM, config={"dtype": "fp32", "out_dtype": "bfp8_b"}),
    "folds to tiles": replace(STEM, shape=(2, 13, 18, 96), config=FP32_TO_BFP8),
    "folds to tiles in place": replace(SPP9, shape=(1, 10, 10, 96), indices=True,
                                       config={**ONE_CORE, **BFP8}),
    "folds to a pixel of each tile": Case((19, 5, 5, 350), (5, 5), config=FP32_TO_BFP8),
    "folds to tiles from short lines": Case((1, 20, 2, 600), (23, 2), (1, 1), (9, 0), indices=True,
                                            config={**BFP8, "cores": 1}),
    "folds to tiles in strips": Case((1, 150, 70, 96), (140, 60), (3, 2), config=FP32_TO_BFP8),
    "folds to tiles from pieces": Case((1, 3, 9_000, 1), (2, 9_000), (1, 1), indices=True,
                                       config=FP32_TO_BFP8),
    "fp32": replace(STEM, data="special", config={"dtype": "fp32"}),
    "fp16": replace(STEM, data="special", config={"dtype": "fp16"}),
    "indices": replace(STEM, indices=True, data="ties"),
    "indices of NaNs": replace(STEM, indices=True, data="special", config={"layout": "tiled"}),
    "dilated": Case((1, 20, 9, 6), (3, 2), (1, 2), (1, 0), (4, 3), ceil_mode=True),
    "global": Case((2, 23, 19, 280), (23, 19), data="negative", config={"cores": 7}),
    "one fold": Case((2, 12, 21, 48), (2, 3), data="special", config={"dtype": "fp32"}),
    "bf16 through SrcA": Case((1, 9, 20, 64), (2, 2), dilation=(2, 3), data="special",
                              config={"cores": 8}),
    "global in strips": Case((1, 90, 300, 16), (90, 300), indices=True),
    "a line in pieces": Case((1, 2, 5_000, 1), (2, 5_000), indices=True, data="ties"),
    "along a line": Case((1, 2, 300, 20), (1, 20), (1, 2), (0, 7), (1, 3), ceil_mode=True),
    "a window past 16": Case((1, 18, 20, 16), (17, 3), (1, 2)),
}
PATHS = {**BY_GMPOOL, **FALLING_BACK, **BY_SFPSWAP}


def check_and_trace(case, folder):
    with cradle.Device(trace=folder / "trace.json") as device:
        check(device, case)
    return paths_taken(folder / "trace.json")


@pytest.mark.parametrize("name", BY_GMPOOL)
def test_by_gmpool(tmp_path, name):
    assert set(check_and_trace(PATHS[name], tmp_path)) == {("GMPOOL",)}


@pytest.mark.parametrize("name", BY_SFPSWAP)
def test_by_sfpswap(tmp_path, name):
    assert set(check_and_trace(PATHS[name], tmp_path)) == {("SFPSWAP",)}


def test_every_core_falls_back_from_huge_values(tmp_path):
    taken = check_and_trace(PATHS["tiled bfp8_b of huge values"], tmp_path)
    assert taken == [("GMPOOL", "SFPSWAP")] * 2


def test_only_a_core_that_meets_a_nan_falls_back(tmp_path):
    assert set(check_and_trace(PATHS["a NaN on one core"], tmp_path)) == {
        ("GMPOOL",), ("GMPOOL", "SFPSWAP")}


@pytest.mark.parametrize("name", NETWORKS)
def test_real_networks(qemu, name):
    case = NETWORKS[name]
    if not SEEDS:
        case = replace(case, shape=(1, *np.minimum(case.shape[1:], (30, 40, 200))))
    check(qemu, replace(case, config={"cores": 64 if SEEDS else 3}))


@everything
@pytest.mark.parametrize("name", NETWORKS)
def test_real_networks_in_l1_and_other_forms(qemu, name):
    case = NETWORKS[name]
    memory = "l1" if np.prod(case.shape) < 1 << 24 else "dram"
    check(qemu, replace(case, data="one NaN", config={"memory": memory, "cores": 64}))
    check(qemu, replace(case, config={"dtype": "bfp8_b", "layout": "tiled", "memory": memory}))
    check(qemu, replace(case, indices=True, data="ties", config={"dtype": "fp32"}))


def random_cases(part, parts):
    for seed in range(part, SEEDS or 160, parts):
        yield random_case(seed, 1_000_000 if SEEDS and seed % 20 == 19 else 40_000)


@pytest.mark.parametrize("part", range(max(SEEDS // 100, 2)))
def test_any_parameters(qemu, part):
    for case in random_cases(part, max(SEEDS // 100, 2)):
        check(qemu, case)


def assert_same_bits(qemu, ttsim, case):
    for ours, theirs in zip(check(qemu, case), check(ttsim, case)):
        assert ours.tobytes() == theirs.tobytes(), case


@pytest.mark.parametrize("name", PATHS)
def test_each_path_on_ttsim(qemu, ttsim, name):
    assert_same_bits(qemu, ttsim, PATHS[name])


@pytest.mark.parametrize("part", range(max(SEEDS // 300, 1)))
def test_any_parameters_on_ttsim(qemu, ttsim, part):
    for case in random_cases(part, max(SEEDS // 100, 4)):
        assert_same_bits(qemu, ttsim, case)


@pytest.mark.parametrize("case", [Case((1, 5, 7, 20), (3, 3), (2, 2), (1, 1)),
                                  Case((1, 6, 6, 16), (5, 5), (1, 1), (2, 2))])
def test_a_negative_nan_wins_wherever_it_is(qemu, case):
    x = make_input(case)
    for pixel in np.ndindex(x.shape[:-1]):
        marked = x.copy()
        marked[pixel][sum(pixel) * 3 % x.shape[-1]] = np.copysign(np.nan, -1)
        got = qemu.max_pool2d(marked, *case.parameters, cores=1, **case.options)
        np.testing.assert_array_equal(got, reference(case, marked)[0])


@pytest.mark.parametrize("dtype", ["fp32", "bf16"])
def test_a_subnormal_beats_zero(qemu, dtype):
    x = rounded(np.array([[0, 1e-39], [-1e-39, 0], [-0.0, 0]], "f4").reshape(1, 3, 2, 1), dtype)
    values, indices = qemu.max_pool2d(x, (1, 2), return_indices=True, dtype=dtype)
    assert indices.ravel().tolist() == [1, 3, 4]
    assert values.ravel().tolist() == [x[0, 0, 1, 0], 0, 0] and values.flat[0] > 0


@pytest.mark.parametrize("dtype", ["fp16", "bf16"])
@pytest.mark.parametrize("taps", [2, 5])
def test_a_fold_keeps_every_16_bit_value(qemu, dtype, taps):
    """Each meets -inf, so NaNs of either sign must be told from infinities and great numbers."""
    bits = np.arange(1 << 16, dtype=np.uint32)
    values = (bits << 16).view("f4") if dtype == "bf16" else bits.astype("u2").view("f2")
    x = np.full((2 * taps - 1, 64, 1024), -np.inf, values.dtype)
    x[-1] = values.reshape(64, 1024)
    got = qemu.max_pool2d(x, (taps, 1), dilation=(2, 1), dtype=dtype)
    np.testing.assert_array_equal(got.ravel(), values)


@pytest.mark.parametrize("width, kernel, indices", [
    (3000, 1500, False), (8400, 8000, False), pytest.param(8200, 8000, True, marks=everything)])
def test_a_long_window_is_not_taken_for_hung(qemu, width, kernel, indices):
    """The last takes several times the cycles that a launch may go without moving a page."""
    check(qemu, Case((1, 1, width, 1), (1, kernel), (1, 1), indices=indices, config={"cores": 1}))
    assert qemu.stats.cycles > 150e6 if indices else qemu.stats.cycles < 15e6


def test_the_nan_check_outlives_slides_to_tiles(qemu):
    """A NaN that wins is packed as an infinity, and one that GMPOOL lost would leave a number."""
    case = PATHS["tiled bfp8_b beside the NaN check"]
    x = make_input(case)
    x[0, 0, 0, 0] = np.copysign(np.nan, -1)
    assert not abs(qemu.max_pool2d(x, *case.parameters, **case.options)[0, 0, 0, 0]) < 1e38


def test_a_call_leaves_nothing_for_the_next(qemu):
    cases = [PATHS[name] for name in ("indices", "indices", "a NaN on one core", "one slide") * 2]
    seen = {}
    for case in cases:
        outcome = [array.tobytes() for array in check(qemu, case)], qemu.stats.cycles
        assert seen.setdefault(id(case), outcome) == outcome


@pytest.mark.parametrize("dtype", ["bf16", "bfp8_b"])
@pytest.mark.parametrize("layout", ["row-major", "tiled"])
@pytest.mark.parametrize("memory", ["dram", "l1"])
def test_the_next_op_takes_the_output_where_it_lies(qemu, dtype, layout, memory):
    case = replace(STEM, shape=(2, 13, 18, 20), data="normal", config={"dtype": dtype})
    want = make_input(case)
    tensor = qemu.upload(want, dtype=dtype, layout=layout, memory=memory,
                         cores=3 if memory == "l1" else None)
    for _ in range(2):
        tensor = qemu.run("floor", qemu.max_pool2d(tensor, *case.parameters))
        want = rounded(np.floor(rounded(reference(case, want)[0], dtype)), dtype)
    assert tensor.dtype == dtype
    np.testing.assert_array_equal(tensor.numpy(), want)


def cycles(device, case, **config):
    check(device, replace(case, config={**ONE_CORE, **config}))
    return device.stats.cycles


def test_speed_on_one_core(qemu):
    bfp8 = cycles(qemu, SPP9, dtype="bfp8_b", layout="tiled")
    bf16 = cycles(qemu, SPP9, layout="row-major")
    assert max(bfp8, bf16) <= {"wormhole": 25_000, "blackhole": 32_000}[CHIP] * gcc_room()


def test_speed_of_folds_to_tiles(qemu):
    """A stage that encoded the maxima would take this past 125,000."""
    case = replace(STEM, shape=(1, 56, 56, 64))
    assert cycles(qemu, case, dtype="fp32", out_dtype="bfp8_b", layout="tiled",
                  memory="dram") <= 120_000 * gcc_room()


@pytest.mark.parametrize("cores", [1, 64])
def test_a_wide_window_costs_little_more(qemu, cores):
    wide = NETWORKS["yolox_m_spp13"]
    narrow = replace(wide, kernel=(5, 5), padding=(2, 2))
    assert cycles(qemu, wide, cores=cores) < 2 * cycles(qemu, narrow, cores=cores)


@pytest.mark.parametrize("name, most", [("vgg16_pool1", 7_800), ("alexnet_pool2", 2_500),
                                        pytest.param("resnet50_b16", 41_000, marks=everything)])
def test_speed_on_the_whole_chip(qemu, name, most):
    assert cycles(qemu, NETWORKS[name], cores=None) <= most * gcc_room()


def test_small_images_cost_what_one_tall_one_does(qemu):
    many, tall = (cycles(qemu, Case(shape, (2, 2)), cores=None)
                  for shape in [(1024, 2, 2, 16), (1, 2048, 2, 16)])
    assert many < 1.1 * tall


def test_a_column_costs_what_a_line_does(qemu):
    column, line = (cycles(qemu, case, dtype="fp32", cores=None) for case in [
        Case((8, 99, 1, 20), (5, 1), (1, 1), (2, 0), indices=True),
        Case((8, 1, 99, 20), (1, 5), (1, 1), (0, 2), indices=True)])
    assert column == line


def test_the_default_cores_are_no_slower_than_64(qemu):
    case = Case((8, 1, 5, 3), (3, 3), (1, 1), (1, 1), indices=True)
    assert cycles(qemu, case, dtype="fp32", cores=None) < 1.1 * cycles(qemu, case, dtype="fp32",
                                                                       cores=64)


def test_fp32_takes_about_twice_as_long_as_bf16(qemu):
    case = NETWORKS["vgg_pool2"]
    assert cycles(qemu, case, dtype="fp32", cores=None) < 2.2 * cycles(qemu, case, cores=None)


def test_a_large_window_that_is_the_whole_image_is_split_over_cores(qemu):
    assert cycles(qemu, Case((1, 56, 56, 64), (56, 56), data="special"), cores=None) < 20_000


@once
@pytest.mark.parametrize("shape, options, cause", [
    ((1, 8, 8, 3), "--kernel 0", "kernel"),
    ((1, 8, 8, 3), "--kernel 2,-1", "kernel"),
    ((1, 8, 8, 3), "--kernel 2,2,2", "kernel"),
    ((1, 8, 8, 3), "--kernel 2 --stride 0", "stride"),
    ((1, 8, 8, 3), "--kernel 2 --padding -1", "padding"),
    ((1, 8, 8, 3), "--kernel 2 --dilation 0", "dilation"),
    ((1, 8, 8, 3), "--kernel 3 --padding 1,2", "padding must be at most half"),
    ((1, 8, 8, 3), "--kernel 9,2", "kernel size 9"),
    ((1, 8, 8, 3), "--kernel 3 --dilation 1,4", "dilation 4"),
    ((1, 8, 8, 3), "--kernel 3 --padding-end 1,2", "padding at the end must be at most half"),
    ((1, 8, 8, 3), "--kernel 3 --padding-end -1", "padding at the end"),
    ((1, 2, 8, 3), "--kernel 4 --padding 1 --padding-end 0", "with padding 1 and 0"),
    ((1, 8, 8, 3), "--kernel 4 --data-format nchw", "width of 3"),
    ((1, 8, 8, 3), "--kernel 2 --data-format chwn", "nchw"),
    ((8, 8), "--kernel 2", "4 axes"),
    ((1, 0, 8, 3), "--kernel 2 --padding 1", "height is 0"),
    ((1, 8, 8, 0), "--kernel 2", "channel count is 0"),
    ((1, 8, 8, 3), "--kernel 2147483647 --padding 1073741823", "past the limit"),
    ((1, 8, 8, 3), "--kernel 2147483647 --dilation 2147483647", "dilation 2147483647"),
    ((1, 8, 8, 3), "--kernel 2 --stride 4294967297", "stride"),
])
def test_a_refusal_names_the_parameter(cli, tmp_path, shape, options, cause):
    np.save(tmp_path / "x.npy", np.ones(shape, "f4"))
    done = cli("run", "max_pool2d", "x.npy", "-o", "y.npy", *options.split(), status=2,
               cwd=tmp_path)
    assert cause in done.stderr and os.listdir(tmp_path) == ["x.npy"]


@once
def test_it_takes_what_torch_takes(qemu):
    random, refused = np.random.default_rng(0), 0
    for _ in range(200):
        size, kernel, stride, padding, dilation = (
            tuple(random.integers(least, most, 2).tolist())
            for least, most in [(1, 9), (1, 6), (1, 5), (0, 2), (1, 3)])
        case = Case((1, *size, 2), kernel, stride, padding, dilation, bool(random.integers(2)))
        try:
            reference(case, make_input(case))
        except RuntimeError:
            refused += 1
            with pytest.raises(ValueError, match="padding"):
                qemu.max_pool2d(make_input(case), *case.parameters)
        else:
            check(qemu, case)
    assert 30 < refused < 170


@pytest.mark.parametrize("case", [
    Case((0, 4, 4, 3), (2, 2)),
    Case((1, 5, 6, 3), (2, 2), (2**31 - 1, 2**31 - 1), ceil_mode=True),
    Case((1, 5, 6, 3), (1, 2), (1, 1), dilation=(2**31 - 1, 1)),
    Case((1, 5, 6, 3), (2**24, 2**24 - 1), (2, 3), (2**23, 2**23 - 1)),
], ids=["no images", "stride", "dilation", "window"])
def test_extremes(qemu, case):
    x = make_input(case)
    if case.kernel[0] > 1 << 20:  # torch would walk over all of the padding
        want = np.broadcast_to(x.max((1, 2), keepdims=True), (1, 3, 2, 3))
    else:
        want = reference(case, x)[0]
    got = qemu.max_pool2d(x, *case.parameters, **case.options)
    np.testing.assert_array_equal(got, want, strict=True)


def test_the_command_line_writes_values_and_indices(cli, tmp_path):
    case = Case((2, 9, 11, 6), (3, 2), (2, 1), (1, 0), (1, 2), True, config={"dtype": "bfp8_b"})
    x = make_input(case)
    np.save(tmp_path / "x.npy", x)
    cli(*"run max_pool2d x.npy -o y.npy --indices i.npy --kernel 3,2 --stride 2,1 --padding 1,0"
        " --dilation 1,2 --ceil-mode --dtype bfp8_b".split(), cwd=tmp_path)
    values, indices = reference(case, x)
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), rounded(values, "bfp8_b"))
    np.testing.assert_array_equal(np.load(tmp_path / "i.npy"), indices, strict=True)


def test_padding_at_the_end(cli, tmp_path):
    np.save(tmp_path / "x.npy", -np.arange(1, 17, dtype="f4").reshape(1, 4, 4, 1))
    cli(*"run max_pool2d x.npy -o y.npy --kernel 3 --stride 2 --padding 0 --padding-end 1"
        " --dtype bf16".split(), cwd=tmp_path)
    assert np.load(tmp_path / "y.npy").tolist() == [[[[-1], [-3]], [[-9], [-11]]]]


def test_padding_at_the_end_may_be_zero(qemu):
    case = replace(STEM, shape=(1, 7, 7, 16), padding_end=(0, 0))
    assert check(qemu, case)[0].shape == (1, 3, 3, 16)


def test_any_padding_at_the_end(qemu):
    for seed in range(SEEDS // 4 or 40):
        check(qemu, with_padding_end(random_case(1_000_000 + seed, 10_000)))


def torch_in_nchw(x):
    results = torch.nn.functional.max_pool2d(torch.from_numpy(x).double(), (3, 2), 2, (1, 0),
                                             return_indices=True)
    return [result.numpy() for result in results]


def pool_in_nchw(device, x, **config):
    return device.max_pool2d(x, (3, 2), 2, (1, 0), return_indices=True, data_format="nchw",
                             **config)


@pytest.mark.parametrize("shape, kind", [((2, 35, 9, 20), "f4"), ((18, 5, 4), "f2"),
                                         ((1, 3, 7, 9), "f8"), ((3, 2, 4, 5), "i1"),
                                         ((0, 2, 4, 5), "f4")])
def test_arrays_in_nchw(qemu, shape, kind):
    x = (np.random.default_rng(0).standard_normal(shape, "f4") * 20).astype(kind)
    for got, want in zip(pool_in_nchw(qemu, x), torch_in_nchw(x), strict=True):
        assert got.shape == want.shape and np.array_equal(got, want)


@pytest.mark.parametrize("config, out_dtype", [
    ({"dtype": "bf16"}, "bf16"), ({"dtype": "fp16", "layout": "tiled"}, "fp16"),
    ({"dtype": "fp32", "memory": "l1", "cores": 3}, "bf16"), ({"dtype": "fp32"}, "bfp8_b"),
    ({"dtype": "bfp8_b"}, "bfp8_b")])
def test_tensors_in_nchw(qemu, config, out_dtype):
    """bfp8_b shares its exponents along the width here, and is still rounded only once."""
    x = make_input(Case((2, 5, 9, 40), None, config=config))
    values, indices = pool_in_nchw(qemu, qemu.upload(x, **config), out_dtype=out_dtype)
    want = torch_in_nchw(x)
    assert values.dtype == out_dtype and qemu.stats.cycles
    np.testing.assert_array_equal(values.numpy(), rounded(want[0].astype("f4"), out_dtype))
    np.testing.assert_array_equal(indices.numpy(), want[1], strict=True)


@pytest.mark.parametrize("config", [{}, FP32_TO_BFP8], ids=["bf16", "to tiled bfp8_b"])
def test_a_full_l1_shrinks_the_blocks_or_is_reported(config):
    case = replace(STEM, shape=(1, 40, 40, 64), config={**config, "cores": 1})
    with cradle.Device() as device, pytest.raises(MemoryError):
        ballast = [device.upload(np.zeros(1100 << 9), **BALLAST)]
        while True:
            check(device, case)
            ballast.append(device.upload(np.zeros(8 << 9), **BALLAST))
    assert len(ballast) > 3


def test_a_core_may_finish_launches_before_the_others():
    case = Case((1, 7, 72, 128), (7, 4), (3, 1), data="huge", config={**TO_BFP8, "cores": 3})
    with cradle.Device() as device:
        ballast = device.upload(np.zeros(1100 << 9), **BALLAST)
        for dtype in ("bf16", "bfp8_b", "bf16"):
            check(device, replace(case, config={**case.config, "dtype": dtype}))
        del ballast
