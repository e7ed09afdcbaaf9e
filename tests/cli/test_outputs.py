"""One rule for every output: whole or not at all, and through links, descriptors and logs."""

import fcntl
import io
import json
import os
import resource
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest

import cradle
from workplace import RUN, X, in_a_folder_with_an_input  # noqa: F401
from conftest import PACKAGES

POOL = ["run", "max_pool2d", "image.npy", "--kernel", "2"]

# For each output, a command that ends with its option, and a mark that it writes once.
OUTPUTS = {
    "-o": ([*RUN, "-o"], b"NUMPY"),
    "--indices": ([*POOL, "-o", "y.npy", "--indices"], b"'<i8'"),
    "--stats": ([*RUN, "-o", "y.npy", "--stats"], b'"bound_by"'),
    "--trace": ([*RUN, "-o", "y.npy", "--cores", "1", "--trace"], b"traceEvents"),
    "--errors": (["ulp", "floor", "--errors"], np.float32([1232, 0]).tobytes()),
}


@pytest.fixture(params=OUTPUTS)
def output(request, build):
    """output(path) runs a command with that path for one output; output.mark is in what it gets."""
    command, mark = OUTPUTS[request.param]
    np.save("image.npy", X[:16].reshape(1, 4, 4, 1))

    def run(path, **streams):
        subprocess.run([build / "bin/cradle", *command, path], check=True, **streams)

    run.mark = mark
    return run


def link_to_stdout():
    """As /dev/stdout is, which no test may put at risk."""
    os.symlink("/proc/self/fd/1", "stdout")


def test_two_runs_into_one_redirect_keep_both(output):
    link_to_stdout()
    with open("log", "wb", buffering=0) as log:
        log.write(b"before")
        output("stdout", stdout=log)
        output(f"/proc/self/fd/{log.fileno()}", pass_fds=[log.fileno()])
        log.write(b"after")
    text = Path("log").read_bytes()
    assert text.startswith(b"before") and text.endswith(b"after") and text.count(output.mark) == 2
    assert os.path.islink("stdout")


def test_a_log_that_is_open_for_appending_grows(output):
    Path("log").write_bytes(b"before")
    with open("log", "ab") as log:
        output("log", stderr=log)
        output(f"/proc/{os.getpid()}/fd/{log.fileno()}")
    text = Path("log").read_bytes()
    assert text.startswith(b"before") and text.count(output.mark) == 2


def test_links_stay_links(output):
    os.mkdir("elsewhere")
    os.symlink("../not yet", "elsewhere/link")
    os.symlink("elsewhere/link", "soft")
    output("soft")
    assert os.path.islink("soft") and os.path.islink("elsewhere/link")
    written = Path("not yet").read_bytes()
    Path("file").write_bytes(b"longer" * len(written))
    os.link("file", "hard")
    output("hard")
    assert output.mark in written and Path("file").read_bytes() == written


def test_a_socket_serves_as_standard_output(build):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        subprocess.run([build / "bin/cradle", *RUN, "-o", "y.npy", "--stats", "/proc/self/fd/1"],
                       stdout=theirs, check=True)
        assert json.loads(ours.recv(4096))["op"] == "floor"


def test_outputs_to_one_stream_follow_each_other(build):
    with open("log", "w") as first, open("log", "w") as second:
        subprocess.run([build / "bin/cradle", *RUN, "-o", "/proc/self/fd/1", "--stats",
                        "/proc/self/fd/2"], stdout=first, stderr=second, check=True)
    with open("log", "rb") as log:
        assert np.array_equal(np.load(log), np.floor(X)) and json.load(log)["op"] == "floor"


@pytest.mark.parametrize("options, cause", [
    ("-o y.npy --trace x.npy", "destroy the input x.npy"),
    ("-o y.npy --stats soft", "destroy the input x.npy"),
    ("-o y.npy --trace hard", "destroy the input x.npy"),
    ("-o floor/op.json", "destroy the input"),
    ("-o y.npy --trace ./y.npy", "two outputs"),
    ("-o y.npy --trace s.json --stats s.json", "two outputs"),
    ("-o soft --stats dangling --trace new", "two outputs"),
    ("-o loop", "Too many levels"),
    ("-o new/", "Is a directory"),
    ("-o /proc/self/fd/0", "Bad file descriptor"),
    ("-o y.npy --trace /proc/self/fd/3", "Bad file descriptor"),
    ("-o y.npy --trace s.json --device ttsim:none", "qemu"),
])
def test_nothing_is_written_when_an_output_is_refused(cli, options, cause):
    shutil.copytree(PACKAGES / "floor", "floor")
    for link, target in ("soft", "x.npy"), ("dangling", "new"), ("loop", "loop"):
        os.symlink(target, link)
    os.link("x.npy", "hard")
    Path("s.json").write_text("kept")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before = contents()
    with open("x.npy") as stdin:
        done = cli("run", "./floor", "x.npy", *options.split(), stdin=stdin, status=2)
    assert cause in done.stderr and contents() == before


