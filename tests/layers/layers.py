"""The layers against torch in float64: what their quick tests and `make test-layers` share.

A test file makes a `Case` from a seed, and hands `seeded` that function. `check` holds a case to
the contract of docs/layers.md.
"""

import os
from dataclasses import dataclass, field
from typing import Callable

import numpy as np
import pytest
import torch

import cradle

SEEDS = int(os.environ.get("LAYER_SEEDS", 0))
SEEDS_A_TEST = 50
FORMATS = ("bf16", "fp32", "fp16", "bfp8_b")
# Significant bits, the least normal value and the greatest.
LIMITS = {"bf16": (8, 2.0**-126, 3.3895e38), "fp32": (24, 2.0**-126, 3.4028e38),
          "fp16": (11, 2.0**-14, 65504.0), "bfp8_b": (7, 2.0**-126, 3.3e38)}

long_run = pytest.mark.skipif(not SEEDS, reason="needs make test-layers")


@dataclass
class Case:
    op: str
    operands: list  # arrays, or None for one that is left out
    # Takes the stored operands as float64 tensors, and returns torch's result.
    reference: Callable
    # The same, for the error that is allowed beyond `ulps`: a number or a tensor.
    slack: Callable = lambda *operands: 0
    # The same, for the ULP that are allowed.
    ulps: Callable = lambda *operands: 1
    # The same, for where a sum would overflow float32, so that NaN and infinities are right too.
    overflows: Callable = lambda *operands: False
    parameters: dict = field(default_factory=dict)
    place: dict = field(default_factory=dict)  # dtype, layout, memory, cores and out_dtype
    label: str = ""

    @property
    def out_dtype(self):
        return self.place.get("out_dtype") or self.place["dtype"]

    def __str__(self):
        shapes = [np.shape(operand) for operand in self.operands if operand is not None]
        return f"{self.op} {shapes} {self.parameters} {self.place} {self.label}"


def random_place(random):
    place = {"dtype": str(random.choice(FORMATS, p=[0.35, 0.3, 0.2, 0.15])),
             "layout": str(random.choice(["tiled", "row-major"])),
             "memory": str(random.choice(["dram", "l1"], p=[0.7, 0.3]))}
    if random.random() < 0.7:
        place["cores"] = int(random.choice([1, 2, 3, 5, 8, 13, 64]))
    if random.random() < 0.2:
        place["out_dtype"] = str(random.choice(FORMATS))
    return place


def random_size(random, most):
    """Often on the edge of a face or a tile, or one beside it."""
    size = int(np.exp(random.uniform(0, np.log(most + 1))))
    if random.random() < 0.4:
        size = 16 * round(size / 16) + int(random.integers(-1, 2))
    return int(np.clip(size, 1, most))


def random_values(random, shape, dtype):
    """Values that `dtype` can be given, and the name of their kind."""
    kinds = ["normal", "offset", "wide", "constant", "ties", "special", "one special"]
    kind = str(random.choice(kinds[:-2] if dtype == "bfp8_b" else kinds))
    largest = 3 if dtype == "fp16" else 12
    x = random.standard_normal(shape)
    if kind == "offset":
        x = x + random.choice([-1, 1]) * 10 ** random.uniform(1, min(largest, 7))
    elif kind == "wide":
        x = x * 10 ** random.uniform(-largest, largest, shape)
    elif kind == "constant":
        x = np.full(shape, random.standard_normal() * 10 ** random.uniform(-2, largest))
    elif kind == "ties":
        x = np.round(x * 0.6) - random.choice([0, 3]) * (x > 0.8)  # with zeros of both signs
    x = np.array(x, np.float32)
    specials = np.array([np.nan, np.copysign(np.nan, -1), np.inf, -np.inf, -np.inf], "f4")
    specials = specials[random.choice([0, 2, 3]):]
    if kind == "special":
        chosen = np.asarray(random.random(shape) < random.choice([0.002, 0.05, 0.9]))
        x[chosen] = random.choice(specials, chosen.sum())
    elif kind == "one special" and x.size:
        x.flat[random.integers(x.size)] = random.choice(specials)
    return x, kind


