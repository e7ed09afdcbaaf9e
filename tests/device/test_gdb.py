"""Source-level debugging of one RISC, with gdb-multiarch."""

import subprocess
import time

import pytest
from conftest import KERNELS
from hardware import once


@pytest.fixture
def debug(build, tmp_path):
    """Runs a test program under gdb; returns gdb's output and the finished program."""
    socket = tmp_path / "gdb.sock"

    def run(risc, commands, argument=0, name="debugged", symbols=None):
        program = KERNELS / name
        command = [build / "bin/cradle", "load", "--core", "3", "--arg", str(argument), "--limit",
                   str(2**62), "--gdb", socket, "--gdb-risc", risc, program]
        with subprocess.Popen(command, text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT) as cradle:
            try:
                while not socket.exists() and cradle.poll() is None:
                    time.sleep(0.01)
                elf = program / f"{symbols or risc}.elf"
                script = [f"target remote {socket}", *commands]
                gdb = subprocess.run(["gdb-multiarch", "-nx", "-batch", elf,
                                      *(f"-ex={command}" for command in script)], timeout=120,
                                     text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                output, _ = cradle.communicate(timeout=120)
            finally:
                cradle.kill()
        assert not socket.exists()
        return gdb.stdout, output, cradle.returncode

    return run


def test_break_step_look_and_change(debug):
    seen, printed, status = debug("trisc2", [
        "break accumulate", "continue", "continue", "backtrace", "print total", "next",
        "print total", "set var total = 1000", "delete", "continue"])
    assert "accumulate (term=term@entry=32)" in seen and "in kernel_main ()" in seen
    assert "$1 = 31" in seen and "$2 = 63" in seen and "exited normally" in seen
    assert "TRISC2] total 1033" in printed and "TRISC1] total 66" in printed
    assert status == 0


def test_a_fault_stops_in_gdb_at_its_line(debug):
    seen, printed, status = debug("trisc1", ["continue", "backtrace", "detach"], 0x5002)
    assert "unaligned 4-byte load" in seen and "SIGSEGV" in seen and "debugged/compute.c:20" in seen
    assert status == 1 and "unaligned" in printed


@pytest.mark.parametrize("risc, mistake, cause, frame", [
    ("ncrisc", 7, "past the end of its tensor", "noc_async_read_pages"),
    ("trisc1", 20, "assertion failed", "misuse/compute.c:6"),
    ("brisc", 41, "both wait for and empty it", "misuse/writer.c:"),
])
@once
def test_the_firmwares_own_checks_stop_in_gdb(debug, risc, mistake, cause, frame):
    seen, _, status = debug(risc, ["continue", "backtrace", "continue"], mistake, "misuse")
    shown, after = seen.split("SIGSEGV")
    assert cause in shown and frame in after and "exited with code 01" in after and status == 1


@once
def test_a_fault_waits_for_gdb_though_the_risc_has_no_kernel(debug):
    seen, _, status = debug("brisc", ["continue"], 0x5002, symbols="trisc1")
    assert "TRISC" in seen and "unaligned 4-byte load" in seen and "SIGSEGV" in seen and status == 1


@once
def test_a_deadlock_stops_in_gdb_where_the_risc_waits(debug, fault_number):
    seen, _, status = debug("ncrisc", ["continue", "backtrace"], fault_number("POLL_L1"), "faults")
    assert "deadlock" in seen and "poll_l1 (" in seen and status == 1


@once
def test_an_interrupt_stops_an_endless_loop_and_a_register_can_end_it(debug, fault_number):
    seen, printed, _ = debug("ncrisc", [
        "tbreak count_forever", "continue",
        "python threading = __import__('threading'); os = __import__('os')",
        "python threading.Timer(0.2, os.kill, (os.getpid(), 2)).start()", "continue",
        "set var $pc = 0x200000", "detach"], fault_number("COUNT_FOREVER"), "faults")
    assert "SIGINT" in seen and "jump to 0x200000" in printed


@once
def test_a_watchpoint_finds_the_store(debug):
    seen, _, _ = debug("trisc0", ["tbreak kernel_main", "continue", "set can-use-hw-watchpoints 0",
                                  "watch total", "continue"])
    assert "Old value = 0\nNew value = 11" in seen


@once
def test_the_program_goes_on_when_gdb_leaves(debug):
    _, printed, status = debug("trisc0", ["break accumulate", "continue"])
    assert status == 0 and "TRISC0] total 36" in printed


@once
def test_bad_options_are_refused(cli, tmp_path):
    run = ("run", "identity", "--values", "1", "--gdb")
    assert "trisc3" in cli(*run, tmp_path / "s", "--gdb-risc", "trisc3", status=2).stderr
    (tmp_path / "taken").write_text("mine")
    assert "cannot listen" in cli(*run, tmp_path / "taken", status=2).stderr
    assert (tmp_path / "taken").read_text() == "mine"


def test_a_core_that_the_launch_does_not_use_is_refused(cli, tmp_path):
    options = ["--gdb", tmp_path / "gdb.sock", "--gdb-core", 5]
    assert "stop core 5" in cli("run", "floor", "--values", "1", *options, status=2).stderr
