"""libcradlesim: against QEMU through the ttsim device, and by its ABI as a driver uses it."""

import json
import os
import re
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from conftest import CHIP, KERNELS
from hardware import constants

import cradle

HW = constants("L1_SIZE DRAM_GROUP_SIZE WORKER_COUNT DRAM_GROUPS",
               TOP="WORKER_Y(0)", NAMED="WORKER_NODE_TRANSLATED(3)")
# One of the largest windows: its number, BAR, offset and bits; then, of its configuration, the
# bytes, the bits of a whole address, and the bit after the nodes that makes it a broadcast.
WINDOW = {"wormhole": (166, 0, 0xB000000, 24, 8, 36, 25),
          "blackhole": (203, 4, 1 << 32, 32, 12, 64, 26)}[CHIP]


@pytest.fixture
def library(build):
    return build / "lib/cradle/sim" / CHIP / "libcradlesim.so"


@pytest.fixture
def launches(tmp_path, monkeypatch):
    report = tmp_path / "report.jsonl"
    monkeypatch.setenv("CRADLE_SIM_REPORT", str(report))
    return lambda: [json.loads(line) for line in report.read_text().splitlines()]


@pytest.mark.parametrize("op, shape, options", [
    ("i1", (96, 1024), {}),
    ("sin", (2, 1024), {"dtype": "fp32", "memory": "l1"}),
    ("max_pool2d", (1, 20, 20, 64), {"kernel_size": 3, "dtype": "bfp8_b"}),
])
def test_bits_and_cycles_are_qemus(library, launches, op, shape, options):
    x = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    options = {"dtype": "bf16", **options}
    sizes = [options.pop("kernel_size")] if "kernel_size" in options else []
    with cradle.Device("qemu") as qemu, cradle.Device(f"ttsim:{library}") as ours:
        expected, result = (getattr(device, op)(x, *sizes, **options) for device in (qemu, ours))
        stats = qemu.stats
    assert result.tobytes() == expected.tobytes()
    assert launches()[-1] == {"cycles": stats.cycles, "cores": stats.cores, "hazards": [],
                              "bound_by": stats.bound_by, "bound_cycles": stats.bound_cycles}


def test_every_instruction_computes_as_in_qemu(cli, library):
    program = KERNELS / "rv32im"
    expected = cli("load", program).stdout
    assert len(expected.splitlines()) == 50
    assert cli("load", program, "--device", f"ttsim:{library}").stdout == expected


def test_a_hazard_is_reported_and_the_run_goes_on(cli, library, launches):
    cli("load", "--core", 9, "--arg", 12, KERNELS / "hazards", "--device",
        f"ttsim:{library}")
    (hazard,) = launches()[-1]["hazards"]
    assert (hazard["core"], hazard["risc"], hazard["count"]) == (9, "TRISC1", 1)
    assert "one cycle before it is ready" in hazard["text"]


def test_what_is_not_modelled_ends_the_run(cli, library, fault_number):
    message = cli("load", "--arg", fault_number("LOAD_FROM"), "--arg", 0xFFB13000,
                  KERNELS / "faults", "--device", f"ttsim:{library}", status=1).stderr
    assert re.search(r"core 0 NCRISC \(pc 0x\w+\): load from 0xffb13000, .* unmapped", message)


def test_the_timeline_is_whole(cli, library, tmp_path):
    trace = tmp_path / "trace.json"
    host(library, "start(1, TOP, COUNT_DOWN); clock(1000)", CRADLE_SIM_TRACE=str(trace))
    events = json.loads(trace.read_text())["traceEvents"]
    assert any(event["name"] == "run" for event in events)


# A host like tt-umd: it uses one of the largest windows, and gives a clock after each read.
DRIVER = f"""
WINDOW, BAR, OFFSET, BITS, CONFIG_BYTES, ADDRESS_BITS, BROADCAST = {WINDOW}
TOP, DRAM_SIZE = {HW.TOP}, {HW.DRAM_GROUP_SIZE}
""" + """
import ctypes as c, os, struct, sys
sim = c.CDLL(sys.argv[1])
sim.libttsim_init()
bar0, bar = (sim.libttsim_pci_config_rd32(0, 0x14 + 4 * n) << 32 for n in (0, BAR))
clock = sim.libttsim_clock

def put(address, data):
    sim.libttsim_pci_mem_wr_bytes(c.c_uint64(address), data, len(data))

def aim(x, y, address, fields):
    config = address >> BITS | (x | y << 6 | fields) << ADDRESS_BITS - BITS
    put(bar0 + 0x1FC00000 + CONFIG_BYTES * WINDOW, config.to_bytes(CONFIG_BYTES, "little"))
    return bar + OFFSET + address % 2**BITS

def write(x, y, address, *words, fields=0):
    put(aim(x, y, address, fields), struct.pack(f"<{len(words)}I", *words))

def read(x, y, address):
    word = c.c_uint32()
    sim.libttsim_pci_mem_rd_bytes(c.c_uint64(aim(x, y, address, 0)), c.byref(word), 4)
    clock(1)
    return word.value

def start(x, y, code):
    write(x, y, 0, *code)
    write(x, y, 0xFFB121B0, 0x47000)

# li a0, 1000; 1: addi a0, a0, -1; bnez a0, 1b; sw a0, 4(zero); j .
COUNT_DOWN = 0x3E800513, 0xFFF50513, 0xFE051EE3, 0x00A02223, 0x0000006F
# lui a0, 0xffb12; 1: lw a1, 0x1f0(a0); sw a1, 64(zero); j 1b
COPY_WALL_CLOCK = 0xFFB12537, 0x1F052583, 0x04B02023, 0xFF9FF06F
# 1: lw a0, 64(zero); beqz a0, 1b
POLL = 0x04002503, 0xFE050EE3
"""


