"""sum, mean, amax, argmax, softmax and the norms."""

import numpy as np
import pytest
import torch

import cradle
from conftest import CHIP
from hardware import once
from layers import (Case, assert_same_bits, assert_within_contract, check, long_run, random_place,
                    random_size, random_values, seeded)

REDUCTIONS = ("sum", "mean", "amax", "argmax")
NORMS = {"layer_norm": 1e-5, "rms_norm": 1e-6}
OPS = (*REDUCTIONS, "softmax", *NORMS)
FLOAT_MAX = float(np.finfo(np.float32).max)


def reduction(op, x, place, dim=None, keepdim=False):
    def of(name, values):
        axes = dim if dim is not None or name == "argmax" else tuple(range(values.dim()))
        return getattr(torch, name)(values, dim=axes, keepdim=keepdim)

    def finite_sizes(values):
        return values.abs().nan_to_num(0, 0)

    case = Case(op, [x], lambda x: of(op, x), place=place,
                parameters={"keepdim": keepdim} | ({} if dim is None else {"dim": dim}))
    if op == "amax":
        case.ulps = lambda x: 0 if case.out_dtype == place["dtype"] != "bfp8_b" else 1
    elif op != "argmax":
        case.slack = lambda x: 2**-20 * of(op, x.abs())
        case.overflows = lambda x: of("sum", finite_sizes(x)) > FLOAT_MAX
    return case


def softmax(x, place, dim=-1):
    case = Case("softmax", [x], lambda x: torch.softmax(x, dim), place=place,
                parameters={"dim": dim})
    if case.out_dtype == "fp32" and x.size:
        case.ulps = lambda x: 8 + (x - x.amax(dim, True)).abs().nan_to_num(0, 0)
    return case


def norm(op, x, place, weight=None, bias=None, eps=None):
    def normal(x):
        x = x - x.mean(-1, True) if op == "layer_norm" else x
        return x * torch.rsqrt(x.square().mean(-1, True) + (NORMS[op] if eps is None else eps))

    def reference(x, weight, bias=None):
        # torch's own layer_norm leaves a residue of the mean, even in float64.
        return normal(x) * (1 if weight is None else weight) + (0 if bias is None else bias)

    def slack(x, weight, bias=None):
        return 2**-18 * (normal(x).abs().clamp(min=1) * (1 if weight is None else weight.abs())
                         + (0 if bias is None else bias.abs()))

    return Case(op, [x, weight, bias][:2 + (op == "layer_norm")], reference, slack, place=place,
                overflows=lambda x, *_: x.nan_to_num(0, 0, 0).square().sum(-1, True) > FLOAT_MAX,
                parameters={} if eps is None else {"eps": eps})


def case_of(op, x, place, dim=None):
    """With a weight and a bias, for a norm."""
    if op in NORMS:
        affine = np.random.default_rng(1).standard_normal((2, x.shape[-1]), np.float32)
        return norm(op, x, place, *affine)
    return softmax(x, place, -1 if dim is None else dim) if op == "softmax" else reduction(
        op, x, {name: value for name, value in place.items()
                if op != "argmax" or name != "out_dtype"}, dim)


