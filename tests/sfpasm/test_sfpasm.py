"""The kernel assembler as a user meets it: a C file outside the tree, and the make rule."""

import json
import re
import subprocess

import numpy as np
import pytest
import torch
from conftest import BUILD, CHIP, ROOT
from hardware import constants

MAKEFILE = f"""
CRADLE_INCLUDE := {ROOT}
CRADLE_FIRMWARE := {BUILD}/lib/cradle/{CHIP}/firmware
SFPASM_ARCHIVE := {BUILD}/lib/cradle/sfpasm/libsfpasm.a
SFPASM_FLAGS := -I{ROOT} -I{BUILD}/gen $(SANITIZE)
SFPASM_WORK := work
include {ROOT}/firmware/program.make {ROOT}/host/sfpasm/op.make
$(eval $(call sfpu_op,mine,mine,mine.c))
"""
INCLUDES = '#include "ckernels/sfpu/functions.h"\n#include "host/sfpasm/raw.h"\n'


@pytest.fixture
def make(tmp_path):
    """Makes a target of the op `mine`. Returns the package, or what was said if it is to fail."""

    def run(source, target="op.json", fails=False):
        (tmp_path / "Makefile").write_text(MAKEFILE)
        (tmp_path / "mine.c").write_text(INCLUDES + source)
        done = subprocess.run(["make", "-sB", f"mine/{target}"], cwd=tmp_path, capture_output=True,
                              text=True)
        assert (done.returncode != 0) == fails, done.stderr
        return done.stderr if fails else tmp_path / "mine"

    return run


def formats(package):
    return json.loads((package / "op.json").read_text())["formats"]


def op(body, operands="vec x", fields=""):
    return f'vec sfpu_mine({operands}) {{\n{body}\n}}\nSFPU_OP(mine, .summary = "", {fields});\n'


def raw_op(body):
    return (f"static void row(void) {{\n{body}\n}}\n"
            "static void sfpu_mine(void) { RAW(SFPLOADI, .vd = 1); RAW_LOOP(32, row); }\n"
            'SFPU_RAW_OP(mine, 1, .summary = "");\n')


def marked_line(source):
    return next(n for n, line in enumerate((INCLUDES + source).splitlines(), 1) if "HERE" in line)


LOAD = "RAW(SFPLOAD, .vd = 0, .mod0 = SFPU_FORMAT_INT32);"
SQUARE = "RAW(SFPMAD, .va = 0, .vb = 0, .vc = SFPU_REG_ZERO, .vd = 1);"
STORE = "RAW(SFPSTORE, .vd = 1, .mod0 = SFPU_FORMAT_INT32, .addr_mod = RAW_NEXT_ROW);"

# An interlock sees that a store needs the square, but not that a swap does.
SWAP = "RAW(SFPSWAP, .vc = SFPU_REG_ONE, .vd = 1, .mod1 = SFPSWAP_MIN);"
TOO_SOON = SWAP if constants("SFPU_HAS_INTERLOCK").SFPU_HAS_INTERLOCK else STORE