def host(library, script, status=0, **environment):
    done = subprocess.run([sys.executable, "-c", DRIVER + textwrap.dedent(script), library],
                          capture_output=True, text=True, env={**os.environ, **environment})
    assert done.returncode == status, done.stderr
    return done.stderr


def test_cores_started_between_reads_are_one_launch(library, launches):
    host(library, """
        for cores in [1], [2, 3, 4]:
            for x in cores:
                start(x, TOP, COUNT_DOWN)
                read(x, TOP, 0)
            while any(read(x, TOP, 4) for x in cores):
                pass
        """)
    one, three = launches()
    assert (one["cores"], three["cores"]) == (1, 3) and 2000 < one["cycles"] == three["cycles"]


def test_firmware_that_never_rests_gives_the_host_its_turn(library, launches):
    host(library, "start(1, TOP, COPY_WALL_CLOCK); clock(1000); assert read(1, TOP, 64) > 0")
    assert len(launches()) == 1


def test_windows_reach_dram_cores_and_ethernet(library):
    ethernet = {"wormhole": "read(9, 0, 0x210) >> 24 == 6",
                "blackhole": "read(1, 1, 0) == read(31, 25, 0) == 0"}[CHIP]
    host(library, f"""
        write(0, 0, DRAM_SIZE - 4, 7)
        assert read(0, 11, DRAM_SIZE - 4) == 7 and read(0, 5, DRAM_SIZE - 4) == 0
        write(6, TOP + 1, 64, 9, fields=4 << 12 | TOP << 18 | 1 << BROADCAST)  # from (4, TOP)
        assert [read(x, TOP + 1, 64) for x in (3, 4, 6, 7)] == [0, 9, 9, 0]
        assert read({HW.NAMED % 64}, {HW.NAMED >> 6}, 64) == 9  # (4, TOP), translated
        assert {ethernet}
        """)


def test_the_descriptor_names_the_cores_and_the_dram_that_answer(library):
    text = library.with_name("soc_descriptor.yaml").read_text()
    workers, dram = ([tuple(map(int, node)) for node in re.findall(r"(\d+)-(\d+)", part)]
                     for part in (re.search(r"functional_workers: \[.*?]", text, re.S)[0],
                                  re.search(r"\ndram:.*?\n\n", text, re.S)[0]))
    assert (len(workers), len(dram)) == (HW.WORKER_COUNT, 3 * HW.DRAM_GROUPS)
    assert f"worker_l1_size: {HW.L1_SIZE}\n" in text
    numbers = [*range(len(workers)), *(len(workers) + n // 3 for n in range(len(dram)))]
    host(library, f"""
        for number, node in enumerate({workers + dram[::3]}):
            write(*node, 64, number)
        assert [read(*node, 64) for node in {workers + dram}] == {numbers}
        """)


@pytest.mark.parametrize("script, complaint", [
    (f"read(1, TOP, {HW.L1_SIZE})", "unmapped"),
    ("read(40, 10, 0)", "read of 4 bytes at 0x0 of node (40, 10) is not modelled"),
    ("write(0, 0, DRAM_SIZE, 1)", f"write of 4 bytes at {HW.DRAM_GROUP_SIZE:#x}"),
    ("put(bar0 + 0x1FFFFF, b'ab')", "physical address"),
    ("sim.libttsim_init()", "twice"),
    ("sim.libttsim_exit(); clock(1)", "after libttsim_exit"),
    ("start(1, TOP, [2**32 - 1]); clock(1000)", "core 0 BRISC (pc 0x0): illegal instruction"),
    ("os.fork() == 0 and clock(1); sys.exit(os.wait()[1] >> 8)", "forked"),
    ("start(2, TOP, POLL)\nwhile not read(2, TOP, 64): pass", "core 1 BRISC (pc 0x0): polls 0x40"),
])
def test_errors_end_the_process_with_their_cause(library, script, complaint):
    assert complaint in host(library, script, status=1)


def test_a_report_that_cannot_be_opened_is_an_error(library, tmp_path):
    assert "CRADLE_SIM_REPORT" in host(library, "", status=1, CRADLE_SIM_REPORT=str(tmp_path))
