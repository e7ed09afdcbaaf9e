"""What holds for every elementwise op. A new op is found here by itself."""

import functools
import json
import shutil
import struct
import subprocess

import numpy as np
import pytest
from conftest import BUILD, PACKAGES
from hardware import once
from report.ops import DTYPES, find_ops

OPS = find_ops(BUILD)
NAMES = [op.name for op in OPS]
each_op = pytest.mark.parametrize("op", OPS, ids=NAMES)
# The tests of one format share their measurements, so one process takes them all.
each_dtype = pytest.mark.parametrize("dtype", [
    pytest.param(dtype, marks=pytest.mark.xdist_group(f"ops in {dtype}")) for dtype in DTYPES])

GRID_ROUND = 65536


def rounds(op, dtype):
    """All of a 16-bit format. Several operands meet ones, special values and random partners."""
    return 3 if op.arity > 1 else 1 if dtype in ("bf16", "fp16") else 2


@functools.cache
def measure(dtype, *options):
    results = {}
    for count in {rounds(op, dtype) for op in OPS}:
        names = [op.name for op in OPS if rounds(op, dtype) == count]
        done = subprocess.run(
            [BUILD / "bin/cradle", "ulp", *names, "--dtype", dtype, "--sample",
             str(count * GRID_ROUND), "--json", *options], capture_output=True, text=True)
        results |= {result["op"]: result for result in map(json.loads, done.stdout.splitlines())}
        assert results.keys() >= set(names), done.stderr
    return results


def digests(results):
    return {name: result["digest"] for name, result in results.items()}


@each_dtype
def test_every_op_meets_its_bound_on_the_device(dtype):
    results = measure(dtype, "--device", "qemu")
    assert {name: r["wrong"] for name, r in results.items() if not r["passed"]} == {}
    unary = [results[op.name] for op in OPS if op.arity == 1]
    if dtype == "fp32":
        # The recorded sweeps count for the device only if the bare vector unit gives its bits.
        assert digests(measure(dtype, "--no-device")) == digests(results)
    else:
        assert all(result["complete"] for result in unary)
    if dtype in ("bf16", "fp16"):
        assert [r["op"] for r in unary if r["monotonic"] and r["reversals"]] == []


@each_dtype
def test_every_op_gives_the_same_bits_on_ttsim(dtype, ttsim_name):
    on_ttsim = measure(dtype, "--device", ttsim_name)
    assert digests(on_ttsim) == digests(measure(dtype, "--device", "qemu"))


EXACT = set("identity floor ceil trunc frac round abs neg sign relu eq ne lt le gt ge fmod where "
            "maximum minimum clamp".split())
ARITHMETIC = {"add", "sub", "mul", "div"}


def promised_ulp(name, dtype):
    if name in EXACT:
        return 0
    if name == "remainder" or name in ARITHMETIC and dtype != "fp32":
        return 0.5
    if dtype != "fp32" or name in ARITHMETIC:
        return 1
    return 3 if name.endswith("_bw") or name == "swiglu" else 2


def test_no_op_declares_less_than_the_contract():
    assert [(op.name, dtype) for op in OPS for dtype in DTYPES
            if op.kernel(dtype)["max_ulp"] > promised_ulp(op.name, dtype)] == []
    assert {op.name for op in OPS if "domain" in op.package} == {"add", "sub", "softplus"}
    assert {op.name for op in OPS for dtype in DTYPES if "absolute" in op.kernel(dtype)} == {
        "add", "sub", "elu", "lerp", "round", "softplus"}
    assert {op.name for op in OPS if not op.kernel("fp32").get("keeps_subnormals")
            and not op.name.endswith("_bw")} == ARITHMETIC | {"lerp", "swiglu"}


def test_no_bound_is_looser_than_the_vendors_error():
    """Under half an ULP, a result is correctly rounded, and no kernel can do better."""
    looser = {(op.name, dtype) for op in OPS for dtype in ("bf16", "fp32")
              if op.kernel(dtype)["max_ulp"] > max(op.kernel(dtype).get("vendor_ulp", 3), 0.5)}
    assert looser == set()


@each_op
def test_the_recorded_sweep_is_current_and_the_device_repeats_it(op, qemu):
    record = op.record()
    assert record, f"the fp32 sweep is missing or stale: make sweeps OPS={op.name}"
    assert record["passed"] and record["max_ulp"] <= record["bound"]
    assert record.get("derived_ulp", 0) <= record["bound"]
    if op.arity == 1 or op.name.endswith("_bw"):
        assert record["inputs" if op.arity == 1 else "searched"] >= 2**32

    if record["worst"]:
        inputs = np.float32([case["inputs"] for case in record["worst"]]).T
        expected = np.float32([case["result"] for case in record["worst"]])
        assert np.array_equal(qemu.run(op.name, *inputs, dtype="fp32"), expected)


