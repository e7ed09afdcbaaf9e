"""Gradients, against torch's own."""

import pytest
import torch
from hardware import once

import cradle

pytestmark = once

DIFFERENTIABLE = [name for name in cradle.ops() if f"{name}_bw" in cradle.ops()]


def leaf(dtype=torch.float32):
    return torch.linspace(-4, 4, 60, dtype=dtype).reshape(3, 20).requires_grad_()


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_the_gradient_is_torchs(name):
    x = leaf()
    exact = x.detach().double().requires_grad_()
    theirs = getattr(torch, name, None) or getattr(torch.nn.functional, name)
    weights = torch.arange(1.0, 4)
    (cradle.run(name, 2 * x.T) * weights).sum().backward()
    (theirs(2 * exact.T) * weights).sum().backward()
    torch.testing.assert_close(x.grad.double(), exact.grad, rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64])
def test_the_gradient_has_the_inputs_type(dtype):
    x = leaf(dtype)
    cradle.exp(x, out_dtype="fp32").sum().backward()
    assert x.grad.dtype == dtype
    torch.testing.assert_close(x.grad.double(), x.detach().double().exp(), rtol=2**-8, atol=0)


@pytest.mark.parametrize("call", [
    lambda x: cradle.sqrt(x),
    lambda x: cradle.relu(x),
    lambda x: cradle.mul(2, x),
    lambda x: cradle.lerp(0, 1, x),
    lambda x: cradle.gelu(x, approximate="tanh"),
    lambda x: cradle.elu([1.0], alpha=x[0, 0]),
    lambda x: cradle.atan2(x.detach(), x),
    lambda x: cradle.max_pool2d(x[None], 2, data_format="nchw"),
    lambda x: cradle.device().upload(x),
    lambda x: cradle.round([1.0], decimals=x[0, 0]),
])
def test_without_a_backward_op_a_gradient_is_refused(call):
    with pytest.raises(ValueError, match="needs a gradient.*detach"):
        call(leaf())
    with torch.no_grad():
        assert not getattr(call(leaf()), "requires_grad", False)


def test_no_gradient_is_cut_in_silence():
    x = leaf()
    with pytest.raises(ValueError, match="tanh_bw has no backward op"):
        torch.autograd.grad(cradle.tanh(x).sum(), x, create_graph=True)
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(x.detach(), torch.ones_like(x))
        with pytest.raises((RuntimeError, NotImplementedError), match="jvp"):
            cradle.tanh(dual)
