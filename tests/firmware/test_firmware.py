"""The firmware and the device API, through the programs in tests/kernels."""

import subprocess

import pytest
from conftest import KERNELS, PACKAGES
from hardware import constants

HW = constants("DRAM_BANKS", STACK="LOCAL_RAM_SIZE(RISC_TRISC0) / 2")

RISCS = ["BRISC", "TRISC0", "TRISC1", "TRISC2", "NCRISC"]


@pytest.fixture(params=["qemu", "ttsim"])
def load(request, cli):
    """load("hello", 3) runs that program with the argument 3, on each device in turn."""
    device = "qemu" if request.param == "qemu" else request.getfixturevalue("ttsim_name")

    def run(program, *arguments, core=0, status=0):
        options = [word for argument in arguments for word in ("--arg", argument)]
        return cli("load", "--device", device, "--core", core, *options,
                   KERNELS / program, status=status)

    return run


def printed_by(risc, done):
    return [line.split("] ", 1)[1] for line in done.stdout.splitlines() if f" {risc}] " in line]


def test_every_risc_has_its_variables_and_prints_more_than_its_ring_holds(load):
    done = load("hello", 100, core=37)
    lines = [f"line {n} of a text that is longer than the ring" for n in range(100)]
    for index, risc in enumerate(RISCS):
        greeting = f"risc {index}: {40 + index} 0 0 ERANGE {1.5 * index:.3f}"
        assert printed_by(risc, done) == [greeting, *lines]


def test_both_nocs_reach_every_bank_with_more_than_a_packet(load):
    done, trips = load("noc", core=63), HW.DRAM_BANKS + 1
    assert printed_by("BRISC", done) == printed_by("NCRISC", done) == [f"{trips} round trips"]


def test_buffer_counts_wrap(load):
    assert printed_by("BRISC", load("wrap")) == ["65600 pages in order"]


def test_the_program_with_the_mistakes_is_right_without_them(load):
    assert load("misuse", 0).stderr == ""
    for transfer in range(8, 12):
        load("misuse", transfer, 0)


@pytest.mark.parametrize("mistake, risc, cause", [
    (1, "NCRISC", "misuse/reader.c:33: assertion failed: mistake != 1"),
    (2, "NCRISC", "abort was called"),
    (3, "NCRISC", "circular buffer 0: cb_push_back of more pages than were reserved"),
    (4, "NCRISC", "circular buffer 0: the pages asked for would run past its end"),
    (5, "NCRISC", "circular buffer 0: one RISC both fills it and empties it"),
    (6, "NCRISC", "circular buffer 32: the launch has no such buffer"),
    (7, "NCRISC", "page 3: it lies past the end of its tensor"),
    *[(transfer, "NCRISC", "buffer 2: a NoC transfer runs past the pages that were reserved")
      for transfer in range(8, 12)],
    (43, "BRISC", "circular buffer 1: a NoC transfer runs past the pages that were waited for"),
    (20, "TRISC1", "misuse/compute.c:6: assertion failed: mistake != 20"),
    (21, "TRISC0", "circular buffer 0: a page is read that was not waited for"),
    (22, "TRISC", "Dst tile 4: there are only dst_tiles()"),
    (23, "TRISC2", "Dst tile 1: it holds nothing"),
    (24, "TRISC2", "circular buffer 1: a page is written that was not reserved"),
    (25, "TRISC0", "circular buffer 0: cb_pop_front of more pages than were waited for"),
    (40, "BRISC", "circular buffer 0: BRISC and TRISC0 both wait for and empty it"),
    (41, "BRISC", "circular buffer 0: BRISC and TRISC0 both wait for and empty it"),
    (42, "BRISC", "circular buffer 1: BRISC and TRISC2 both fill it"),
])
def test_a_mistake_is_named(load, mistake, risc, cause):
    message = load("misuse", mistake, 32, core=5, status=1).stderr
    assert "core 5" in message and risc in message and cause in message


@pytest.mark.parametrize("mistake, file, calls", [
    (3, "reader.c", ["return cb_push_back(0, 1)"]),
    (5, "reader.c", ["return cb_wait_front(0, 1)"]),
    (7, "reader.c", ["noc_async_read_pages(&tensor"]),
    (9, "reader.c", ["noc_async_read_pages(&pages", "return overrun("]),
    (21, "compute.c", ["copy_tile("]),
    (24, "compute.c", ["pack_tile(0, 1)"]),
])
def test_a_failure_names_the_lines_of_the_kernels_calls(load, lines_named, mistake, file, calls):
    named = lines_named(load("misuse", mistake, 16, status=1).stderr)
    assert len(named) == len(calls)
    for (path, line), call in zip(named, calls):
        assert path == f"tests/kernels/misuse/{file}" and call in line


