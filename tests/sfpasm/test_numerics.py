"""The built-in functions inside a user's op. `make test-functions` takes every one of them."""

import json
import os
import re

import pytest
from conftest import BUILD, ROOT
from hardware import once
from report.ops import find_ops
from test_sfpasm import formats, make, op  # noqa: F401

SOURCES = ROOT / "ckernels/sfpu"
USUAL = {"exp", "floor", "sqrt", "leaky_relu", "maximum"}
# round's function has no decimals, and floor calls it.
OPS = [found for found in find_ops(BUILD) if found.name != "round"
       and (found.name in USUAL or os.environ.get("EVERY_FUNCTION"))]
# These have one kernel for the op itself, and another for an operand that is any fp32 value.
TWO_KERNELS = [found for found in OPS if found.package["arity"] == 1
               and found.package["formats"]["bf16"]["max_ulp"] > 0
               and re.search(r"sfpu_is_\w+_op",
                             next(SOURCES.rglob(f"{found.name}.c")).read_text())]


def declaration(inner):
    """The fields of SFPU_OP that make the promises of a built-in op."""
    kernel, package = inner.kernel("bf16"), inner.package
    fields = [f".{key} = {json.dumps(package[key])}" for key in ("reference", "domain")
              if key in package]
    fields += [f".operands[{i}] = {json.dumps(name)}" for i, name in enumerate(package["operands"])]
    fields += [f'.scalars[{i}] = {{"{scalar["name"]}", SFPU_FLOAT, .initial = '
               f'{float(scalar["default"]):.17g}}}'.replace("inf", "INFINITY")
               for i, scalar in enumerate(package.get("scalars", []))]
    fields += [f".{flag} = true" for flag in ("monotonic", "keeps_subnormals") if kernel.get(flag)]
    if kernel["max_ulp"] == 0:
        return ", ".join([*fields, ".exact = true"])
    for dtype in "bf16", "fp16", "fp32":
        bounds = inner.kernel(dtype)
        fields += [f".{dtype}.{key} = {json.dumps(bounds[key])}" for key in ("max_ulp", "absolute")
                   if key in bounds]
    return ", ".join(fields)


@pytest.mark.parametrize("inner", OPS, ids=lambda inner: inner.name)
def test_a_function_keeps_the_bound_of_its_op(inner, make, cli):  # noqa: F811
    """A kernel with the op's own graph has been checked already."""
    operands = ", ".join("abcd"[:inner.package["arity"]])
    package = make(op(f"return sfpu_{inner.name}({operands});",
                      re.sub(r"\w", r"vec \g<0>", operands), declaration(inner)))
    for dtype, kernel in formats(package).items():
        if kernel["hash"] != inner.kernel(dtype)["hash"]:
            sample = [] if dtype == "bf16" and operands == "a" else ["--sample", 5 * 65536]
            cli("ulp", package, "--dtype", dtype, "--no-device", *sample)


def findings(cli, package, *options, status):
    done = cli("ulp", package, "--no-device", "--json", *options, status=status)
    result = json.loads(done.stdout)
    return {name for name, count in result["counts"].items() if count}, result


@once
def test_a_result_that_depends_on_its_tile_is_caught(make, cli):  # noqa: F811
    """Both paths are within the bound."""
    body = "return v_copysign(v_mul(x, sfpu_tile_is_small(x, 60) ? 1 : 1 + 0x1p-23f), x);"
    package = make(op(body, fields='.reference = "x", .fp32 = {.max_ulp = 3}'))
    found, _ = findings(cli, package, "--dtype", "fp32", "--range", "1,1.001", status=1)
    assert found == {"within_bound", "depends_on_tile"}


@once
@pytest.mark.parametrize("declared", [False, True])
def test_reversals_are_counted_and_fail_an_op_that_is_declared_monotonic(make, cli,  # noqa: F811
                                                                         declared):
    fields = '.reference = "tanh(x)"' + ", .monotonic = true" * declared
    package = make(op("return v_select(v_is_zero(v_xor(x, 8.0f)), 1 - 0x1p-8f, sfpu_tanh(x));",
                      fields=fields))
    found, result = findings(cli, package, status=int(declared))
    assert result["reversals"] == 1 and ("reversal" in found) == declared


@once
def test_the_search_finds_the_gradient_that_a_grid_misses(make, cli):  # noqa: F811
    """The factor is 2 ULP too large at one x alone. With a gradient of 1 that is within bounds."""
    body = "return v_mul(g, v_select(v_is_zero(v_xor(x, 1.0001f)), v_iadd(x, 2), x));"
    package = make(op(body, "vec g, vec x", '.reference = "g * x"'))
    _, result = findings(cli, package, "--dtype", "fp32", "--range", "1,1.001", status=1)
    assert 4.4 < result["max_ulp"] <= result["derived_ulp"] + 1e-6 < 5


@once
def test_a_users_op_keeps_the_figures_that_it_declares(make):  # noqa: F811
    fields = ".bf16 = {.slots = 9, .vendor_slots = 20, .vendor_ulp = 3}"
    kernel = formats(make(op("return v_neg(x);", fields=fields)))["bf16"]
    assert [kernel[key] for key in ("target_slots", "vendor_slots", "vendor_ulp")] == [9, 20, 3]


@pytest.mark.parametrize("inner", TWO_KERNELS, ids=lambda inner: inner.name)
def test_a_function_is_accurate_between_the_values_of_bf16(inner, make, cli):  # noqa: F811
    stretch = 1 + 2**-9
    reference = re.sub(r"\bx\b", f"(x * {stretch})", inner.package["reference"])
    body = f"return sfpu_{inner.name}(v_copysign(v_mul(x, {stretch}f), x));"
    cli("ulp", make(op(body, fields=f'.reference = "{reference}"')), "--no-device")
