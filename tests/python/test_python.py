"""The Python module: ops, their arguments, and tensors."""

import copy
import ctypes
import inspect
import pickle
import subprocess

import numpy as np
import pytest
import torch
from hardware import once

import cradle
from cradle import _library

pytestmark = once

IMAGE = np.ones((4, 4, 1))


def on_device():
    return cradle.device().upload(IMAGE)


def test_ops_come_from_the_library(cli):
    assert cradle.ops() == [line.split()[0] for line in cli("ops").stdout.splitlines()]
    assert "i0_bw" in dir(cradle) and not hasattr(cradle, "i7")


@pytest.mark.parametrize("dtype, kind", [("bf16", torch.bfloat16), ("fp16", torch.float16)])
def test_torch_tensors_come_back_in_their_own_type_with_every_bit(dtype, kind):
    bits = torch.arange(-32768, 32768, dtype=torch.int16)
    y = cradle.identity(bits.view(kind), dtype=dtype)
    assert y.dtype == kind and torch.equal(y.view(torch.int16), bits)


def test_views_lists_and_scalars_are_inputs():
    x = np.arange(60.0).reshape(3, 4, 5) / 4
    for view in x.T, x[::-1, ::2], x.astype(">f4"), np.broadcast_to(x[0], (2, 4, 5)), [1.5], 2.5:
        assert np.array_equal(cradle.floor(view), np.floor(view))
    permuted = torch.tensor(x).permute(2, 0, 1)
    assert torch.equal(cradle.floor(permuted), permuted.floor().float())


def test_tensors_stay_on_the_device_between_ops(qemu):
    x = np.random.default_rng(0).normal(0, 9, (1, 10, 10, 32)).astype(np.float32)
    tensor = cradle.round(qemu.upload(x, dtype="fp32"), decimals=1)
    tensor = cradle.floor(cradle.max_pool2d(tensor, 3, 1, 1), out_dtype="bf16")
    want = torch.max_pool2d(torch.tensor(x).round(decimals=1).permute(0, 3, 1, 2), 3, 1, 1).floor()
    assert tensor.dtype == "bf16" and np.array_equal(tensor.numpy(), want.permute(0, 2, 3, 1))


@pytest.mark.parametrize("call, error, cause", [
    (lambda: cradle.i0([1j]), TypeError, "complex128"),
    (lambda: cradle.i0([1], dtype="fp8"), ValueError, "dtype must be"),
    (lambda: cradle.i0([1], cores=2**32 + 1), ValueError, "out of range"),
    (lambda: cradle.i0([1], decimals=2), ValueError, "takes no decimals"),
    (lambda: cradle.i0([1], colour=2), TypeError, "colour"),
    (lambda: cradle.i0(), ValueError, "takes 1 input"),
    (lambda: cradle.i0_bw([1, 2], [1, 2, 3]), ValueError, "shapes differ"),
    (lambda: cradle.i0_bw(cradle.device().upload([1]), [1]), ValueError, "arrays alone"),
    (lambda: cradle.max_pool2d(np.ones((4, 4, 1)), 2, stride=0), ValueError, "stride"),
    (lambda: cradle.i0([1], [2]), ValueError, "takes 1 input"),
    (lambda: cradle.i0([1], dtype=np.float64), ValueError, "not 'float64'"),
    (lambda: cradle.i0([2**24 + 1]), ValueError, "16777217"),
    (lambda: cradle.round([1], decimals=1, scalar=2), ValueError, "twice"),
    (lambda: cradle.round([1], decimals=0.5), ValueError, "whole number"),
    (lambda: cradle.max_pool2d(IMAGE, 2, decimals=1), ValueError, "takes no decimals"),
    (lambda: cradle.max_pool2d(IMAGE, 2.5), TypeError, "kernel_size"),
    (lambda: cradle.max_pool2d(IMAGE, (1, 2, 3)), ValueError, "kernel_size"),
    (lambda: cradle.max_pool2d(IMAGE, 2, ceil_mode="no"), TypeError, "ceil_mode"),
    (lambda: cradle.i0(on_device(), dtype="bf16"), ValueError, "dtype cannot apply"),
    (lambda: cradle.i0(on_device(), layout="tiled"), ValueError, "layout cannot apply"),
    (lambda: cradle.max_pool2d(on_device(), 2, memory="l1"), ValueError, "memory cannot apply"),
    (lambda: cradle.i0(on_device(), device="qemu"), ValueError, "device= cannot apply"),
    (lambda: cradle.device().upload([1], out_dtype="fp32"), TypeError, "out_dtype"),
    (lambda: cradle.device().upload([1], cores=2), ValueError, "l1"),
    (lambda: cradle.Device(timeout=1), ValueError, "timeout"),
    (lambda: cradle.Device(limit=-1), ValueError, "out of range"),
    (lambda: cradle.i0(np.broadcast_to(0.0, (2**40,))), ValueError, "limit"),
    (lambda: cradle.device().upload(np.broadcast_to(0.0, (2**31, 1))), ValueError, "limit"),
])
def test_bad_calls_raise_and_leave_the_device_open(qemu, call, error, cause):
    with pytest.raises(error, match=cause):
        call()
    assert qemu.is_open


