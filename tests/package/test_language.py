"""The kernel language, as the author of an op meets it through cradle-build."""

import re
import subprocess

import numpy as np
import pytest
from conftest import BUILD
from hardware import once
from report.ops import DTYPES

INCLUDE = '#include "ckernels/sfpu/functions.h"\n'
BETA = '.scalars = {{"beta", SFPU_FLOAT}}'


def op(body="return v_abs(x);", fields='.reference = "x"', operands="vec x", returns="vec"):
    """The body is on line 3, and the declaration on line 4."""
    return f"{INCLUDE}{returns} sfpu_mine({operands})\n{{ {body} }}\nSFPU_OP(mine, {fields});\n"


def build(folder, source):
    (folder / "mine.c").write_text(source)
    return subprocess.run([BUILD / "bin/cradle-build", "mine.c"], cwd=folder, capture_output=True,
                          text=True)


MISTAKES = {
    "an operator": (op("return x * x;"), 3, "use v_add"),
    "a comparison": (op("return v_select(x < 0, 0, x);"), 3, "compare with v_less"),
    "a branch": (op("return v_is_zero(x) ? x : v_neg(x);"), 3, "use v_select"),
    "a number for a vec": (op("return sfpu_maximum(x, 0);"), 3, "v_float"),
    "a number in a pair": (op("return (vec_pair){x, 1};", returns="vec_pair"), 3, "two vecs"),
    "a condition for a value": (op("return v_mul(x, v_is_zero(x));"), 3, "a condition is no value"),
    "a value for a condition": (op("return v_select(x, x, 1);"), 3, "a value is no condition"),
    "an operand too few": (op("return v_mad(x, x);"), 3, "requires 3 arguments"),
    "a block without its header": (op("return v_ramp(x);"), 3, "v_ramp.*own header"),
    "no result": (op("v_abs(x);"), 3, "end of non-void function"),
    "no header": (op().removeprefix(INCLUDE), 1, "functions.h"),
    "a scalar that is not declared": (
        op('return v_mul(x, v_scalar("gamma"));', BETA), 3, "gamma; it may use beta"),
    "a scalar as an argument": (
        op("return v_mul(x, beta);", operands="vec x, float beta"), 4, "must take 1 to 4 vecs"),
    "a default without its field": (op(fields='.scalars = {{"b", SFPU_FLOAT, 2}}'), 4, ".initial"),
    "five scalars": (op(fields='.scalars = {{"a"}, {"b"}, {"c"}, {"d"}, {"e"}}'), 4, "at most 4"),
    "a bound for no format": (op(fields=".max_ulp = 2"), 4, r"\.fp32 ="),
    "an absolute term without quotes": (op(fields=".absolute = 1"), 4, "in quotes"),
    "operands without their names": (
        op("return v_add(a, b);", '.reference = "a + b"', "vec a, vec b"), 4, "may use y, x"),
    "an unknown function": (op(fields='.reference = "fabs(x)"'), 4, "unknown function, fabs"),
    "a domain that does not parse": (op(fields='.domain = "x >"'), 4, "lacks a value"),
    "two results with one reference": (
        op("return (vec_pair){x, v_abs(x)};", returns="vec_pair"), 4, r"needs \.results"),
}


@once
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_gets_one_line(mistake, tmp_path):
    source, line, message = MISTAKES[mistake]
    done = build(tmp_path, source)
    assert re.fullmatch(rf"mine\.c:{line}(:\d+)?: error: .*{message}.*\n", done.stderr)
    assert done.returncode == 1 and not (tmp_path / "mine").exists()


@once
def test_a_function_that_crashes_is_reported(tmp_path):
    done = build(tmp_path, op("return v_abs(x); }\n__attribute__((constructor)) void stop(void)"
                              "{ __builtin_abort();"))
    assert done.returncode == 1 and "crashed" in done.stderr


@once
def test_only_a_multiple_of_g_is_a_backward_op(tmp_path, cli):
    assert not build(tmp_path, op("return sfpu_add(g, x);", '.reference = "g + x"',
                                  "vec g, vec x")).returncode
    table = cli("run", tmp_path / "mine", "--values", 2, "--values", 3).stdout
    assert table.splitlines()[1].split() == ["2", "3", "5", "5", "0.000"]
    cli("ulp", tmp_path / "mine", "--sample", 2**18)


WIDEST = op("""
    vec first = v_mad(a, v_scalar("p"), v_mul(b, v_scalar("q / 2")));
    vec second = v_mad(c, v_scalar("r"), v_mul(d, sfpu_scalar("s")));
    return (vec_pair){v_sub(first, d), v_sub(second, a)};""", """
    .scalars = {{"p", SFPU_FLOAT, .initial = 1}, {"q", SFPU_FLOAT, .initial = 2},
                {"r", SFPU_FLOAT, .initial = 3}, {"s", SFPU_INT, .min = 1, .max = 2, .initial = 1}},
    .results = {{"first", "a * p + b * q / 2 - d"}, {"second", "c * r + d * s - a"}}""",
            "vec a, vec b, vec c, vec d", "vec_pair")


@pytest.fixture(scope="module")
def widest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("widest")
    done = build(folder, WIDEST)
    assert not done.returncode, done.stderr
    return folder / "mine"


@pytest.mark.xdist_group("widest")
@pytest.mark.parametrize("simulator", ["qemu", "ttsim"])
def test_four_operands_four_scalars_and_two_results(widest, simulator, request):
    device, random = request.getfixturevalue(simulator), np.random.default_rng(0)
    a, b, c, d = arrays = [random.integers(-9, 10, shape).astype(np.float32)
                           for shape in [(3, 40, 50), (50,), (40, 1), (3, 40, 50)]]
    formats = [([dtype] * 4, out) for dtype in DTYPES for out in (dtype, "bf16")]
    for dtypes, out_dtype in [*formats, (DTYPES, "fp32"), (DTYPES[::-1], "fp16")]:
        tensors = [device.upload(x, dtype=dtype) for x, dtype in zip(arrays, dtypes)]
        first, second = device.run(widest, *tensors, p=-2, q=6, r=4, s=2, out_dtype=out_dtype,
                                   cores=2)
        assert np.array_equal(first.numpy(), -2 * a + 3 * b - d), (dtypes, out_dtype)
        assert np.array_equal(second.numpy(), 4 * c + 2 * d - a), (dtypes, out_dtype)
    assert [result.item() for result in device.run(widest, 1, 2, 3, 4)] == [-1, 12]
