"""The ops against references that the project did not write, and on inputs with a history."""

import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from conftest import BUILD
from report.ops import find_ops

OPS = find_ops(BUILD)
TORCH_DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}
INF, NAN = math.inf, math.nan
BF16, FP32 = {"dtype": "bf16"}, {"dtype": "fp32"}

# Where torch's function of the op's name is missing, cancels, or takes other arguments.
OTHER_NAMES = {
    "identity": torch.clone,
    "cbrt": lambda x: torch.from_numpy(np.cbrt(x.numpy())),
    "gelu": lambda x: x * torch.special.erfc(-x / math.sqrt(2)) / 2,
    "gelu_tanh": lambda x: x * torch.sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)),
    "leaky_relu": lambda x: F.leaky_relu(x, np.float32(0.01).item()),
    "swiglu": lambda x, g: F.silu(x) * g,
    "clamp": lambda x: torch.clamp(x, -INF, INF),
    "where": lambda condition, x, y: torch.where(condition != 0, x, y),
}


def by_torch(name, *inputs):
    if name.endswith("_bw"):
        gradient, x = inputs[0], inputs[1].clone().requires_grad_()
        return torch.autograd.grad(by_torch(name.removesuffix("_bw"), x), x, gradient)[0]
    found = [getattr(module, name) for module in (torch, torch.special, F) if hasattr(module, name)]
    return (OTHER_NAMES.get(name) or found[0])(*inputs).double()


@pytest.mark.parametrize("op", OPS, ids=[op.name for op in OPS])
def test_against_torch_in_double(op, qemu):
    """Arguments stay below 6, past which torch's own derivatives cancel."""
    random = torch.Generator().manual_seed(2)
    for dtype, torch_dtype in TORCH_DTYPES.items():
        limits = torch.finfo(torch_dtype)
        inputs = torch.randn(op.arity, 4096, generator=random).mul(1.5).clamp(-6, 6)
        inputs = inputs.to(torch_dtype).double()
        results = qemu.run(op.name, *inputs.float().numpy(), dtype=dtype)
        results, expected = torch.from_numpy(results).double(), by_torch(op.name, *inputs)
        assert torch.equal(results.isnan(), expected.isnan())

        scale = expected.abs()
        if "with_root" in op.package["reference"]:
            before, after = (by_torch(op.name, inputs[0], inputs[1] + step) for step in (-0.5, 0.5))
            floor = inputs[0].abs() / 8 * (before * after < 0)
            scale = torch.maximum(scale, floor)
        normal = (expected.abs() >= limits.tiny) & (expected.abs() <= limits.max)
        normal &= (inputs.abs() >= limits.tiny).all(0)
        if op.name.endswith("_bw"):
            normal &= (expected / inputs[0]).abs() >= limits.tiny
        distances = (results - expected).abs()
        if op.name == "lerp":
            distances -= 2**-22 * (inputs[0].abs() + (inputs[2] * (inputs[1] - inputs[0])).abs())
        errors = distances / (scale.log2().floor().exp2() * limits.eps)
        assert (results[expected == 0] == 0).all() and (normal | (expected == 0)).sum() > 900
        assert (errors[normal] <= op.kernel(dtype)["max_ulp"] + 1e-3).all(), dtype


def special_values(torch_dtype):
    limits = torch.finfo(torch_dtype)
    sizes = [0, limits.tiny * limits.eps, limits.tiny, 0.7, 1, 3, limits.max, INF, NAN]
    return torch.tensor(sizes + [-size for size in sizes]).to(torch_dtype).double()


@pytest.mark.parametrize("op", [op for op in OPS if op.kernel("fp32")["max_ulp"] <= 0.5],
                         ids=lambda op: op.name)
