"""What holds for every elementwise op. A new op is found here by itself."""

import itertools
import json
import shutil
import struct
import subprocess

import numpy as np
import pytest
from conftest import BUILD, PACKAGES
from report.ops import DTYPES, find_ops

OPS = find_ops(BUILD)
NAMES = [op.name for op in OPS]
each_op = pytest.mark.parametrize("op", OPS, ids=NAMES)
each_dtype = pytest.mark.parametrize("dtype", DTYPES)

# All of a 16-bit format; and each kind of first operand once, for ops of two.
SAMPLE = 5 * 65536


def measure(dtype, *options):
    """Every op, on one boot."""
    command = [BUILD / "bin/cradle", "ulp", *NAMES, "--dtype", dtype, "--sample", str(SAMPLE)]
    done = subprocess.run([*command, "--json", *options], capture_output=True, text=True)
    results = {result["op"]: result for result in map(json.loads, done.stdout.splitlines())}
    assert list(results) == NAMES, done.stderr
    return results


def digests(results):
    return {name: result["digest"] for name, result in results.items()}


@each_dtype
def test_every_op_meets_its_bound_on_the_device(dtype):
    results = measure(dtype, "--device", "qemu")
    assert {name: r["wrong"] for name, r in results.items() if not r["passed"]} == {}
    unary = [results[op.name] for op in OPS if op.package["arity"] == 1]
    if dtype == "fp32":
        # The recorded sweeps count for the device only if the bare vector unit gives its bits.
        assert digests(measure(dtype, "--no-device")) == digests(results)
    else:
        assert all(result["complete"] for result in unary)
    if dtype in ("bf16", "fp16"):
        assert [r["op"] for r in unary if r["monotonic"] and r["reversals"]] == []


def test_only_backward_ops_may_take_a_subnormal_for_zero():
    assert [op.name for op in OPS if not op.name.endswith("_bw")
            and not op.kernel("fp32").get("keeps_subnormals")] == []


def test_no_pair_of_bf16_values_is_past_its_bound(cli):
    """Every mantissa of the first operand meets every x, so this finds the largest error."""
    binary = [op.name for op in OPS if op.package["arity"] == 2]
    for line in cli("ulp", *binary, "--no-device", "--json").stdout.splitlines():
        result = json.loads(line)
        assert result["complete"] and result["searched"] > 2**21, result["op"]


@each_dtype
def test_every_op_gives_the_same_bits_on_ttsim(dtype, ttsim_name):
    on_ttsim = measure(dtype, "--device", ttsim_name)
    assert digests(on_ttsim) == digests(measure(dtype, "--device", "qemu"))


@each_op
def test_the_recorded_sweep_is_current_and_the_device_repeats_it(op, qemu):
    record = op.record()
    assert record, f"the fp32 sweep is missing or stale: make sweeps OPS={op.name}"
    assert record["passed"] and record["max_ulp"] <= record["bound"]
    assert record.get("derived_ulp", 0) <= record["bound"]
    if op.package["arity"] == 1 or op.name.endswith("_bw"):
        assert record["inputs" if op.package["arity"] == 1 else "searched"] >= 2**32

    for case in record["worst"]:
        inputs = [np.float32([value]) for value in case["inputs"]]
        assert qemu.run(op.name, *inputs, dtype="fp32")[0] == np.float32(case["result"])


def test_no_op_spoils_the_next(qemu):
    """Each op runs straight after each other, in formats that vary."""
    random = np.random.default_rng(1)
    operands = random.normal(0, 2, (2, 1024)).astype(np.float32)
    seen = {}
    for pair in itertools.combinations_with_replacement(OPS, 2):
        for op in pair:
            dtype = DTYPES[random.integers(len(DTYPES))]
            bits = qemu.run(op.name, *operands[:op.package["arity"]], dtype=dtype).tobytes()
            assert seen.setdefault((op.name, dtype), bits) == bits, (pair[0].name, op.name, dtype)


def test_shards_add_up_to_the_whole(cli):
    def inputs(*options):
        command = ["ulp", "floor", "--dtype", "fp32", "--range", "1,1.5", "--json", *options]
        result = json.loads(cli(*command).stdout)
        assert not result["complete"]
        return result["inputs"]

    assert inputs("--shard", "1/2") + inputs("--shard", "2/2") == inputs() > 2**23


@pytest.mark.parametrize("arguments", [
    [], ["no_such_op"], ["max_pool2d"], ["i0", "--dtype", "fp8"], ["i0", "--shard", "3/2"],
    ["i0", "--range", "2"], ["i0", "--decimals", "1"], ["round", "--rig", "--decimals", "1"],
])
def test_bad_usage_is_refused(cli, arguments):
    assert cli("ulp", *arguments, status=2).stderr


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
