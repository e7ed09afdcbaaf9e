"""Slots and modelled cycles are deterministic, so every kernel is held to its last figures.

Run as a script, by `make baseline`, this file records them. Slots are held exactly. Cycles also
depend on the code that GCC makes for the RISCs, so they get some room, and more under another GCC.
"""

import csv
import json
import statistics
import subprocess

import pytest
from conftest import BUILD, CHIP, ROOT
from hardware import once
from report.ops import DTYPES, find_ops

pytestmark = pytest.mark.xdist_group("speed")

BASELINE = ROOT / "tests/ops" / CHIP / "baseline.csv"
OPS = {op.name: op for op in find_ops(BUILD)}
BASELINE_GCC = "12"
CYCLE_TOLERANCE = 1.02
ONE_KERNEL_UNDER_ANOTHER_GCC = 1.10  # GCC 14 moves pooling's cycles by up to 5% either way


def bench(*arguments):
    command = [BUILD / "bin/cradle", "bench", "--json", *arguments]
    return json.loads(subprocess.check_output(command))


def built_by_baseline_gcc():
    version = subprocess.check_output(["riscv64-unknown-elf-gcc", "-dumpversion"], text=True)
    return version.split(".")[0] == BASELINE_GCC


def gcc_room():
    """The factor on a bound for one kernel's cycles: 1 under the baseline's GCC."""
    return 1 if built_by_baseline_gcc() else ONE_KERNEL_UNDER_ANOTHER_GCC


def measure():
    rows = [row for dtype in DTYPES for row in bench("--dtype", dtype, *OPS)] + bench("max_pool2d")
    return {(row.get("name", row["op"]), row["dtype"], str(row["cores"])): row for row in rows}


@pytest.fixture(scope="module")
def rows():
    return measure()


@pytest.fixture(scope="module")
def elementwise(rows):
    return {key[:2]: row for key, row in rows.items() if row["op"] in OPS.keys() - {"identity"}}


def test_no_kernel_is_slower_than_its_baseline(rows):
    _, *lines = csv.reader(BASELINE.read_text().splitlines())
    recorded = {tuple(line[:3]): (float(line[3]), int(line[4])) for line in lines}
    assert recorded.keys() == rows.keys(), "make baseline"
    assert [key for key, row in rows.items()
            if row.get("slots_per_row", 0) > recorded[key][0]] == []

    ratios = {key: row["cycles"] / recorded[key][1] for key, row in rows.items()}
    most = max(CYCLE_TOLERANCE, gcc_room())
    assert {key: ratio for key, ratio in ratios.items() if ratio > most} == {}
    for elementwise in True, False:
        assert statistics.geometric_mean(
            ratio for key, ratio in ratios.items() if (key[0] in OPS) == elementwise
        ) <= CYCLE_TOLERANCE


def test_the_model_counts_the_slots_that_the_assembler_states(elementwise):
    assert {key: row["slots_per_row"] for key, row in elementwise.items()} == {
        (name, dtype): OPS[name].kernel(dtype)["slots"] for name, dtype in elementwise}


# These miss the target, as docs/performance.md says. The baseline holds them to what they take.
OVER_TARGET = {("softplus", "fp16"), *((name, "fp32") for name in (
    "acosh", "cosh", "expm1", "i0_bw", "mul", "pow", "silu_bw", "swiglu"))}


def has_target(name, dtype):
    """TRISC1 waits for a tile's choice of path, and a third operand waits for room in Dst."""
    return "slow_slots" not in OPS[name].kernel(dtype) and OPS[name].package["arity"] <= 2


def over_target(elementwise):
    room = 1 if built_by_baseline_gcc() else CYCLE_TOLERANCE
    return {key for key, row in elementwise.items() if has_target(*key)
            and row["cycles_per_tile"] > (32 * row["slots_per_row"] + 64) * room}


@once
def test_the_sfpu_is_what_binds(rows, elementwise):
    room = 1 if built_by_baseline_gcc() else CYCLE_TOLERANCE
    assert rows["identity", "bf16", "1"]["cycles_per_tile"] <= 64 * room
    assert over_target(elementwise) - OVER_TARGET == set()


@once
@pytest.mark.xfail(reason="nine kernels are over 32 x slots + 64")
def test_the_sfpu_binds_those_kernels_too(elementwise):
    assert over_target(elementwise) == set()


def test_from_dram_the_traffic_is_what_binds():
    copy, i1, i0_bw = (row["cycles"] for row in bench(
        "--memory", "dram", "--cores", "64", "--dtype", "bf16", "identity", "i1", "i0_bw"))
    assert i1 <= 1.1 * copy
    assert i0_bw <= 1.1 * copy * 3 / 2  # it moves three tensors, and a copy two


@once
@pytest.mark.parametrize("op, targets", [
    ("softmax", [390_000, 52_000, 14_000, 35_000]), ("layer_norm", [52_000, 12_000]),
    ("rms_norm", [198_000, 10_000]), ("sum", [38_000, 38_000, 14_000]), ("argmax", [20_000]),
    ("transpose", [100_000])])
def test_the_layers_meet_their_targets(op, targets):
    """Those are DRAM's traffic plus a tenth, or the SFPU's slots, for each of bench's shapes."""
    cycles = [row["cycles"] for row in bench(op, "--memory", "dram", "--cores", "64")]
    assert [taken for taken, target in zip(cycles, targets, strict=True)
            if taken > target * gcc_room()] == []


@pytest.mark.parametrize("dtype, least", [("bf16", 2.0), ("fp32", 1.35)])
def test_the_lead_over_the_vendor(elementwise, dtype, least):
    ratios = {name: row["vendor_ratio"] for (name, its_dtype), row in elementwise.items()
              if its_dtype == dtype and row["vendor_ratio"]}
    assert statistics.geometric_mean(ratios.values()) >= least

    # A vendor kernel that is twice as far off as our bound allows is no rival.
    kernels = {name: OPS[name].kernel(dtype) for name in ratios}
    assert [name for name, kernel in kernels.items()
            if kernel.get("vendor_ulp", 0) <= 2 * kernel["max_ulp"] and ratios[name] < 1] == []


if __name__ == "__main__":
    assert built_by_baseline_gcc(), f"the baseline is recorded with GCC {BASELINE_GCC}"
    with BASELINE.open("w") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(["kernel", "dtype", "cores", "slots", "cycles"])
        out.writerows([*key, row.get("slots_per_row", 0), row["cycles"]]
                      for key, row in measure().items())