def random_shape(random):
    """Its padding keeps it to some dozens of tiles."""
    shape, room = [], 60_000 if random.random() < 0.8 else 300_000
    for _ in range(random.choice([1, 2, 2, 2, 3, 3, 4])):
        shape.append(random_size(random, room))
        room = max(room // shape[-1], 1)
    shape = [int(size) for size in random.permutation(shape)]
    while np.prod(shape[:-1]) * (shape[-1] + 31) > 400_000:
        shape[np.argmax(shape[:-1])] //= 3
    shape[-1] = min(shape[-1], 9000) if len(shape) > 1 else shape[-1]
    return shape


def random_case(op, random):
    place, shape = random_place(random), random_shape(random)
    if place["memory"] == "l1":
        place["cores"] = max(place.get("cores", 64), 8)
    x, kind = random_values(random, shape, place["dtype"])
    dim = int(random.integers(-len(shape), len(shape)))
    if op in NORMS:
        affine = [random.standard_normal(shape[-1]).astype("f4") if random.random() < 0.7 else None
                  for _ in range(2)]
        case = norm(op, x, place, *affine, random.choice([None, None, 1e-12, 0.5]))
    elif op == "softmax":
        case = softmax(x * np.float32(random.choice([1, 1, 8])), place, dim)
    else:
        if op == "argmax":
            place.pop("out_dtype", None)
        case = reduction(op, x, place, None if random.random() < 0.25 else dim,
                         bool(random.random() < 0.2))
    case.label = kind
    return case


for name in OPS:
    globals()[f"test_seeded_{name}"] = seeded(lambda random, op=name: random_case(op, random), 6)


NAN, INF = np.nan, np.inf
LAYOUTS = pytest.mark.parametrize("layout", ["tiled", "row-major"])


@LAYOUTS
@pytest.mark.parametrize("op, dtype, x, right", [
    ("softmax", "bf16", [[-INF] * 3, [1, INF, 2], [1, NAN, 2], [0, -INF, 0]],
     [[NAN] * 3] * 3 + [[0.5, 0, 0.5]]),
    ("softmax", "fp32", [500, 502, 499], [0.1141952, 0.8437947, 0.0420101]),
    ("softmax", "bf16", [0] * 12000, [1 / 12000] * 12000),
    ("layer_norm", "fp32", 2e6 + np.array([0, 3, 7, 12, 20]),
     [-1.189845, -0.764900, -0.198307, 0.509933, 1.643119]),
    ("layer_norm", "bf16", [4, 6, 11], [-1.019049, -0.339683, 1.358732]),
    ("amax", "fp32", [-3, -1.5, -9], -1.5),
    ("mean", "bf16", [3] * 5000, 3),
    ("argmax", "bf16", [[1, NAN, 5, NAN], [-0.0, 0, -1, -2], [2, 7, 7, 1]], [1, 0, 1]),
], ids=["special values", "large values", "long softmax", "large mean", "padding counted",
        "padding wins", "long mean", "NaN, zeros and ties"])
def test_inputs_that_have_broken_such_kernels(qemu, op, dtype, x, right, layout):
    x, place = np.array(x, np.float32), {"dtype": dtype, "layout": layout}
    result = check(qemu, norm(op, x, place) if op in NORMS else case_of(op, x, place, -1))
    np.testing.assert_allclose(result, right, rtol=2**-8 if dtype == "bf16" else 4e-6)


@LAYOUTS
def test_padding_that_an_earlier_op_filled_is_left_out(qemu, layout):
    ones = qemu.cos(qemu.upload(np.zeros(7, np.float32), dtype="bf16", layout=layout))
    assert qemu.sum(ones).numpy() == 7


@once
@pytest.mark.parametrize("op, shapes, options, message", [
    ("sum", [(3, 4)], "--dim 2", "dim must be from -2 to 1"),
    ("softmax", [(3,)], "--dim -2", "dim must be from -1 to 0"),
    ("amax", [(3, 0)], "--dim 1", "empty"),
    ("argmax", [(0, 3)], "", "empty"),
    ("layer_norm", [()], "", "an input with an axis"),
    ("layer_norm", [(3, 4), (4,), (3,)], "", "bias of layer_norm must have the shape [4]"),
    ("rms_norm", [(3, 4), (1, 4)], "", "weight of rms_norm must have the shape [4]"),
])
def test_what_torch_rejects_is_refused(cli, tmp_path, op, shapes, options, message):
    paths = saved(tmp_path, [np.zeros(shape, np.float32) for shape in shapes])
    done = cli("run", op, *paths, *options.split(), "-o", tmp_path / "y.npy", status=2)
    assert message in done.stderr


def saved(folder, arrays):
    for number, array in enumerate(arrays):
        np.save(folder / f"{number}.npy", array)
    return [folder / f"{number}.npy" for number in range(len(arrays))]


@once
def test_the_command_line_has_torchs_operands_and_defaults(cli, tmp_path):
    x = np.random.default_rng(0).standard_normal((3, 3, 5), np.float32) / 300
    place, (weight, bias) = {"dtype": "fp32"}, x[0, :2]
    for case, options in [
            (reduction("mean", x, place), ""), (reduction("argmax", x, place, 1), "--dim 1"),
            (softmax(x, place), ""), (norm("layer_norm", x, place, weight, bias), ""),
            (norm("rms_norm", x, place), ""),
            (norm("rms_norm", x, place, x[0, 0], eps=2), "--eps 2")]:
        paths = saved(tmp_path, [array for array in case.operands if array is not None])
        cli("run", case.op, *paths, *options.split(), "-o", tmp_path / "y.npy")
        assert_within_contract(case, case.operands, np.load(tmp_path / "y.npy"))


@pytest.mark.parametrize("op, shape, dim", [
    ("sum", (3, 0), 1), ("sum", (0, 3), None), ("mean", (0, 3), 0), ("amax", (0, 3), 1),
    ("softmax", (2, 0), 1), ("rms_norm", (0, 4), None), ("argmax", (), None), ("softmax", (), 0)])
def test_no_values_or_one(qemu, op, shape, dim):
    check(qemu, case_of(op, np.full(shape, 2, np.float32), {"dtype": "bf16"}, dim))


@pytest.mark.parametrize("op, dtype, layout", [
    pytest.param(op, dtype, layout, marks=() if (op, dtype) == ("rms_norm", "fp32") else long_run)
    for op in ("softmax", *NORMS)
    for dtype, layout in [("fp32", "tiled"), ("bf16", "row-major"), ("fp16", "tiled")]])
def test_rows_that_exceed_l1_are_streamed(qemu, op, dtype, layout):
    x = np.random.default_rng(0).standard_normal((2, 12_001 if dtype == "fp32" else 24_001)) + 5
    check(qemu, case_of(op, x.astype("f4"), {"dtype": dtype, "layout": layout, "cores": 1}))


@pytest.mark.parametrize("op", ["amax", "argmax"])
def test_maxima_do_not_depend_on_the_cores(qemu, op):
    x = np.round(np.random.default_rng(0).standard_normal((3, 700), np.float32))
    alone, shared = (check(qemu, reduction(op, x, {"dtype": "bf16", "cores": cores}, 1))
                     for cores in (1, 7))
    assert alone.tobytes() == shared.tobytes()


@pytest.mark.skipif(CHIP != "wormhole", reason="the aims are for Wormhole")
@pytest.mark.parametrize("op, shape, dim, most", [
    pytest.param(*row, marks=long_run if np.prod(row[1]) > 1 << 18 else ()) for row in [
        ("softmax", (4096, 4096), -1, 390_000), ("softmax", (4608, 384), -1, 52_000),
        ("softmax", (32, 8192), -1, 14_000), ("softmax", (32, 32000), -1, 35_000),
        ("layer_norm", (2048, 1024), None, 52_000), ("layer_norm", (32, 4096), None, 12_000),
        ("rms_norm", (2048, 4096), None, 198_000), ("rms_norm", (32, 4096), None, 10_000),
        ("sum", (4096, 1024), -1, 38_000), ("sum", (4096, 1024), 0, 38_000),
        ("sum", (32, 32000), -1, 14_000), ("argmax", (32, 32000), -1, 20_000)]])
def test_real_layers_are_right_within_their_cycles(qemu, op, shape, dim, most):
    x = np.random.default_rng(0).standard_normal(shape, np.float32)
    check(qemu, case_of(op, x, {"dtype": "bf16", "layout": "tiled"}, dim))
    assert 0 < qemu.stats.cycles <= most


@pytest.mark.parametrize("op", NORMS)
def test_one_team_reads_the_weights_for_all(qemu, op):
    x = np.random.default_rng(0).standard_normal((150, 1100), np.float32)
    case = case_of(op, x, {"dtype": "bf16", "layout": "tiled", "cores": 10})
    with cradle.Device(seed=1) as shuffled:
        assert_same_bits(case, check(qemu, case), shuffled)


@pytest.mark.parametrize("op, columns, dtype", [
    ("sum", 15, "bf16"), ("layer_norm", 63, "bf16"), ("rms_norm", 128, "fp16")],
    ids=["one column of padding", "the same about a centre", "two fp16 results at once"])
def test_edges_of_a_half(qemu, op, columns, dtype):
    x = np.random.default_rng(0).standard_normal((3, columns), np.float32) + 3
    check(qemu, case_of(op, x, {"dtype": dtype, "layout": "tiled", "cores": 1}, -1))


def test_a_core_far_below_the_maximum_keeps_its_least_results(qemu):
    x = np.full((1, 256), -86, np.float32)
    x[0, 0] = 0
    assert check(qemu, softmax(x, {"dtype": "bf16", "layout": "tiled", "cores": 8})).all()
