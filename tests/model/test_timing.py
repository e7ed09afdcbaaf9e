"""The RISCs' clocks, as a program reads them, and the trace."""

import fcntl
import json
import os
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest

import cradle
from conftest import CHIP, KERNELS
from hardware import constants

HW = constants("CLOCK_MHZ DCACHE_SIZE TIME_MISPREDICT L1_STORES_MERGE_CYCLES")


@pytest.fixture(scope="module")
def timed(cli):
    """timed(delay) is what tests/kernels/clock measures, by name."""

    def run(delay, *options):
        done = cli("load", "--arg", delay, *options, KERNELS / "clock")
        return {line.split()[-2]: int(line.split()[-1]) for line in done.stdout.splitlines()}

    return run


def test_instructions_cost_what_the_specification_says(timed):
    cycles = timed(0)
    each = {name: (total - cycles["nothing"]) / 32 for name, total in cycles.items()}
    expected = {"add": 1, "multiply": 2, "divide": 33, "mispredicted": 1 + HW.TIME_MISPREDICT,
                "local_load": 2 + 1, "l1_load": (2 if HW.DCACHE_SIZE else 8) + 1,
                "register_load": 7 + 1, "l1_store": 5,
                "adjacent_store": 1 if HW.L1_STORES_MERGE_CYCLES else 5}
    assert {name: each[name] for name in expected} == expected
    assert cycles["uncached"] == pytest.approx(1024 / 4 * 5, abs=20)


def test_a_wait_lasts_until_its_event_however_long_the_risc_polled(timed):
    runs = [timed(delay) for delay in (100, 101, 102, 103, 5000, 1000000)]
    waits = [[run[f"wait{n}"] for n in range(1, 6)] for run in runs]
    assert waits == [waits[0]] * len(runs)
    assert all(5 < cycles < 200 for cycles in waits[0])


def test_cycles_depend_neither_on_the_boot_nor_on_earlier_launches():
    x = np.linspace(-3, 3, 200 * 1024, dtype=np.float32)

    def cycles(device):
        device.run("floor", x, cores=5)
        return device.stats.cycles

    with cradle.Device() as first, cradle.Device() as second:
        second.run("identity", x, dtype="fp32")
        assert cycles(first) == cycles(first) == cycles(second)


def test_the_trace_shows_every_risc_and_unit_and_agrees_with_the_counters(cli, tmp_path):
    trace, stats = tmp_path / "a trace, really.json", tmp_path / "stats.json"
    np.save(tmp_path / "x.npy", np.ones(64 * 1024, np.float32))
    cli("run", "floor", tmp_path / "x.npy", "-o", tmp_path / "y.npy", "--cores", 2, "--trace",
        trace, "--stats", stats)
    events = json.loads(trace.read_text())["traceEvents"]
    names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    tracks = defaultdict(list)
    for event in (e for e in events if e["ph"] == "X"):
        start, length = (round(event[key] * HW.CLOCK_MHZ) for key in ("ts", "dur"))
        tracks[event["pid"], names[event["tid"]]].append((start, start + length))

    used = {"BRISC", "NCRISC", "TRISC0", "TRISC1", "TRISC2", "SFPU", "NoC 0", "NoC 1"}
    assert set(tracks) >= {(process, name) for process in (1, 2) for name in used}
    for spans in map(sorted, tracks.values()):
        assert all(end <= start for (_, end), (start, _) in zip(spans, spans[1:]))
    measured = json.loads(stats.read_text())
    busy = sum(end - start for start, end in tracks[1, "SFPU"])
    assert 0.9 * 32 * 32 * measured["slots_per_row"] < busy < measured["cycles"]


def test_a_trace_that_cannot_be_written_is_an_error(tmp_path):
    with pytest.raises(ValueError, match="cannot write"):
        cradle.Device(trace=tmp_path / "missing/trace")
    with open(os.memfd_create("full", os.MFD_ALLOW_SEALING), "w") as full:
        fcntl.fcntl(full, fcntl.F_ADD_SEALS, fcntl.F_SEAL_GROW)
        with cradle.Device(trace=f"/proc/self/fd/{full.fileno()}") as device:
            with pytest.raises(cradle.DeviceError, match="cannot write the trace"):
                device.run("identity", [1.0])


def test_the_model_keeps_close_to_silicon(root, build):
    table = subprocess.run([sys.executable, "-B", root / "tools/calibration/residuals.py", build],
                           check=True, capture_output=True, text=True).stdout
    rows = [line.split(" | ") for line in table.splitlines()[2:]]
    published = root / "tools/calibration" / CHIP / "silicon.csv"
    assert len(rows) == len(published.read_text().splitlines()) - 1
    for what, silicon, modelled, *_ in rows:
        residual = int(modelled) / int(silicon) - 1
        assert residual >= -0.15, what
        assert abs(residual) <= 0.1 or not ("SFPU loop" in what or "DRAM" in what), what
