"""The coprocessor's checks, each tripped by one mistake of tests/kernels/hazards."""

import re

import pytest
from conftest import KERNELS
from hardware import constants

HW = constants("L1_SIZE", THROTTLE="CFG_WORD(CFG_UNPACKER_THROTTLE_MODE)",
               ADDRESS="CFG_WORD(CFG_CONTEXT_BASE_ADDRESS)")
THREADS = {"TRISC0": "unpack_thread", "TRISC1": "math_thread", "TRISC2": "pack_thread"}


@pytest.fixture
def program():
    return KERNELS / "hazards"


def test_the_program_is_right_without_a_mistake(cli, program):
    assert cli("load", "--arg", 0, program).stderr == ""


@pytest.mark.parametrize("mistake, risc, cause", [
    (1, "TRISC0", f"UNPACR .*reads 2048 bytes at {HW.L1_SIZE - 16:#x}, past the end of L1"),
    (2, "TRISC0", f"RMWCIB0 .*configuration word {HW.THROTTLE} while unpacker 0 is still using it"),
    (3, "TRISC0", "a store changes GPR 10 while an instruction that needs the old value"),
    (4, "TRISC0", "ADDDMAREG.*uses GPR 10 before a write to it has landed"),
    (5, "TRISC0", "a store changes MOP word 3 while an earlier MOP has yet to expand"),
    (6, "TRISC0", "SHIFTXA.*: not modelled"),
    (7, "TRISC0", f"UNPACR .*word {HW.ADDRESS} too soon after (REG2FLOP|WRCFG) wrote it"),
    (8, "TRISC0", "a load from TTSync may pass the words just pushed"),
    (10, "TRISC1", "SFPLOAD .*Dst row 128 within 3 words of the FPU's write"),
    (11, "TRISC1", "SFPMAD .*reads SFPU register 1, which nothing has set"),
    (12, "TRISC1", "SFPSWAP .*one cycle before it is ready"),
    (14, "TRISC1", "SFPLOAD .*uses configuration word 6 too soon after WRCFG wrote it"),
    (15, "TRISC1", "SFPSTORE .*writes Dst row 252 before the read by the packers is over"),
    (20, "TRISC2", f"PACR .*writes (512|128) bytes at {HW.L1_SIZE - 32:#x}, past the end of L1"),
    (21, "TRISC2", "RMWCIB. .*configuration word \\d+ while the packers are still using it"),
])
def test_a_mistake_is_named(cli, program, mistake, risc, cause):
    message = cli("load", "--core", 9, "--arg", mistake, program, status=1).stderr
    assert re.search(rf"core 9 {risc} in {THREADS[risc]} \(pc 0x\w+\): .*{cause}", message), message


def test_disasm_shows_the_word_that_a_fault_names(cli, program):
    message = cli("load", "--arg", 11, program, status=1).stderr
    pc, instruction = re.search(r"\(pc 0x(\w+)\): (.*?):", message).groups()
    listing = cli("disasm", program / "trisc1.elf", "--function", "math_thread").stdout
    assert listing.startswith("TRISC1 math_thread:\n")
    assert re.search(rf"^ +{pc}  84001020  {instruction}$", listing, re.M)


def test_disasm_takes_an_op_or_a_directory(cli, program):
    assert "TRISC1 floor_rows_bf16" in cli("disasm", "floor").stdout
    listing = cli("disasm", program).stdout
    assert all(f"{risc} {function}:" in listing for risc, function in THREADS.items())


@pytest.mark.parametrize("arguments, complaint", [
    ([], "name an op"),
    (["no_such_op"], "no_such_op"),
    (["./missing.elf"], "missing.elf"),
    ([__file__], "ELF"),
    (["floor", "--function", "nothing"], "no function"),
])
def test_disasm_refuses(cli, arguments, complaint):
    assert complaint in cli("disasm", *arguments, status=2).stderr