MISTAKES = {
    "a hazard": (raw_op(f"{LOAD}\n{SQUARE}\n{TOO_SOON} // HERE"), "one cycle before it is ready"),
    "a hazard across the loop's edge": (
        raw_op(f"{TOO_SOON} // HERE\n{LOAD}\n{SQUARE}"), "as the loop repeats.*one cycle before"),
    "half a load after a swap": (
        raw_op(f"{LOAD}\nRAW(SFPSWAP, .vd = 1);\nRAW(SFPLOADI, .mod0 = SFPLOADI_LOWER); // HERE"),
        "second write of the SFPSWAP"),
    "an unset register": (raw_op("RAW(SFPMOV, .vc = 5); // HERE"), "no one set"),
    "a mode that is not confirmed": (raw_op("RAW(SFPLOAD, .mod0 = 1); // HERE"), "in this mode"),
    "a table entry of too many bits": (
        op("const float t[] = {1, 0.3f, 1};\nreturn v_lut3(x, t, t); // HERE"), "table can hold"),
    "a mixed condition": (
        op("vcond a = v_is_zero(x), either = v_either(a, v_less(x, 2));\n"
           "return v_select(v_both(a, either), x, 1); // HERE"), "nest two v_selects"),
    "an fp16's bits in another format": (
        op("return v_fp16_result(x); // HERE"), "for fp16 alone"),
    "a scalar that is not declared": (
        op("return v_mul(x, v_scalar()); // HERE"), "declare a scalar"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_reported_at_its_line(make, mistake):
    source, message = MISTAKES[mistake]
    assert re.match(rf"mine\.c:{marked_line(source)}: error: .*{message}", make(source, fails=True))


def chain_used_twice(length):
    """Every link stays live until the chain's end is known."""
    links = "\n".join(f"v[{i}] = v_mad(v[{i - 1}], x, 1);" for i in range(1, length))
    return op(f"vec v[{length}] = {{v_mul(x, x)}};\n{links}\nvec y = v[{length - 1}];\n"
              f"for (int i = {length - 2}; i >= 0; i--) y = v_mad(y, y, v[i]);\nreturn y;")


def test_out_of_registers_names_the_live_values(make):
    said = make(chain_used_twice(30), fails=True)
    assert "error: out of registers: 30 values are live" in said
    assert re.findall(r"mine\.c:(\d+): note: live: the result of MAD", said) == [
        str(line) for line in range(4, 34)]


def test_a_kernel_whose_values_wait_in_four_strips(make, qemu):
    """In fp16 the widened operands have to wait too, all through the slow path."""
    package = make(op("return sfpu_fmod(v_mul(a, 0x1p60f), b);", "vec a, vec b"), "elfs")
    a, b = np.random.default_rng(5).uniform(1, 100, (2, 2048)).astype(np.float16)
    wanted = np.fmod(a.astype(np.float64) * 2**60, b)
    assert np.array_equal(qemu.run(package, a, b), wanted)


def test_the_order_of_writing_and_repetition_change_nothing(make):
    one = formats(make(op("vec a = v_abs(x), b = v_mul(x, 3.3f);\nreturn v_mad(a, b, a);")))
    other = formats(make(op("vec b = v_mul(3.3f, x);\nreturn v_mad(b, v_abs(x), v_abs(x));")))
    changed = formats(make(op("vec a = v_abs(x), b = v_mul(x, 3.4f);\nreturn v_mad(a, b, a);")))
    assert one == other and one["fp32"]["slots"] == 5
    assert all(one[dtype]["hash"] != changed[dtype]["hash"] for dtype in one)


def test_a_long_polynomial_keeps_its_constants_in_registers(make):
    """Loading each of 32 constants for two rows would take 32 slots beside the 33 of the work."""
    kernel = formats(make(op("vec y = v_float(0.7f);\n"
                             "for (int i = 1; i < 32; i++) y = v_mad(y, x, 1 / (i + 0.1f));\n"
                             "return y;")))["fp32"]
    assert len(kernel["rows"]) > 1 and kernel["slots"] <= 33 + 12


def test_an_operation_goes_only_if_no_input_of_the_format_needs_it(make, qemu):
    """1 + 2^-10 is an fp16, but no bf16."""
    plain = formats(make(op("return v_neg(x);")))
    package = make(op("return v_select(v_is_zero(v_xor(x, 1 + 0x1p-10f)), 7, v_neg(x));"), "elfs")
    assert {dtype for dtype, kernel in formats(package).items()
            if kernel["slots"] > plain[dtype]["slots"]} == {"fp16", "fp32"}
    x = np.float32([1, 1 + 2**-10, 2])
    assert qemu.run(package, x, dtype="fp16").tolist() == [-1, 7, -2]


def test_an_operation_stays_for_the_sake_of_subnormals(make, qemu):
    flush = op("return v_select(v_is_zero(v_biased_exponent(x)), v_copysign(0, x), x);")
    package = make(flush, "elfs")
    assert qemu.run(package, np.float32([2**-130, 2**-126]), dtype="bf16").tolist() == [0, 2**-126]


def test_a_float_scalar_and_two_operands_on_the_device(make, qemu):
    package = make(op("return v_select(v_is_negative(x), v_mul(y, v_scalar()), y);", "vec y, vec x",
                      '.scalar = {"slope", SFPU_FLOAT, .initial = 0.5}'), "elfs")
    y, x = np.random.default_rng(1).standard_normal((2, 3000), np.float32)
    assert np.array_equal(qemu.run(package, y, x, dtype="fp32"), np.where(x < 0, y / 2, y))
    assert np.array_equal(qemu.run(package, y, x, dtype="fp32", scalar=0.3),
                          np.where(x < 0, y * np.float32(0.3), y))


@pytest.mark.parametrize("simulator", ["qemu", "ttsim"])
def test_only_a_tile_with_a_large_value_takes_the_slow_path(make, request, simulator):
    device = request.getfixturevalue(simulator)
    package = make(op("return v_add(x, sfpu_tile_is_small(x, 60) ? 1 : 2);"), "elfs")
    x = np.full((40, 1024), 9, np.float32)
    slow = np.arange(40) % 5 != 0
    x[slow, np.arange(40)[slow] * 51 % 1024] = np.resize([61, -61, np.inf, 30000], 32)
    x[1, 51] = np.nan
    for dtype, cores in ("bf16", 1), ("fp16", 3), ("fp32", 1), ("fp32", 40):
        result = device.run(package, x, dtype=dtype, cores=cores)
        assert np.array_equal((result == 11).sum(1), slow * 1023)
        assert np.array_equal((result == 10).sum(1), ~slow * 1024)


def test_a_users_op_has_a_macro_schedule(make, qemu):
    package = make(op("return v_abs(v_mad(v_mul(x, 3), x, -7));"), "elfs")
    kernel, x = formats(package)["fp32"], np.arange(-2000, 2000, dtype=np.float32) / 2
    assert kernel["macro"]["slots"] < kernel["slots"]
    assert np.array_equal(qemu.run(package, x, cores=1, schedule="macro"), abs(3 * x * x - 7))


def test_an_op_may_work_on_the_bits_of_an_fp16(make, qemu):
    package = make(op("if (sfpu_dtype() != SFPU_FP16) return v_iadd(x, 1);\n"
                      "return v_fp16_result(v_shift(v_iadd(v_fp16_operand(0), 1), 16));"), "elfs")
    bits = np.arange(0x7bff, dtype=np.uint16)
    assert formats(package)["fp16"]["slots"] == 4
    assert np.array_equal(qemu.run(package, bits.view(np.float16)), (bits + 1).view(np.float16))


def test_a_raw_op_moves_values_across_lanes(make, qemu):
    rotate = "RAW(SFPSHFT2, .vc = 0, .vd = 1, .mod1 = SFPSHFT2_ROTATE_LANES);"
    package = make(raw_op(f"{LOAD}\n{rotate}\nRAW(SFPNOP, 0);\n{STORE}"), "elfs")
    x = np.arange(1024, dtype=np.float32).reshape(64, 16)
    assert np.array_equal(qemu.run(package, x, dtype="fp32"), np.roll(x, 2, axis=1))


def same_bits(found, expected):
    nan = np.isnan(expected)
    return (np.array_equal(np.isnan(found), nan)
            and found[~nan].tobytes() == expected[~nan].tobytes())


@pytest.mark.parametrize("dtype, in_torch", [("bf16", torch.bfloat16), ("fp16", torch.float16)])
def test_the_device_narrows_every_tie_and_its_neighbours_as_torch_does(qemu, dtype, in_torch):
    every = torch.arange(1 << 16).to(torch.int16).view(in_torch).float()
    ties = (every[:-1] / 2 + every[1:] / 2).numpy().view(np.uint32)
    edges = np.float32([65520, -65520, 3.3961775e38, np.inf, 1e-45]).view(np.uint32)
    x = np.add.outer(np.concatenate([ties, edges]), np.uint32([0, 1, 2**32 - 1])).view(np.float32)
    assert same_bits(qemu.run("identity", x, dtype="fp32", out_dtype=dtype),
                     torch.from_numpy(x).to(in_torch).float().numpy())
    assert same_bits(qemu.run("identity", every.numpy(), dtype=dtype, out_dtype="fp32"),
                     every.numpy())


def test_decimals_beyond_ten_meet_the_contract(cli):
    for decimals in -39, -38, -11, 30, 38, 1000:
        cli("ulp", "round", "--decimals", decimals, "--dtype", "fp32", "--sample", 65536)


def cradle_build(source, status=0):
    done = subprocess.run([BUILD / "bin/cradle-build", source], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr


def test_the_compiler_says_which_op_a_file_declares(tmp_path):
    source = tmp_path / "file.c"
    not_an_op = INCLUDES + "#if 0\nSFPU_OP(old);\n#endif\n"
    source.write_text(not_an_op)
    assert "declares no op" in cradle_build(source, status=2)
    source.write_text(not_an_op + "vec sfpu_mine(vec x) { return sfpu_floor(x); }\n"
                      '#define DECLARE(name) SFPU_OP(name, .summary = "")\nDECLARE(mine);\n')
    cradle_build(source)
    assert json.loads((tmp_path / "file/op.json").read_text())["name"] == "mine"


def test_a_program_may_keep_other_c_files_beside_its_ops(tmp_path):
    (tmp_path / "host.c").write_text('#include "elsewhere.h"\nint main(void) { return run(); }\n')
    (tmp_path / "compute.c").write_text('#include "mine/mine.h"\nvoid kernel_main(void) {}\n')
    (tmp_path / "op.c").write_text(INCLUDES + op("return missing;"))
    assert re.search("op.c:4.*missing", cradle_build(tmp_path, status=1))
    (tmp_path / "op.c").write_text(INCLUDES + op("return v_neg(x);"))
    cradle_build(tmp_path)
    assert (tmp_path / "mine/mine.h").exists()


def test_every_built_in_op_has_both_kernels_for_tt_metal():
    headers = list((BUILD / "include/cradle/tt-metal").glob("*.h"))
    assert len(headers) > 70
    assert [path.name for path in headers if "too many registers" in path.read_text()] == []


def test_a_header_for_tt_metal_needs_three_names_of_it(tmp_path):
    source = tmp_path / "mine.c"
    keeps_ten_in_fp32 = """vec kept[10];
        int count = sfpu_precision() == SFPU_FP32 ? 10 : 1;
        for (int i = 0; i < count; i++) x = kept[i] = v_mad(x, x, v_scalar());
        while (count--) y = v_mad(y, kept[count], 1);
        return y;"""
    source.write_text(INCLUDES + op(keeps_ten_in_fp32, "vec y, vec x",
                                    '.scalar = {"offset", SFPU_FLOAT}'))
    subprocess.run([BUILD / "bin/cradle-build", "--tt-metal", source], check=True)
    (tmp_path / "ckernel.h").write_text("namespace ckernel { unsigned get_dest_buffer_base(); }\n")
    (tmp_path / "user.cpp").write_text('#include "mine/tt-metal/mine.h"\n#include "sin.h"\n'
                                       "void f() { cradle::mine_tile_init(); CALL; }\n")

    def complaints(call, wide):
        return subprocess.run(
            ["riscv64-unknown-elf-g++", "-march=rv32im", "-mabi=ilp32", "-ffreestanding",
             "-std=c++17", "-Wall", "-Wextra", "-DTRISC_MATH", f"-DDST_ACCUM_MODE={wide}",
             f"-DCALL=cradle::{call}", "-I.", f"-I{BUILD}/include/cradle/tt-metal",
             "-c", "user.cpp"],
            cwd=tmp_path, capture_output=True, text=True).stderr

    assert complaints("mine_tile(2, 0)", "false") == complaints("sin_tile(0)", "true") == ""
    assert "too many registers" in complaints("mine_tile(2, 0)", "true")
