"""What a sweep leaves unsaid: pow's corners, and parameters other than the defaults."""

import json
import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F

INF, NAN = math.inf, math.nan
DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}


def run(qemu, name, *operands, dtype, **parameters):
    arrays = (operand.float().numpy() for operand in operands)
    return torch.from_numpy(qemu.run(name, *arrays, dtype=dtype, **parameters)).double()


@pytest.mark.parametrize("dtype", DTYPES)
def test_pow_has_the_special_values_of_c(dtype, qemu):
    limits = torch.finfo(DTYPES[dtype])
    last_odd, least = 2 / limits.eps - 1, limits.tiny * limits.eps
    sizes = [0, least, 0.01, 0.25, 1, 2, 3, last_odd, last_odd + 1, limits.max, INF, NAN]
    values = torch.tensor(sizes + [-size for size in sizes]).to(DTYPES[dtype]).double()
    x, y = torch.cartesian_prod(values, values).T
    result, expected = run(qemu, "pow", x, y, dtype=dtype), (x**y).to(DTYPES[dtype]).double()
    torch.testing.assert_close(result, expected, rtol=2 * limits.eps, atol=limits.tiny,
                               equal_nan=True)
    assert torch.equal(result.signbit()[~result.isnan()], expected.signbit()[~result.isnan()])


@pytest.mark.parametrize("dtype", ["bf16", "fp16"])
def test_no_16_bit_pair_overflows_or_underflows_wrongly_in_pow(dtype, qemu):
    """Of the exponents next to each threshold, for every base, it runs those that come close."""
    limits = torch.finfo(DTYPES[dtype])
    overflow = limits.max * (2 - limits.eps / 2) / (2 - limits.eps)
    bases = torch.arange(1, 2**15, dtype=torch.int16).view(DTYPES[dtype]).double()
    for threshold in overflow, limits.tiny:
        nearest = (math.log(threshold) / bases.log()).to(DTYPES[dtype]).view(torch.int16)
        y = torch.cat([nearest + step for step in (-1, 0, 1)]).view(DTYPES[dtype]).double()
        x = bases.repeat(3)
        close = (x**y / threshold - 1).abs() < 4 * limits.eps
        x, y = x[close], y[close]
        result = run(qemu, "pow", x, y, dtype=dtype)
        assert len(x) > 100 and torch.equal(result.isinf(), x**y >= overflow)
        assert (result[x**y >= limits.tiny] > 0).all()


def test_pow_where_the_error_of_its_logarithm_counts_most(qemu):
    """A base near the square root of 2 or of 1/2, and a result near the end of the range."""
    random = np.random.default_rng(7)
    x = np.float32(2**random.choice([-0.5, 0.5], 2**14) * random.uniform(0.98, 1.02, 2**14))
    y = np.float32(random.choice([-1, 1], x.size) * random.uniform(110, 126, x.size) / np.log2(x))
    exact = np.float64(x)**np.float64(y)
    errors = np.abs(qemu.run("pow", x, y) - exact) / np.exp2(np.floor(np.log2(exact)) - 23)
    assert errors.max() < 2


@pytest.mark.parametrize("name, parameters", [
    ("softplus", {"beta": 0.375, "threshold": 1.5}),
    ("softplus", {"beta": -2.0}),
    ("elu", {"alpha": 1.75}),
    ("leaky_relu", {"negative_slope": -0.375}),
    ("gelu", {"approximate": "tanh"}),
    ("clamp", {"min": -1.5}),
    ("clamp", {"min": 2, "max": 0.25}),
])
def test_parameters_mean_what_they_do_in_torch(name, parameters, qemu):
    x = torch.linspace(-4, 12, 1025).double()
    torch.testing.assert_close(run(qemu, name, x, dtype="fp32", **parameters),
                               (getattr(F, name, None) or getattr(torch, name))(x, **parameters),
                               rtol=2**-20, atol=0)


@pytest.mark.parametrize("name", ["add", "sub"])
def test_alpha_scales_the_other_operand(name, qemu):
    x, y = torch.arange(-40.0, 40).reshape(2, 40)
    assert torch.equal(qemu.run(name, x, y, alpha=-2.5), getattr(torch, name)(x, y, alpha=-2.5))


@pytest.mark.parametrize("arguments", [
    "softplus --beta 0.01 --threshold -0", "softplus --beta 3 --threshold 1",
    "softplus --beta -1e18",
    "elu --alpha 1.6732632", "elu --alpha -1e20", "leaky_relu --negative-slope -1e20",
    "add --alpha 0.3", "sub --alpha -1e20", "clamp --min -0.1 --max 1e-40",
])
def test_the_bounds_hold_at_other_parameters(arguments, cli):
    done = cli("ulp", *arguments.split(), "--dtype", "all", "--no-device", "--sample", 2**17,
               "--json")
    assert [json.loads(line)["passed"] for line in done.stdout.splitlines()] == [True] * 4
