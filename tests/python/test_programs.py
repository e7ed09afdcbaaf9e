"""Programs launched from Python."""

import json
import subprocess

import numpy as np
import pytest
from hardware import once

import cradle
from cradle import Buffer

pytestmark = once

REPORTER = r"""
#include <stdio.h>
#include "firmware/dataflow.h"
void kernel_main(void)
{
    printf("%d %x %u %u %u\n", (int)get_arg_val(1), (unsigned)get_common_arg_val(0),
           (unsigned)mmio_read(get_semaphore(1)), (unsigned)get_tensor(1)->pages,
           (unsigned)get_tile_size(31));
    cb_reserve_back(7, 1);
    *(int32_t *)get_write_ptr(7) = (int32_t)get_arg_val(1);
}
"""


@pytest.fixture(scope="module")
def reporter(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reporter")
    (folder / "writer.c").write_text(REPORTER)
    subprocess.run([build / "bin/cradle-build", folder], check=True)
    return folder


def test_a_program_gets_all_that_it_is_given(reporter, tmp_path):
    lines = []
    with cradle.Device(on_print=lambda *line: lines.append(line), trace=tmp_path / "t.json",
                       seed=3) as device:
        shards = device.empty((3, 1024), "int32", memory="l1", cores=3)
        stats = device.load(reporter).launch(
            cores=[2, 0], args=np.array([[0, -5], [0, 6]]), common_args=[1.5], semaphores=[0, 9],
            tensors=[shards, device.empty(5000, np.float16)],
            buffers={7: Buffer(shard=shards), 31: Buffer("bf16", pages=3, page_bytes=48)})
        assert shards.numpy()[::2, 0].tolist() == [6, -5]
    assert sorted(lines) == [(0, "BRISC", "6 3fc00000 9 5 48"), (2, "BRISC", "-5 3fc00000 9 5 48")]
    assert stats.cores == 2 and stats.cycles > 0
    assert json.loads((tmp_path / "t.json").read_text())["traceEvents"]


@pytest.mark.parametrize("given, error, cause", [
    ({"cores": 0}, ValueError, "at least one core"),
    ({"cores": []}, ValueError, "at least one core"),
    ({"cores": [1, 1]}, ValueError, "listed twice"),
    ({"cores": 2, "args": [1, 2]}, ValueError, "one for each core"),
    ({"cores": 2, "args": [[1], [2, 3]]}, ValueError, "one length"),
    ({"args": [[1], [2]]}, ValueError, "one for each core"),
    ({"common_args": [2**32]}, ValueError, "out of range"),
    ({"semaphores": [-1]}, ValueError, "out of range"),
    ({"tensors": [np.ones(1)]}, TypeError, "upload it"),
    ({"buffers": {-1: Buffer("bf16", 1)}}, ValueError, "from 0 to 31"),
    ({"buffers": {0: Buffer()}}, ValueError, "needs a dtype"),
    ({"buffers": {0: Buffer("bf16")}}, ValueError, "buffer 0.*pages"),
    ({"buffers": {0: Buffer("fp32", 1000)}}, MemoryError, "does not fit L1"),
])
def test_a_bad_launch_is_refused(qemu, reporter, given, error, cause):
    with pytest.raises(error, match=cause):
        qemu.load(reporter).launch(**given)
    assert qemu.is_open


def test_a_program_keeps_to_its_device(qemu, reporter):
    with cradle.Device() as device:
        program = device.load(reporter)
        with pytest.raises(ValueError, match="another device"):
            program.launch(tensors=[qemu.upload([1.0])])
        with pytest.raises(cradle.DeviceError, match="BRISC"):
            program.launch()
        with pytest.raises(cradle.DeviceError, match="closed"):
            program.launch()