def test_exact_and_correctly_rounded_ops_give_torchs_special_values(op, qemu):
    """torch has no rule for the sign of the greater of two zeros, or of a zero fraction."""
    for dtype, torch_dtype in TORCH_DTYPES.items():
        values, tiny = special_values(torch_dtype), torch.finfo(torch_dtype).tiny
        inputs = torch.stack(torch.meshgrid([values] * op.arity, indexing="ij")).flatten(1)
        expected = by_torch(op.name, *inputs).to(torch_dtype).float()
        results = qemu.run(op.name, *inputs.float(), dtype=dtype)
        if op.kernel(dtype)["max_ulp"]:
            all_values = torch.cat([inputs, expected[None]])
            normal = ~((all_values != 0) & (all_values.abs() < tiny)).any(0)
            results, expected = results[normal], expected[normal]
        torch.testing.assert_close(results, expected, rtol=0, atol=0, equal_nan=True)
        if op.name not in ("maximum", "minimum", "frac"):
            assert torch.equal(results[expected == 0].signbit(), expected[expected == 0].signbit())


@pytest.mark.parametrize("dtype", TORCH_DTYPES)
def test_round_with_decimals_is_torchs(dtype, qemu):
    random = torch.Generator().manual_seed(3)
    for decimals in range(-10, 11):
        scale = torch.rand(2048, generator=random).mul(8).sub(1 + decimals).mul(math.log(10)).exp()
        ties = (torch.arange(-1024, 1024) + 0.5) / 10.0**decimals
        x = torch.cat([torch.randn(2048, generator=random) * scale, ties])
        x = x.to(TORCH_DTYPES[dtype]).float()
        expected = torch.round(x, decimals=decimals).to(TORCH_DTYPES[dtype]).float()
        result = qemu.run("round", x.numpy(), dtype=dtype, decimals=decimals)
        assert result.tobytes() == expected.numpy().tobytes(), decimals


# Op, options, operands, the right results, and the relative error that their digits leave.
CASES = {
    "ties and near ties": (
        "round", FP32, [[94.5, 95.5, -0.5, 0.49999997]], [94, 96, -0.0, 0], 0),
    "a detour through 16-bit integers": (
        "floor", FP32, [[40000.5, 8388607.5]], [40000, 8388607], 0),
    "overflow while scaling": (
        "round", dict(dtype="fp32", decimals=2), [[3.5e36, -3.3e38]], [3.5e36, -3.3e38], 0),
    "special values lost by floor": ("floor", BF16, [[NAN, -NAN, INF]], [NAN, NAN, INF], 0),
    "special values lost by trunc": ("trunc", BF16, [[NAN, -NAN, INF]], [NAN, NAN, INF], 0),
    "a conversion with ties away from zero": (
        "identity", dict(dtype="fp32", out_dtype="bf16"), [[128.5, -128.5]], [128, -128], 0),
    "a series used outside its range": (
        "i0", FP32, [[15, 20, 30]], [339649.4, 4.355828e7, 7.816723e11], 4e-7),
    "a wrong coefficient, or a clamp": (
        "i1", BF16, [[8.25, 89, 91.5, 1000, -INF]], [506, 1.89e37, 2.27e38, INF, -INF], 2**-7),
    "built on a reciprocal": ("i0_bw", BF16, [[1], [0]], [0], 0),
    "no domain check, or error near a root": (
        "log", BF16, [[-0.25, 0.9609375]], [NAN, -0.0398], 2**-7),
    "a coarse table": ("tanh", BF16, [[0.18359375]], [0.1816], 2**-7),
    "special cases in the wrong order": (
        "atan2", FP32, [[INF, -INF], [0, -0.0]], [math.pi / 2, -math.pi / 2], 0),
    "a bound from a grid": (
        "i0_bw", FP32, [[0.424457401], [3.19168258]], [1.994478833], 2 * 2**-24),
    "a product that passes a power of two": (
        "gelu_bw", FP32, [[-1.99493277], [0.00159169862]], [-0.9999999314], 2 * 2**-24),
    "a normal result flushed": (
        "silu_bw", FP32, [[5.38346015e-34], [-1.2783643]], [1.175498e-38], 2**-10),
    "a negative normal result flushed": (
        "swiglu", FP32, [[0.261558920145], [-7.95403689074e-38]], [-1.17549436e-38], 2**-22),
    "a factor that is too coarse for its product": (
        "swiglu", FP32, [[0.0610084310174], [-7.95306110382]], [-0.249999975681], 2**-23),
    "a subnormal input taken for zero": (
        "log", FP32, [[1e-40, 1e-45, -1e-40]], [-92.1034091, -103.27893, NAN], 2**-23),
    "one subnormal operand taken for zero": (
        "atan2", FP32, [[-1.05395988e-38, 2**-130], [4.59177341e-39, 2**-125]],
        [-1.1599243, 0.031239833], 2**-22),
    "the scale overflows": (
        "round", dict(FP32, decimals=-39), [[1.5, -7.25, -INF, NAN]], [0, -0.0, -INF, NAN], 0),
    "a rounding op flushes": (
        "round", dict(FP32, decimals=38), [[1.2e-38, -6e-39, 4e-39]], [1e-38, -1e-38, 0], 0),
    "lost values read as zeros": (
        "reciprocal", dict(dtype="bfp8_b"), [[0, 2, 2, 2]], [INF, NAN, NAN, NAN], 0),
    "a sum with ties away from zero, or taken to a limit": (
        "add", BF16, [[256, INF], [1, -INF]], [256, NAN], 0),
    "a zero base": ("pow", FP32, [[0, 0, 0, 0], [0.25, 0.01, 0, -1]], [0, 0, 1, INF], 0),
    "a rounded reciprocal": (
        "fmod", FP32, [[1, 7], [0.2, 0.7]], [0.19999998807907104, 1.1920928955078125e-07], 0),
    "NaN from the other branch": (
        "where", FP32, [[1, 0, 1], [2, INF, -0.0], [NAN, 5, INF]], [2, 5, -0.0], 0),
    **{f"{name} by subtraction": (name, FP32, [[-0.0, INF, NAN], [0, INF, 1]], expected, 0)
       for name, expected in [("eq", [1, 1, 0]), ("lt", [0, 0, 0]), ("ge", [1, 1, 0])]},
    "a reduction far down the tail": (
        "softplus", FP32, [[-2e7, -40, 0, 30]], [0, 4.248354e-18, 0.6931472, 30], 2**-22),
    "poles and large angles": (
        "tan", FP32, [[1.5707963, 1.5707964, 4e9]], [13245401.6, -22877332.4, -1.0978579], 2**-22),
}