def test_no_op_spoils_the_next(qemu):
    """Each op runs in each format, three times, after a different op and format each time."""
    random = np.random.default_rng(1)
    operands = random.normal(0, 2, (max(op.arity for op in OPS), 1024)).astype(np.float32)
    kernels = [(op, dtype) for op in OPS for dtype in DTYPES] * 3
    random.shuffle(kernels)
    seen = {}
    for before, (op, dtype) in zip([None, *kernels], kernels):
        bits = qemu.run(op.name, *operands[:op.arity], dtype=dtype).tobytes()
        assert seen.setdefault((op.name, dtype), bits) == bits, (before, op.name, dtype)


@once
@pytest.mark.parametrize("name", ["i0_bw", "div"])
def test_the_search_gives_every_bf16_every_mantissa_as_its_partner(name, cli):
    result = json.loads(cli("ulp", name, "--no-device", "--json").stdout)
    assert result["complete"] and result["searched"] > 2**21


@once
def test_shards_add_up_to_the_whole(cli):
    def inputs(*options):
        command = ["ulp", "floor", "--dtype", "fp32", "--range", "1,1.5", "--json", *options]
        result = json.loads(cli(*command).stdout)
        assert not result["complete"]
        return result["inputs"]

    assert inputs("--shard", "1/2") + inputs("--shard", "2/2") == inputs() > 2**23


@once
@pytest.mark.parametrize("arguments", [
    [], ["no_such_op"], ["max_pool2d"], ["i0", "--dtype", "fp8"], ["i0", "--shard", "3/2"],
    ["i0", "--range", "2"], ["i0", "--decimals", "1"], ["round", "--rig", "--decimals", "1"],
])
def test_bad_usage_is_refused(cli, arguments):
    assert cli("ulp", *arguments, status=2).stderr


@once
@pytest.mark.parametrize("arguments, message", [
    ("exp --dtype fp32 --range 1,2 --sample 100", "--sample"),
    ("exp --range 1,2", "--dtype fp32"),
    ("exp --dtype all --range 1,2", "--dtype fp32"),
    ("exp atan2 --dtype fp32 --range 1,2", "atan2 has several operands"),
    ("round exp --decimals 1", "exp takes no decimals"),
    ("exp --no-device --device qemu", "--device"),
    ("exp --no-device --seed 3", "--seed"),
    ("exp --rig --limit 1000", "--limit"),
    ("exp --dtype fp32 --sample 1 --gdb socket", "--gdb needs a device"),
])
def test_an_option_that_cannot_apply_is_refused_before_anything_runs(cli, arguments, message):
    done = cli("ulp", *arguments.split(), status=2)
    assert message in done.stderr and not done.stdout


def test_a_wrong_coefficient_is_caught(cli, tmp_path):
    """The last bit but one of an i1 constant's high half is flipped, in the ELF and op.json."""
    sfploadi, high_half_modes, flip = 0x71, (0, 8), 1 << 1

    def as_code(word):
        return struct.pack("<I", (word << 2 | word >> 30) & 0xFFFFFFFF)

    package = shutil.copytree(PACKAGES / "i1", tmp_path / "i1")
    cli("ulp", package)
    description = json.loads((package / "op.json").read_text())
    kernel = description["formats"]["bf16"]
    word = next(word for word in kernel["init"]
                if word >> 24 == sfploadi and word >> 16 & 15 in high_half_modes)
    kernel["init"][kernel["init"].index(word)] ^= flip
    (package / "op.json").write_text(json.dumps(description))
    elf = package / "trisc1.elf"
    elf.write_bytes(elf.read_bytes().replace(as_code(word), as_code(word ^ flip)))

    assert "FAILED" in cli("ulp", package, status=1).stdout
    assert "FAILED" in cli("ulp", package, "--rig", status=1).stdout


def test_a_fault_in_a_fast_path_is_caught(cli, tmp_path):
    """The device runs a sound sin, but the words that op.json gives for small tiles do nothing."""
    package = shutil.copytree(PACKAGES / "sin", tmp_path / "sin")
    description = json.loads((package / "op.json").read_text())
    description["formats"]["bf16"]["tile"] = []
    (package / "op.json").write_text(json.dumps(description))
    assert "past the bound" in cli("ulp", package, status=1).stdout
