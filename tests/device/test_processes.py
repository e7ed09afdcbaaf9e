"""QEMU's life: however either side ends, nothing is left behind."""

import os
import select
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import cradle
from conftest import CHIP, KERNELS
from hardware import once

pytestmark = once


def children(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return {int(child) for task in tasks for child in (task / "children").read_text().split()}


def has_plugin(pid):
    return "plugin.so" in Path(f"/proc/{pid}/maps").read_text()


@pytest.fixture
def endless(build, fault_number, tmp_path):
    """A run that never ends by itself, or that waits for gdb: the host, and QEMU's pid."""
    hosts = []

    def start(*options):
        hosts.append(host := subprocess.Popen(
            [build / "bin/cradle", "load", "--limit", str(2**62), "--arg",
             str(fault_number("COUNT_FOREVER")), *options, KERNELS / "faults"],
            cwd=tmp_path, stderr=subprocess.PIPE, text=True))
        while not any(map(has_plugin, children(host.pid))):
            assert host.poll() is None
            time.sleep(0.01)
        return host, children(host.pid).pop()

    yield start
    for host in hosts:
        host.kill()
        host.communicate()


@pytest.mark.parametrize("options", [(), ("--gdb", "socket")])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_qemu_ends_with_the_host(endless, tmp_path, how, options):
    host, qemu = endless(*options)
    with os.fdopen(os.pidfd_open(qemu)) as ended:
        host.send_signal(how)
        assert host.wait() == -how
        assert select.select([ended], [], [], 60)[0]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.timeout(60)
def test_qemu_ends_with_the_host_while_it_is_blocked(root, tmp_path):
    """QEMU writes its trace to a pipe that is full, and that outlives the host."""
    os.mkfifo(tmp_path / "trace")
    script = f"import cradle; cradle.Device(trace='{tmp_path}/trace').run('floor', [1.5])"
    with open(os.open(tmp_path / "trace", os.O_RDWR | os.O_NONBLOCK), "wb", 0) as pipe:
        pipe.write(bytes(1 << 20))
        host = subprocess.Popen([sys.executable, "-c", script], cwd=root / "host/python")
        try:
            while not any("pipe_write" in waits_in.read_text() for qemu in children(host.pid)
                          for waits_in in Path(f"/proc/{qemu}/task").glob("*/wchan")):
                assert host.poll() is None
                time.sleep(0.01)
            ended = os.fdopen(os.pidfd_open(children(host.pid).pop()))
        finally:
            host.kill()
            host.wait()
        with ended:
            assert select.select([ended], [], [], 30)[0]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_the_host_reports_the_end_of_qemu(endless, tmp_path, how):
    host, qemu = endless()
    os.kill(qemu, how)
    assert host.wait(60) == 1 and "QEMU ended" in host.stderr.read()
    assert not Path(f"/proc/{qemu}").exists()


def test_the_library_outlives_qemu_and_leaks_nothing():
    x = np.arange(5, dtype=np.float32)
    processes, files = children(os.getpid()), set(os.listdir("/proc/self/fd"))
    for how in (signal.SIGKILL, signal.SIGTERM):
        with cradle.Device() as device:
            assert (device.run("identity", x) == x).all()
            (qemu,) = children(os.getpid()) - processes
            os.kill(qemu, how)
            with pytest.raises(cradle.DeviceError, match="QEMU ended"):
                while True:
                    device.run("identity", x)
    assert (children(os.getpid()), set(os.listdir("/proc/self/fd"))) == (processes, files)


def test_devices_do_not_disturb_one_another():
    values = [np.full(3000, n + 0.5, np.float32) for n in range(2)]
    with cradle.Device() as first, cradle.Device() as second:
        tensors = [device.upload(x) for device, x in zip((first, second), values)]
        results = [device.run("floor", x) for device, x in zip((first, second), tensors)]
        assert [set(result.numpy()) for result in results] == [{0}, {1}]


def test_a_missing_qemu_says_how_to_get_it(cli, tmp_path):
    done = cli("run", "identity", "--values", "1", env={"PATH": str(tmp_path)}, status=2)
    assert "apt install qemu-system-misc" in done.stderr


def test_an_installation_may_lie_under_spaces_and_commas(build, tmp_path):
    prefix = tmp_path / "a place, with=commas"
    shutil.copytree(build / "bin", prefix / "bin")
    shutil.copytree(build / "lib", prefix / "lib", symlinks=True, copy_function=os.symlink)
    (prefix / f"lib/cradle/{CHIP}/plugin.so").unlink()
    run = [prefix / "bin/cradle", "run", "floor", "--values", "2.5"]
    assert "with=commas" in subprocess.run(run, capture_output=True, text=True).stderr
    shutil.copy(build / f"lib/cradle/{CHIP}/plugin.so", prefix / "lib/cradle" / CHIP)
    subprocess.run(run, check=True)