@pytest.mark.parametrize("fault", CASES)
def test_inputs_that_have_broken_other_kernels(fault, qemu):
    name, options, operands, expected, tolerance = CASES[fault]
    results, expected = qemu.run(name, *np.float32(operands), **options), np.float32(expected)
    np.testing.assert_allclose(results, expected, rtol=tolerance)
    assert np.array_equal(np.signbit(results[expected == 0]), np.signbit(expected[expected == 0]))


@pytest.mark.parametrize("dtype", ["bf16", "fp32"])
@pytest.mark.parametrize("name", ["log", "log2", "sqrt", "rsqrt", "cbrt", "reciprocal", "erf"])
def test_subnormal_inputs_count(name, dtype, qemu):
    x = torch.arange(-127, 128, dtype=torch.float64) * 2.0**-133
    expected, limits = by_torch(name, x), torch.finfo(TORCH_DTYPES[dtype])
    results = torch.from_numpy(qemu.run(name, x.float().numpy(), dtype=dtype)).double()
    normal = (expected.abs() >= limits.tiny) & (expected.abs() <= limits.max)
    assert normal.any() and torch.equal(results.isnan(), expected.isnan())
    assert ((results / expected - 1)[normal].abs() < 2 * limits.eps).all()


def test_tanh_does_not_decrease_in_fp16(qemu):
    assert (np.diff(qemu.run("tanh", np.float16([4.66015625, 4.6640625]), dtype="fp16")) >= 0).all()


@pytest.mark.parametrize("value, packed", [(64.5, 65), (7.9999, 7.9375)])
def test_host_and_packer_round_bfp8_alike(value, packed, qemu):
    x = np.float32([value])
    assert qemu.run("identity", x, dtype="bfp8_b") == packed
    assert qemu.run("identity", x, dtype="fp32", out_dtype="bfp8_b") == packed
