"""`cradle load`, with ELFs that are not ours."""

import subprocess

import pytest

# Prints two lines by the launch protocol, one with an escape code, and says that it is done.
BARE = r"""
#include "firmware/launch.h"
void _start(void)
{
    static const char text[] = "from reset\n\033[2J";
    volatile struct launch_status *status = (void *)LAUNCH_BASE;
    for (unsigned i = 0; i < sizeof text - 1; i++)
        ((volatile char *)PRINT_RING(RISC_BRISC))[i] = text[i];
    status->printed[RISC_BRISC] = sizeof text - 1;
    status->state = LAUNCH_DONE;
    EXTRA;
    for (;;)
        ;
}
"""


@pytest.fixture
def link(root, tmp_path):
    def build(*flags, extra=""):
        subprocess.run(["riscv64-unknown-elf-gcc", "-march=rv32im", "-mabi=ilp32", "-O2",
                        "-ffreestanding", "-nostdlib", f"-I{root}", f"-DEXTRA={extra}",
                        "-Wl,-N,-Ttext=0,--no-warn-rwx-segments", *flags, "-x", "c", "-", "-o",
                        tmp_path / "bare.elf"], input=BARE, text=True, check=True)
        return tmp_path / "bare.elf"

    return build


@pytest.mark.parametrize("device", ["qemu", "ttsim"])
def test_firmware_starts_from_reset_and_its_prints_stay_text(cli, link, device, request):
    name = device if device == "qemu" else request.getfixturevalue("ttsim_name")
    assert cli("load", "--core", 37, "--device", name, link()).stdout == (
        "[core 37 BRISC] from reset\n[core 37 BRISC] \\x1b[2J\n")


@pytest.mark.parametrize("flags, extra, cause", [
    (["-march=rv32imc"], "", "not RV32IM"),
    (["-march=rv32imf", "-mabi=ilp32f"], "", "not RV32IM"),
    (["-march=rv64im", "-mabi=lp64"], "", "not RV32IM"),
    (["-march=rv32ima"], "__sync_fetch_and_add(&status->state, 0)", "lack the instruction"),
    (["-march=rv32im_zicsr"], '__asm__("csrr zero, cycle")', "lack the instruction"),
    (["-c"], "", "not a linked executable"),
    (["-Wl,-Ttext=0x80000000"], "", "does not fit"),
    ([], "static volatile char big[2 << 20]; big[0] = 1", "do not fit BRISC"),
])
def test_unfit_elfs_are_refused(cli, link, flags, extra, cause):
    assert cause in cli("load", link(*flags, extra=extra), status=2).stderr


def test_other_files_are_refused(cli, link, build, root, tmp_path):
    (tmp_path / "cut.elf").write_bytes(link().read_bytes()[:150])
    with open(tmp_path / "huge.elf", "wb") as file:
        file.truncate(1 << 32)
    for paths, cause in [([root / "Makefile"], "not an ELF"),
                         ([build / "bin/cradle"], "another machine"),
                         ([tmp_path / "cut.elf"], "cut short"),
                         ([tmp_path / "huge.elf"], "limit of 64 MiB"),
                         ([tmp_path], "no kernel ELFs"),
                         ([link(), link()], "a second ELF for BRISC")]:
        assert cause in cli("load", *paths, status=2).stderr


@pytest.mark.parametrize("field", [28, 32], ids=["e_phoff", "e_shoff"])
def test_a_table_that_is_not_aligned_is_refused(cli, build, tmp_path, field):
    elf = bytearray((build / "lib/cradle/ops/identity/brisc.elf").read_bytes())
    elf[field] |= 2
    (tmp_path / "odd.elf").write_bytes(elf + bytes(4))
    assert "not aligned to 4" in cli("load", tmp_path / "odd.elf", status=2).stderr