@pytest.fixture
def make_program(tmp_path, root):
    """Builds source files outside the tree, by the rules that are installed."""

    def make(sources):
        for name, text in sources.items():
            (tmp_path / name).write_text(text)
        (tmp_path / "Makefile").write_text(
            f"CRADLE_INCLUDE := {root}\n"
            f"CRADLE_FIRMWARE := {PACKAGES.parent}/firmware\n"
            "include $(CRADLE_FIRMWARE)/program.make\n"
            f"KERNEL_FLAGS := -Werror -I{PACKAGES}\n"
            "$(eval $(call program_elfs,out,.))\n")
        return subprocess.run(["make", "-s", "out/elfs"], cwd=tmp_path, text=True,
                              capture_output=True)

    return make


def test_the_c_library_keeps_its_loads_behind_its_stores(make_program, cli, tmp_path):
    done = make_program({"reader.c": r"""
        #include <stdio.h>
        #include <string.h>
        #include "firmware/dataflow.h"
        void kernel_main(void) {
            char text[80], copy[80];
            for (int n = get_arg_val(0); n < 12; n++) {
                double x = 1234.5678e-7 * n * n * n * n;
                snprintf(text, sizeof text, "%*d|%#llx|%.3e|%g|%f",
                         n, -n, n * 0xABCDEF012ull, x, x, x);
                memmove(strcpy(copy, text) + n % 4, copy, strlen(text) + 1);
                memset(copy, '.', n % 4);
                puts(copy);
            }
        }"""})
    assert done.returncode == 0, done.stderr
    assert printed_by("NCRISC", cli("load", tmp_path / "out"))[1:] == [
        "." * (n % 4) + "%*d|%#x|%.3e|%g|%f" % (n, -n, n * 0xABCDEF012, *[1234.5678e-7 * n**4] * 3)
        for n in range(1, 12)]


def kernel_with(definitions, body):
    return f'#include "firmware/risc.h"\n{definitions}\nvoid kernel_main(void) {{ {body}; }}\n'


FRAME = ("__attribute__((noinline)) void {}(void) {{ volatile char a[%d]; a[0] = 0; {}; a[0]; }}\n"
         % (HW.STACK // 2 + 96))


@pytest.mark.parametrize("definitions, body, complaint", [
    (f"volatile char data[{HW.STACK * 3 // 2}];", "data[0] = 1", "local_ram"),
    ("const char table[40000] = {1};", "mmio_write(get_arg_val(0), (uint32_t)table)",
     "l1_kernel_region"),
    ("", "volatile char huge[9000]; huge[0] = 1; huge[0]", f"stack of {HW.STACK} bytes would"),
    (FRAME.format("inner", "") + FRAME.format("outer", "inner()"), "outer()",
     f"outer {HW.STACK // 200 + 1}"),
    (FRAME.format("inner", "") + "void (*volatile pointer)(void) = inner;" +
     FRAME.format("outer", "pointer()"), "outer()", f"inner {HW.STACK // 200 + 1}"),
])
def test_overflow_fails_the_link(make_program, tmp_path, definitions, body, complaint):
    done = make_program({"compute.c": kernel_with(definitions, body)})
    assert done.returncode != 0 and complaint in done.stderr
    assert not (tmp_path / "out/trisc0.elf").exists()


def test_a_deep_stack_fits_the_larger_ram_of_a_reader(make_program):
    frames = FRAME.format("inner", "") + FRAME.format("outer", "inner()")
    done = make_program({"reader.c": kernel_with(frames, "outer()")})
    assert done.returncode == 0, done.stderr


def test_the_headers_compile_as_cpp(make_program, cli, tmp_path):
    done = make_program({
        "reader.cpp": """
            #include "firmware/dataflow.h"
            void kernel_main() {
                cb_reserve_back(0, 1);
                for (auto *page = (uint32_t *)get_write_ptr(0), *p = page; p < page + 512; p++)
                    *p = 0x40204020;
                cb_push_back(0, 1);
            }""",
        "compute.cpp": """
            #include "llk/compute.h"
            #include "floor/floor.h"
            template <uint32_t in, uint32_t out> void one_tile() {
                init_sfpu(in, out);
                floor_tile_init();
                cb_wait_front(in, 1); cb_reserve_back(out, 1);
                tile_regs_acquire(); copy_tile(in, 0, 0); floor_tile(0); tile_regs_commit();
                tile_regs_wait(); pack_tile(0, out); tile_regs_release();
                cb_pop_front(in, 1); cb_push_back(out, 1);
            }
            void kernel_main() { one_tile<0, 1>(); }""",
        "writer.cpp": """
            #include <stdio.h>
            #include "firmware/dataflow.h"
            void kernel_main() {
                cb_wait_front(1, 1);
                printf("%x\\n", reinterpret_cast<uint16_t *>(get_read_ptr(1))[1023]);
            }""",
    })
    assert done.returncode == 0, done.stderr
    assert printed_by("BRISC", cli("load", tmp_path / "out")) == ["4000"]  # floor(2.5) in bf16
