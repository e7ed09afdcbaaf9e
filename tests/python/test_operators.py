"""Python's operators on device tensors, against torch's."""

import operator

import numpy as np
import pytest
import torch
from hardware import once

import cradle

pytestmark = once

LEFT, RIGHT = torch.tensor([[0.5, 2], [4, 8]]), torch.tensor([2.0, -4])


@pytest.mark.parametrize("name", "add sub mul truediv mod pow lt le gt ge eq ne".split())
def test_an_operator_takes_tensors_numbers_and_arrays_on_either_side(name, qemu):
    apply, tensor = getattr(operator, name), qemu.upload(LEFT)
    for other, theirs in [(qemu.upload(RIGHT), RIGHT), (RIGHT, RIGHT), (RIGHT.numpy(), RIGHT),
                          (2, 2), (0.5, 0.5), (np.float32(4), 4)]:
        for result, expected in [(apply(tensor, other), apply(LEFT, theirs)),
                                 (apply(other, tensor), apply(theirs, LEFT))]:
            assert isinstance(result, cradle.Tensor)
            np.testing.assert_allclose(result.numpy(), expected.float(), rtol=2**-22)


def test_unary_operators(qemu):
    tensor = qemu.upload(RIGHT)
    assert (-tensor).numpy().tolist() == [-2, 4] and abs(tensor).numpy().tolist() == [2, 4]
    assert (+tensor).numpy().tolist() == [2, -4]


def test_the_matrix_product(qemu):
    tensor, other = qemu.upload(LEFT), LEFT.T.numpy() - 1
    assert np.array_equal(tensor @ qemu.upload(other), LEFT.numpy() @ other)
    assert np.array_equal(other @ tensor, other @ LEFT.numpy())


def test_a_formula_keeps_its_format_and_its_place(qemu):
    x = qemu.upload(LEFT, dtype="bf16", layout="tiled", memory="l1")
    y = cradle.where(x > 1, (x - 1) / 2, -x)
    y += 0.125
    assert (y.dtype, y.layout, y.memory) == ("bf16", "tiled", "l1")
    assert y.numpy().tolist() == [[-0.375, 0.625], [1.625, 3.625]]


def test_only_one_value_is_true_or_false(qemu):
    assert qemu.upload([3]) > 2 and not qemu.upload(3) == 2
    with pytest.raises(ValueError, match="neither true nor false"):
        bool(qemu.upload(RIGHT) > 0)


def test_what_is_no_operand_is_refused(qemu):
    tensor = qemu.upload(RIGHT)
    for other in "1", None, 1j:
        with pytest.raises(TypeError):
            tensor + other
        assert (tensor == other) is False
    with pytest.raises(ValueError, match="needs a gradient"):
        tensor * torch.ones(2, requires_grad=True)
    assert {tensor: 1}[tensor] == 1