def test_a_tensor_may_outlive_its_device():
    with cradle.Device() as device:
        tensor = device.upload([1.0])
    with pytest.raises(cradle.DeviceError, match="closed"):
        tensor.numpy()


@pytest.mark.parametrize("array, dtype", [
    (np.ones(1, np.float32), "fp32"), (np.ones(1), "fp32"), ([1], "fp32"),
    (np.ones(1, np.float16), "fp16"), (torch.ones(1, dtype=torch.bfloat16), "bf16"),
])
def test_the_default_format_follows_the_data(qemu, array, dtype):
    assert qemu.upload(array).dtype == dtype


def test_nothing_is_narrowed_unasked():
    assert cradle.floor(np.float32([257.5, 1001, 0.999])).tolist() == [257, 1001, 0]
    half = torch.tensor([1000.5], dtype=torch.float16)
    assert cradle.ceil(half).dtype == torch.float16 and cradle.ceil(half) == 1001
    assert cradle.exp_bw(half, torch.zeros(1, dtype=torch.bfloat16)).dtype == torch.float32


@pytest.mark.parametrize("dtype, name", [
    (torch.bfloat16, "bf16"), (torch.float16, "fp16"), (torch.float32, "fp32"),
    (np.float16, "fp16"), (np.dtype(">f4"), "fp32"), ("float32", "fp32"),
])
def test_torchs_and_numpys_dtypes_name_formats(qemu, dtype, name):
    assert qemu.upload([1], dtype=dtype).dtype == name
    assert cradle.floor(qemu.upload([1], dtype="bfp8_b"), out_dtype=dtype).dtype == name


def test_numpy_takes_a_device_tensor(qemu):
    tensor = qemu.upload([[1.5, -2]])
    assert np.asarray(tensor).tolist() == [[1.5, -2]] and np.asarray(tensor).dtype == np.float32
    assert np.array(tensor, np.float64).dtype == np.float64


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_what_lives_on_a_device_is_not_copied(qemu, duplicate):
    tensor = qemu.upload([7.0])
    for thing in tensor, qemu, qemu.load("identity"):
        with pytest.raises(TypeError, match="cannot be copied"):
            duplicate(thing)
    assert tensor.numpy() == 7


def test_a_torch_image_must_name_its_data_format(qemu):
    x = torch.randn(1, 256, 20, 20, generator=torch.Generator().manual_seed(0))
    for image in x, cradle.floor(qemu.upload(x[:, :2])):
        with pytest.raises(ValueError, match="data_format.*NCHW.*NHWC"):
            cradle.max_pool2d(image, 5, 1, 2)
    got = cradle.max_pool2d(x[:, :40], 5, 1, 2, 1, False, True, data_format="NCHW")
    want = torch.nn.functional.max_pool2d(x[:, :40], 5, 1, 2, 1, False, True)
    assert torch.equal(got[0], want[0]) and torch.equal(got[1], want[1])


def test_pooling_takes_padding_at_the_end(qemu):
    x = -np.arange(1, 17).reshape(1, 4, 4, 1)
    assert qemu.max_pool2d(x, 3, 2, padding_end=1).ravel().tolist() == [-1, -3, -9, -11]


def test_help_shows_an_ops_parameters():
    assert list(inspect.signature(cradle.round).parameters)[:3] == ["x", "decimals", "dtype"]
    assert "padding_end" in cradle.max_pool2d.__doc__


def test_the_structures_are_the_headers(build):
    checks = ["#include <cradle.h>"]
    for name, kind in vars(_library).items():
        if name.startswith("MAX_"):
            checks.append(f"_Static_assert(CRADLE_{name} == {kind}, \"{name}\");")
        if not (isinstance(kind, type) and issubclass(kind, ctypes.Structure)):
            continue
        c_name = "cradle" + "".join(f"_{c.lower()}" if c.isupper() else c for c in name)
        sizes = [f"offsetof({c_name}, {field}) == {getattr(kind, field).offset}"
                 for field, _ in kind._fields_]
        if kind is not _library.Chip:
            sizes.append(f"sizeof({c_name}) == {ctypes.sizeof(kind)}")
        checks += [f'_Static_assert({size}, "{size}");' for size in sizes]
    assert len(checks) > 80
    subprocess.run(["cc", f"-I{build}/include", "-fsyntax-only", "-x", "c", "-"],
                   input="\n".join(checks), text=True, check=True)
