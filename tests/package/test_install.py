"""The installed product, moved away from where it was installed, as a new user meets it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hardware import once

pytestmark = [once, pytest.mark.xdist_group("install")]

HELLO = """\
#include <assert.h>
#include <stdio.h>
#include "firmware/dataflow.h"
void kernel_main(void)
{
    printf("got %u\\n", (unsigned)get_arg_val(0));
    assert(get_arg_val(0) < 100);
}
"""


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done


@pytest.fixture(scope="module")
def prefix(root, build, tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    run("make", "-C", root, f"B={os.path.relpath(build, root)}", "install", f"DESTDIR={stage}",
        "PREFIX=/opt/cradle")
    return (stage / "opt/cradle").rename(stage / "moved here")


@pytest.fixture
def user(prefix, tmp_path, monkeypatch):
    for name in "CRADLE_PREFIX", "PYTHONPATH":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", f"{prefix}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("PKG_CONFIG_PATH", f"{prefix}/lib/pkgconfig")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def flags(*arguments):
    return shlex.split(run("pkg-config", *arguments).stdout)


def test_examples_build_and_run_in_a_copy(prefix, user):
    shutil.copytree(prefix / "share/cradle/examples", "my examples")
    for program in "masked_gelu", "multicast", "eltwise_binary", "matmul_single_core":
        files = (user / "my examples" / program).iterdir()
        assert sum(len(file.read_text().splitlines()) for file in files) < 150
    printed = run("make", "-C", "my examples", "check").stdout
    assert "reading 1 of 1 pages" in printed and "right under 100 seeds" in printed
    assert "65536 sums are right" in printed and "12288 sums of products are right" in printed
    assert "needs a device" in run("cradle", "ulp", "--rig", "my examples/build/root_floor",
                                   status=2).stderr


def test_the_example_ops_are_short_and_are_checked_and_timed(prefix, user):
    shutil.copytree(prefix / "share/cradle/examples", ".", dirs_exist_ok=True)
    printed = run("make", "ops").stdout
    assert printed.count(": passed") == 20  # five results, in four formats
    for name in "lerp", "sincos", "softplus":
        assert len((user / f"{name}.c").read_text().splitlines()) < 25
        assert f"examples/{name}.c" in (prefix / "share/doc/cradle/docs/sfpasm.md").read_text()
        assert re.search(rf"^{name} +fp32 +[\d.]+ +[\d.]+ .* SFPU", printed, re.M)
    run("cradle", "ulp", "build/softplus", "--beta", 2.5, "--threshold", 3)


def test_a_fused_op_takes_no_more_slots_than_its_parts(prefix, user):
    def build(name, operands, body):
        (user / f"{name}.c").write_text(
            f'#include "ckernels/sfpu/functions.h"\n'
            f'vec sfpu_{name}({operands}) {{ return {body}; }}\nSFPU_OP({name});\n')
        run("cradle-build", f"{name}.c")

    build("plain", "vec x", "v_mul(x, sfpu_tanh(sfpu_log1p(sfpu_exp(x))))")
    build("product", "vec y, vec x", "v_copysign(v_mul(y, x), v_xor(y, x))")
    assert len((prefix / "share/cradle/examples/softcap.c").read_text().splitlines()) < 20
    rows = json.loads(run("cradle", "bench", "--json", "./plain", "./product", "exp", "log1p",
                          "tanh").stdout)
    for dtype in "bf16", "fp32":
        plain, *parts = [row["slots_per_row"] for row in rows if row["dtype"] == dtype]
        assert plain <= sum(parts), dtype


def follow(page):
    """Its files are saved and its commands run, and each prints the lines that are shown."""
    blocks = re.findall(r"(?:`([\w./]+)`:\n\n)?^```(c|python|console)\n(.*?)^```", page.read_text(),
                        re.M | re.S)
    assert len(blocks) >= 5
    for name, language, text in blocks:
        if language != "console":
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)
            continue
        for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
            command, *shown = step.splitlines()
            printed = run("sh", "-c", command, status=int("FAILED" in step)).stdout
            for line in shown:
                assert line.removesuffix("...").rstrip() in printed, command


def test_the_walk_through_a_program_does_what_it_says(prefix, user, monkeypatch):
    monkeypatch.setenv("PATH", f"{prefix}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", f"{prefix}/lib/python3/dist-packages")
    follow(prefix / "share/doc/cradle/docs/programs.md")


def test_the_tutorial_does_what_it_says(prefix, user):
    follow(prefix / "share/doc/cradle/docs/tutorial.md")
    assert " softsign.c:8" in (user / "softsign/softsign.lst").read_text()


def test_built_in_ops_need_qemu_and_nothing_else(prefix, user):
    command = [prefix / "bin/cradle", "run", "round", "--values", "94.5"]
    assert "qemu-system-misc" in run(*command, env={"PATH": str(user)}, status=2).stderr
    os.symlink(shutil.which("qemu-system-riscv32"), "qemu-system-riscv32")
    assert run(*command, env={"PATH": str(user)}).stdout.split()[5] == "94"


def test_the_static_library_exports_only_its_header(prefix, user):
    names = run("nm", "-gj", "--defined-only", prefix / "lib/libcradle.a").stdout.split()
    assert "cradle_open" in names and all(name.startswith("cradle_") for name in names)
    libraries = [flag for flag in flags("--cflags", "--libs", "--static", "cradle")
                 if flag != "-lcradle"]
    run("cc", prefix / "share/cradle/examples/host.c", prefix / "lib/libcradle.a", *libraries)
    assert "CRADLE_PREFIX" in run("./a.out", status=1).stderr
    run("./a.out", env={**os.environ, "CRADLE_PREFIX": str(prefix)})


def test_the_library_neither_prints_nor_exits(prefix):
    needed = run("nm", "-Dju", "--without-symbol-versions", prefix / "lib/libcradle.so").stdout
    assert "malloc" in needed.split()
    assert not {"exit", "_exit", "abort", "stdout", "stderr", "printf", "puts"} & {*needed.split()}


def test_the_llk_links_through_pkg_config(user):
    (user / "hello.c").write_text(HELLO)
    run("riscv64-unknown-elf-gcc", "-DRISC=RISC_NCRISC", "hello.c", "-T", "ncrisc.ld",
        *flags("--cflags", "--libs", "cradle-llk"))
    assert run("cradle", "load", "a.out", "--arg", 7).stdout == "[core 0 NCRISC] got 7\n"


def test_errors_point_at_the_users_source(user):
    os.mkdir("my, kernels")
    (user / "my, kernels/writer.c").write_text(HELLO)
    run("cradle-build", "my, kernels")
    assert "writer.c:7" in run("cradle", "load", "my, kernels", "--arg", 100, status=1).stderr
    (user / "my, kernels/op.c").write_text(
        '#include "ckernels/sfpu/functions.h"\nvec sfpu_op(vec x) { return sfpu_nope(x); }\n'
        'SFPU_OP(op, .reference = "x");\n')
    assert "my, kernels/op.c:2:" in run("cradle-build", "my, kernels/op.c", status=1).stderr
    assert not os.path.exists("my, kernels/op")


def test_sources_saved_on_windows_give_the_same_results(prefix, user):
    shutil.copytree(prefix / "share/cradle/examples", ".", dirs_exist_ok=True)
    for path in [user / "softcap.c", *user.glob("root_floor/*")]:
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    run("cradle-build", "softcap.c")
    run("cradle-build", "root_floor")
    table = run("cradle", "run", "./softcap", "--values", "30", "--dtype", "bf16").stdout
    assert table.split()[5] == "22.875"
    assert run("cradle", "run", "./root_floor", "--values", "16.9").stdout.split()[-3] == "4"


@pytest.mark.parametrize("source", ["installation", "repository"])
def test_pip_installs_a_module_that_stands_alone(source, root, build, prefix, user):
    """For git+URL, pip clones the repository and then does the same."""
    if source == "repository" and build != root / "build":
        pytest.skip("pip would build everything again")
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation",
        "--target", "site", root if source == "repository" else prefix / "share/cradle/python")
    assert not (user / "site/cradle/lib").is_symlink()
    script = """import cradle
for given in {}, {"schedule": "macro"}, {"chip": "blackhole"}:
    print(cradle.round([2.5, 3.5], **given), cradle.amax([2, 4], **given))"""
    assert run(sys.executable, "-c", script, cwd="site").stdout == "[2. 4.] 4.0\n" * 3


def test_the_man_page_has_every_command(prefix, user):
    page = run("man", "--warnings", "-l", prefix / "share/man/man1/cradle.1")
    assert not page.stderr
    assert all(f"Usage: cradle {name}" in page.stdout for name in ("run", "ulp", "bench", "load"))


def test_the_debian_package_runs_where_it_is_unpacked(root, build, user):
    run("make", "-C", root, f"B={os.path.relpath(build, root)}", "deb")
    package, = build.glob("cradle_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert "qemu-system" in depends and "libelf1" in depends and "riscv64" not in depends
    run("dpkg-deb", "--extract", package, "tree")
    assert run("tree/usr/bin/cradle", "run", "floor", "--values", "2.5").stdout.split()[5] == "2"
