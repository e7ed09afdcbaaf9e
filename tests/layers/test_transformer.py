"""examples/transformer.py against torch in float64."""

import runpy

import numpy as np
import pytest
import torch
from conftest import ROOT
from torch.nn import functional

import cradle

EXAMPLE = runpy.run_path(ROOT / "examples/transformer.py")


def mlp(x, gain, shift, up, up_bias, down, down_bias):
    hidden = functional.linear(functional.layer_norm(x, gain.shape, gain, shift), up.T, up_bias)
    return x + functional.linear(functional.gelu(hidden), down.T, down_bias)


def attention(x, to_query, to_key, to_value, mask):
    query, key, value = x @ to_query, x @ to_key, x @ to_value
    return torch.softmax(query @ key.mT / key.shape[-1] ** 0.5 + mask, -1) @ value


@pytest.mark.parametrize("which, block", enumerate([mlp, attention]))
@pytest.mark.parametrize("dtype, layout, sizes, bound", [
    ("bf16", "tiled", (), 2**-6), ("fp32", "row-major", (9, 24, 16), 2**-19)])
def test_a_block_stays_on_the_device(qemu, monkeypatch, which, block, dtype, layout, sizes, bound):
    """The bound is a share of the largest result: a few roundings to the format."""
    tensors = [qemu.upload(x, dtype=dtype, layout=layout)
               for x in EXAMPLE["operands"](*sizes)[which]]
    with monkeypatch.context() as patch:
        patch.delattr(cradle.Tensor, "numpy")
        patch.delattr(cradle.Device, "upload")
        result = EXAMPLE[block.__name__](*tensors)
    assert isinstance(result, cradle.Tensor) and result.dtype == dtype
    right = block(*(torch.from_numpy(tensor.numpy()).double() for tensor in tensors)).numpy()
    assert np.abs(result.numpy() - right).max() <= bound * np.abs(right).max()