def upload(device, x, place):
    given = {name: place[name] for name in ("dtype", "layout", "memory") if name in place}
    if place.get("memory") == "l1" and "cores" in place:
        given["cores"] = place["cores"]
    return device.upload(x, **given)


def run(device, case):
    """The operands as the device holds them, and the result."""
    tensors = [None if x is None else upload(device, x, case.place) for x in case.operands]
    options = {name: case.place[name] for name in ("cores", "out_dtype") if name in case.place}
    result = getattr(device, case.op)(*tensors, **case.parameters, **options).numpy()
    return [None if tensor is None else tensor.numpy() for tensor in tensors], result


def greatest_of_group(values):
    """For each value, the greatest among the 16 that share its exponent in bfp8_b."""
    rows = np.atleast_1d(values)
    if not rows.size:
        return values
    greatest = np.maximum.reduceat(rows, np.arange(0, rows.shape[-1], 16), -1)
    return np.repeat(greatest, 16, -1)[..., :rows.shape[-1]].reshape(values.shape)


def ulp_of(values, dtype):
    precision, least, _ = LIMITS[dtype]
    size = np.where(np.isfinite(values), np.abs(values), 0)
    size = greatest_of_group(size) if dtype == "bfp8_b" else size
    return np.ldexp(1.0, np.frexp(np.maximum(size, least))[1] - precision)


def assert_within_contract(case, stored, result):
    """Returns the greatest share of its bound that an error takes."""
    operands = [None if x is None else torch.from_numpy(np.array(x)).double() for x in stored]
    right, slack, ulps, overflows = (np.asarray(part(*operands)) for part in (
        case.reference, case.slack, case.ulps, case.overflows))
    assert result.shape == right.shape, str(case)
    if right.dtype.kind == "i":
        assert result.dtype == np.int64 and (result == right).all(), str(case)
        return 0
    dtype = case.out_dtype
    with np.errstate(all="ignore"):
        bound = np.nan_to_num(ulps * ulp_of(right, dtype) + slack)
        error = np.abs(result - right)
        share = np.where(error == 0, 0, error / bound)
        too_large = np.abs(right) + bound > LIMITS[dtype][2]
        excused = np.where(np.isnan(right), np.isnan(result), result == right)
        excused |= too_large & (result == np.copysign(np.inf, right))
        excused |= (bound > 0) & (result == 0) & (np.abs(right) - bound < 2.0**-126)
        lost = np.broadcast_to(overflows, right.shape)
        if dtype == "bfp8_b":
            lost = greatest_of_group(np.array(lost | too_large | np.isnan(right)))
        excused |= lost & ~np.isfinite(result)
    share = np.where(excused, 0, np.where(np.isfinite(right), share, np.inf))
    wrong = ~(share <= 1)
    assert not wrong.any(), (f"{case}: {wrong.sum()} of {wrong.size} wrong, first at "
                             f"{np.argwhere(wrong)[0]}: {result[wrong][:4]} for {right[wrong][:4]}")
    return share.max(initial=0)


def check(device, case):
    stored, result = run(device, case)
    assert_within_contract(case, stored, result)
    return result


def assert_same_bits(case, ours, device):
    assert run(device, case)[1].tobytes() == ours.tobytes(), str(case)


def seeded(make_case, quick):
    """A test of make_case(random) for `quick` seeds, or for all of `make test-layers`.

    Each case meets the contract, and every fifth gives the same bits under another schedule and,
    if there is one, on ttsim.
    """
    count = SEEDS or quick

    @pytest.mark.parametrize("first", range(0, count, SEEDS_A_TEST))
    def test(qemu, first):
        others = [f"ttsim:{os.environ['TTSIM']}"] if os.environ.get("TTSIM") else []
        with cradle.Device(seed=first + 1) as shuffled:
            for seed in range(first, min(first + SEEDS_A_TEST, count)):
                case = make_case(np.random.default_rng(seed))
                case.label += f" seed {seed}"
                result = check(qemu, case)
                for device in [shuffled, *map(cradle.device, others)] if seed % 5 == 0 else []:
                    assert_same_bits(case, result, device)

    return test
