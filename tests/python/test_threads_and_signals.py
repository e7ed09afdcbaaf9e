"""The Python module among threads, signals and forks."""

import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from hardware import once

import cradle

# An op that never ends. With decimals=1 it prints all the while, and otherwise once.
ENDLESS = """
#include <stdio.h>
#include "ckernels/eltwise/args.h"
#include "firmware/dataflow.h"
void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    puts("started");
    for (volatile unsigned turns = 0;; turns++)
        if (args->scalar)
            puts("still here");
}
"""

# Math fills both halves of Dst and then waits for a third, while the packer only prints.
BUSY = """
#include <stdio.h>
#include "llk/compute.h"
void kernel_main(void)
{
    init_sfpu(0, 0);
    for (volatile unsigned turns = 0; COMPILE_FOR_PACK; turns++)
        if (turns > 1000)
            puts("still here");
    while (COMPILE_FOR_MATH) {
        tile_regs_acquire();
        tile_regs_commit();
        tile_regs_wait();
        tile_regs_release();
    }
}
"""
MANIFEST = '{"name": "endless", "arity": 1, "scalar": {"name": "decimals", "type": "int"}}'
NO_LIMIT = 2**62

pytestmark = pytest.mark.timeout(120)


@pytest.fixture(scope="module")
def endless(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("endless")
    (folder / "reader.c").write_text(ENDLESS)
    (folder / "op.json").write_text(MANIFEST)
    subprocess.run([build / "bin/cradle-build", folder], check=True)
    return str(folder)


@pytest.fixture(scope="module")
def busy(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("busy")
    (folder / "compute.c").write_text(BUSY)
    subprocess.run([build / "bin/cradle-build", folder], check=True)
    return folder


def in_child(work):
    """The exit status of a forked child, which is what `work` returns; negative if it hangs."""
    child = os.fork()
    if not child:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)
            os._exit(int(work()))
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@once
@pytest.mark.parametrize("prints", [0, 1])
def test_ctrl_c_ends_a_launch_and_the_device_goes_on(endless, prints):
    started = threading.Event()

    def press_ctrl_c():
        started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    with cradle.Device(limit=NO_LIMIT, on_print=lambda *line: started.set()) as device:
        tensor = device.upload([7.5])
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=press_ctrl_c).start()
            device.run(endless, [1.0], decimals=prints)
        assert cradle.floor(tensor).numpy() == 7


@pytest.mark.parametrize("name", ["qemu", "ttsim"])
def test_ctrl_c_in_a_compute_kernel_leaves_nothing_for_the_next(busy, name, request):
    def on_print(*line):
        raise KeyboardInterrupt

    name = name if name == "qemu" else request.getfixturevalue("ttsim_name")
    with cradle.Device(name, limit=NO_LIMIT, on_print=on_print) as device:
        tensor = device.upload([7.5])
        with pytest.raises(KeyboardInterrupt):
            device.load(busy).launch(cores=2, buffers={0: cradle.Buffer("bf16", pages=1)})
        assert cradle.floor(tensor).numpy() == 7 if name == "qemu" else not device.is_open


@once
def test_ctrl_c_ends_the_wait_for_gdb(tmp_path):
    with cradle.Device(gdb=tmp_path / "gdb") as device, pytest.raises(KeyboardInterrupt):
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        device.floor([1.5])


@once
def test_an_exception_in_on_print_ends_the_launch(endless):
    with cradle.Device(limit=NO_LIMIT, on_print=lambda *line: device.floor([1.5])) as device:
        with pytest.raises(RuntimeError, match="on_print may not use it"):
            device.run(endless, [1.0], decimals=1)
        assert device.floor([1.5]) == 1


@once
def test_a_child_forked_during_a_launch_neither_waits_nor_harms(endless):
    started, stop = threading.Event(), threading.Event()

    def on_print(*line):
        started.set()
        if stop.is_set():
            raise InterruptedError

    def launch():
        with pytest.raises(InterruptedError):
            device.run(endless, [1.0], decimals=1)

    def child():
        with pytest.raises(cradle.DeviceError):
            tensors[0].numpy()
        tensors.clear()
        device.close()
        return cradle.floor([3.5])[0]

    with cradle.Device(limit=NO_LIMIT, on_print=on_print) as device:
        tensors = [device.upload([7.5])]
        thread = threading.Thread(target=launch, daemon=True)
        thread.start()
        started.wait()
        status = in_child(child)
        stop.set()
        thread.join()
        assert status == 3 and cradle.floor(tensors[0]).numpy() == 7


@once
def test_a_child_forked_during_an_open_gets_a_device(monkeypatch):
    opening, forked = threading.Event(), threading.Event()
    real_open = cradle._library.library.cradle_open

    def slow_open(*arguments):
        if not opening.is_set():
            opening.set()
            forked.wait()
        return real_open(*arguments)

    cradle.device().close()
    monkeypatch.setattr(cradle._library.library, "cradle_open", slow_open)
    thread = threading.Thread(target=cradle.device)
    thread.start()
    opening.wait()
    status = in_child(lambda: cradle.floor([3.5])[0])
    forked.set()
    thread.join()
    assert status == 3 and cradle.floor([4.5]) == 4


# Children that live on are forked all the while. One that got a copy of QEMU's end of the socket
# would keep the parent waiting for the end of the trace.
FORK_WHILE_OPENING = """
import os, signal, sys, threading
import cradle
signal.alarm(60)
read_end, write_end = os.pipe()
for _ in range(4):
    devices = []
    thread = threading.Thread(target=lambda: devices.append(cradle.Device(trace=sys.argv[1])))
    thread.start()
    for _ in range(10):
        if not os.fork():
            os.close(write_end)
            os.read(read_end, 1)
            os._exit(0)
    thread.join()
    devices[0].close()
"""


@once
def test_children_forked_during_an_open_do_not_hold_up_their_parent(root, tmp_path):
    subprocess.run([sys.executable, "-c", FORK_WHILE_OPENING, tmp_path / "trace"], check=True,
                   cwd=root / "host/python")


@once
def test_threads_share_the_device():
    results = {}

    def work(n):
        results[n] = cradle.floor(np.full(3000, n + 0.5))

    threads = [threading.Thread(target=work, args=(n,)) for n in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all((results[n] == n).all() for n in range(8))


@once
def test_a_forked_child_gets_a_device_of_its_own(qemu):
    tensor = qemu.upload([7.0])
    assert in_child(lambda: cradle.floor([3.5])[0]) == 3
    assert cradle.floor(tensor).numpy() == 7
