"""Reductions on the SFPU, in a kernel of their own. tests/layers holds them to their bounds."""

import numpy as np
import pytest
from conftest import KERNELS

import cradle

X = (np.arange(32 * 96).reshape(32, 96) % 7 - 3 + np.arange(32)[:, None] % 3).astype(np.float32)


def sum_rows(device, mistake):
    place = {"layout": "tiled", "memory": "l1", "cores": 1}
    x, y = device.upload(X, dtype="bf16", **place), device.empty((32, 32), "bf16", **place)
    device.load(KERNELS / "statistics").launch(
        args=[(mistake,)], tensors=[x],
        buffers={0: cradle.Buffer(shard=x), 1: cradle.Buffer(shard=y)})
    return y.numpy()


def test_each_place_gets_its_rows_sum(qemu):
    assert (sum_rows(qemu, 0) == X.sum(1, keepdims=True)).all()


@pytest.mark.parametrize("mistake, message", enumerate([
    "sfpu_reduce_begin needs fp32 in Dst and an sfpu_reduce_init",
    "sfpu_reduce_block needs sfpu_reduce_begin",
    "sfpu_reduce_result needs sfpu_reduce_end",
    "sfpu_reduce_end needs .* no other use of Dst's scratch",
    "sfpu_reduce_begin needs sfpu_reduce_centre",
    "circular buffer 1: sfpu_reduce_share and sfpu_exp_block give only fp32"], 1))
def test_a_call_out_of_place_is_named(mistake, message):
    with cradle.Device() as device, pytest.raises(cradle.DeviceError, match=message):
        sum_rows(device, mistake)