def test_load_protects_its_elfs(cli):
    shutil.copytree(PACKAGES / "floor", "floor")
    elf = next(Path("floor").glob("*.elf"))
    assert "destroy the input" in cli("load", "floor", "--trace", elf, status=2).stderr
    assert "destroy the input" in cli("load", elf, "--stats", elf, status=2).stderr


def test_a_fault_leaves_a_whole_trace_and_nothing_else(cli):
    cli(*RUN, "-o", "y.npy", "--stats", "s.json", "--trace", "t.json", "--limit", 300, status=1)
    assert json.load(open("t.json"))["traceEvents"] and sorted(os.listdir()) == ["t.json", "x.npy"]


def test_ctrl_c_leaves_a_whole_trace_and_nothing_else(build):
    os.mkfifo("slow.npy")
    run = subprocess.Popen([build / "bin/cradle", "run", "floor", "slow.npy", "-o", "y.npy",
                            "--trace", "t.json"], stderr=subprocess.DEVNULL)
    with open("slow.npy", "wb", buffering=0) as pipe:
        np.lib.format.write_array_header_1_0(
            pipe, {"descr": "<f4", "fortran_order": False, "shape": (2**20,)})
        pipe.write(bytes(2**20))  # more than a pipe holds, so the device is open by now
        run.send_signal(signal.SIGINT)
    assert run.wait() == -signal.SIGINT
    assert json.load(open("t.json"))["traceEvents"]
    assert sorted(os.listdir()) == ["slow.npy", "t.json", "x.npy"]


def test_the_library_appends_a_trace_to_a_log_too():
    with open("log", "w") as log:
        for _ in range(2):
            with cradle.Device(trace=f"/proc/self/fd/{log.fileno()}") as device:
                device.run("floor", [1.5])
    assert Path("log").read_text().count("traceEvents") == 2


def test_output_may_replace_its_input_through_a_link_and_keeps_its_mode(cli):
    os.chmod("x.npy", 0o640)
    os.symlink("x.npy", "link.npy")
    cli(*RUN, "-o", "link.npy")
    assert np.array_equal(np.load("x.npy"), np.floor(X))
    assert os.path.islink("link.npy") and os.stat("x.npy").st_mode & 0o777 == 0o640


def test_pipes_serve_as_input_and_output(build):
    os.symlink("/proc/self/fd/0", "stdin")
    link_to_stdout()
    done = subprocess.run(
        [build / "bin/cradle", "run", "floor", "stdin", "--dtype=fp32", "-o", "stdout"],
        input=open("x.npy", "rb").read(), capture_output=True, check=True)
    assert np.array_equal(np.load(io.BytesIO(done.stdout)), np.floor(X))


def test_one_output_that_cannot_be_written_leaves_the_others_alone(cli):
    sealed = os.memfd_create("full", os.MFD_ALLOW_SEALING)
    fcntl.fcntl(sealed, fcntl.F_ADD_SEALS, fcntl.F_SEAL_GROW)
    for option in "--stats", "--trace":
        done = cli(*RUN, "-o", "x.npy", option, f"/proc/self/fd/{sealed}", pass_fds=[sealed],
                   status=2)
        assert "cannot write /proc/self/fd" in done.stderr
    os.close(sealed)
    assert np.array_equal(np.load("x.npy"), X) and os.listdir() == ["x.npy"]


def test_a_disk_that_fills_midway_leaves_the_old_file(build):
    """The result goes first, to a pipe, which holds the program while the limit is set."""
    np.save("x.npy", np.tile(X, 20))
    with open("s.json", "w") as file:
        file.write("kept")
    run = subprocess.Popen([build / "bin/cradle", *RUN, "-o", "/proc/self/fd/1", "--stats",
                            "s.json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
    assert run.stdout.read(1)
    resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (20, 20))
    assert b"cannot write s.json: File too large" in run.communicate()[1] and run.returncode == 2
    assert open("s.json").read() == "kept" and sorted(os.listdir()) == ["s.json", "x.npy"]
