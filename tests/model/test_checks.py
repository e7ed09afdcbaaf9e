"""The chip's checks, each tripped by a mistake in tests/kernels/faults."""

import re

import pytest
from conftest import KERNELS
from hardware import constants

HW = constants("L1_SIZE CORE_COUNT NOC_DRAM_READ_ALIGNMENT RISC_HAS_CSRS",
               EMPTY_NODE="NOC_NODE(NODE_IS_WORKER(NOC_NODE(8, 3)) ? 0 : 8, 3)")
GATE, FRAME, MONITOR = 0xFFFFE000, 0xFFFFF800, 0x80000000
EBREAK, READ_CYCLE_CSR, FLOAT_ADD = 0x00100073, 0xC00022F3, 0x00000053
LOAD_OWN_CODE = 0x0002A283  # lw t0, 0(t0)


@pytest.fixture
def commit(cli, fault_number):
    """commit("LOOP") runs the program with that mistake, and returns the message."""

    def run(fault, argument=0, *options, status=1):
        return cli("load", "--core", 5, "--arg", fault_number(fault), "--arg", argument, *options,
                   KERNELS / "faults", status=status).stderr

    return run


def test_the_program_is_right_without_a_mistake(commit):
    assert commit("NO_FAULT", status=0) == ""
    assert commit("RECURSION", 10, status=0) == ""
    assert commit("RUN_WORD", LOAD_OWN_CODE, status=0) == ""


@pytest.mark.parametrize("fault, argument, place, cause", [
    ("READ_BEFORE_BARRIER", 0, "NCRISC in use_data", "NoC data used before its barrier"),
    ("OVERWRITE_BEFORE_BARRIER", 0, "NCRISC in overwrite_data", "overwritten before its barrier"),
    ("FORWARD_BEFORE_BARRIER", 0, "NCRISC in noc_async_write", "used before its barrier"),
    ("UNPACK_BEFORE_BARRIER", 0, "TRISC0 in", "before its barrier: NCRISC's read fills"),
    ("BUSY_INITIATOR", 0, "NCRISC in send_in_haste", "while its NIU_COMMAND is busy"),
    ("UNALIGNED_LOAD", 0, "NCRISC in load_from", "unaligned 4-byte load"),
    ("UNALIGNED_TRANSFER", 0, "NCRISC in noc_async_read", f"modulo {HW.NOC_DRAM_READ_ALIGNMENT}"),
    ("LOAD_FROM", HW.L1_SIZE, "NCRISC in load_from", "past the end of L1"),
    ("LOAD_FROM", 0xFFEF0000, "NCRISC in load_from", "unmapped"),
    ("STORE_TO", 0xFFB40018, "NCRISC in store_to", "unmapped"),
    ("READ_TO", HW.L1_SIZE - 64, "NCRISC in noc_async_read", "outside L1"),
    ("READ_FROM_NODE", HW.EMPTY_NODE, "NCRISC in noc_async_read", "neither a core nor DRAM at ("),
    ("READ_FROM_CORE", 130, "NCRISC in noc_async_read", f"130: there are {HW.CORE_COUNT} cores"),
    ("READ_FROM_CORE", 1024, "NCRISC in noc_async_read", "index is far too large"),
    ("BYTE_OF_REGISTER", 0, "NCRISC in kernel_main", "1-byte store to the 32-bit register"),
    ("PAST_LOCAL_RAM", 0, "TRISC1 in fill_local_ram", "past the end of local RAM"),
    ("RECURSION", 1000, "TRISC1 in recurse", "stack overflow"),
    ("JUMP_TO", 0x200000, "NCRISC in jump_to", "jump to 0x200000, which is outside L1"),
    ("JUMP_TO", 0x5002, "NCRISC in jump_to", "unaligned"),
    # What QEMU has and the chip has not is out of reach.
    ("STORE_TO", FRAME, "NCRISC in store_to", "unmapped"),
    ("STORE_TO", MONITOR, "NCRISC in store_to", "unmapped"),
    ("JUMP_TO", GATE, "NCRISC in jump_to", "outside L1"),
    ("JUMP_TO", GATE + 0xF8, "NCRISC in jump_to", "outside L1"),  # a `jr t0`, to itself
    ("JUMP_TO", GATE + 0x100, "NCRISC in jump_to", "outside L1"),
    ("JUMP_TO", MONITOR, "NCRISC in jump_to", "outside L1"),
    ("RUN_WORD", EBREAK, "NCRISC in", "ebreak"),
    ("RUN_WORD", READ_CYCLE_CSR, "NCRISC in",
     "CSR 0xc00 is not modelled" if HW.RISC_HAS_CSRS else "illegal instruction 0xc00022f3"),
    ("RUN_WORD", FLOAT_ADD, "NCRISC in", "illegal instruction"),
])
def test_a_fault_names_core_risc_function_and_cause(commit, fault, argument, place, cause):
    message = commit(fault, argument)
    assert f"core 5 {place}" in message and cause in message


@pytest.mark.parametrize("fault, argument, calls", [
    ("READ_FROM_CORE", 130, ["noc_async_read(dram", "misuse_noc(fault"]),
    ("READ_BEFORE_BARRIER", 0, ["AT(page + 64)", "use_data(page)", "misuse_noc(fault"]),
    ("PRINT_FROM", 0x200000, ["printf("]),
    ("UNPACK_BEFORE_BARRIER", 0, ["copy_tile("]),
    ("NEVER_PUSH", 0, ["cb_wait_front(0, 1)"]),
    ("NEVER_POST", 0, ["init_sfpu(", "semaphore_get(", "wait_in_vain()"]),
])
def test_a_fault_names_the_lines_of_the_kernels_own_calls(commit, lines_named, fault, argument,
                                                          calls):
    named = lines_named(commit(fault, argument))
    assert all(path.startswith("tests/kernels/faults/") for path, _ in named)
    lines = iter(line for _, line in named)
    assert all(any(call in line for line in lines) for call in calls), named


@pytest.mark.parametrize("fault, place, wait", [
    ("NEVER_PUSH", "TRISC0 in", "waits for pages in circular buffer 0"),
    ("NEVER_POST", "TRISC2 in wait_in_vain", "semaphore 7"),
    ("POLL_L1", "NCRISC in poll_l1", "polls L1 at"),
    ("LOOP", "NCRISC in loop", "loops forever"),
])
def test_a_deadlock_is_found_without_the_limit(commit, fault, place, wait):
    headline, *waits = commit(fault, 0, "--limit", 2**62).splitlines()
    assert "deadlock" in headline
    assert any(f"core 5 {place}" in line and wait in line for line in waits)


def test_an_endless_loop_ends_at_the_limit(commit):
    message = commit("COUNT_FOREVER", 0, "--limit", 100000)
    assert "limit of 100000 cycles" in message
    assert re.search(r"NCRISC in count_forever \(pc 0x\w+\): is still running", message)
