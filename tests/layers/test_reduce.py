"""sum, mean, amax, argmax, softmax and the norms."""

import numpy as np
import pytest
import torch

from layers import Case, random_place, random_size, random_values, seeded

REDUCTIONS = ("sum", "mean", "amax", "argmax")
NORMS = {"layer_norm": 1e-5, "rms_norm": 1e-6}
OPS = (*REDUCTIONS, "softmax", *NORMS)
FLOAT_MAX = float(np.finfo(np.float32).max)


def reduction(op, x, place, dim=None, keepdim=False):
    def of(name, values):
        axes = dim if dim is not None or name == "argmax" else tuple(range(values.dim()))
        return getattr(torch, name)(values, dim=axes, keepdim=keepdim)

    def finite_sizes(values):
        return values.abs().nan_to_num(0, 0)

    case = Case(op, [x], lambda x: of(op, x), place=place,
                parameters={"keepdim": keepdim} | ({} if dim is None else {"dim": dim}))
    if op == "amax":
        case.ulps = lambda x: 0 if case.out_dtype == place["dtype"] != "bfp8_b" else 1
    elif op != "argmax":
        case.slack = lambda x: 2**-20 * of(op, x.abs())
        case.overflows = lambda x: of("sum", finite_sizes(x)) > FLOAT_MAX
    return case


def softmax(x, place, dim=-1):
    case = Case("softmax", [x], lambda x: torch.softmax(x, dim), place=place,
                parameters={"dim": dim})
    if case.out_dtype == "fp32" and x.size:
        case.ulps = lambda x: 8 + (x - x.amax(dim, True)).abs().nan_to_num(0, 0)
    return case


def norm(op, x, place, weight=None, bias=None, eps=None):
    def normal(x):
        x = x - x.mean(-1, True) if op == "layer_norm" else x
        return x * torch.rsqrt(x.square().mean(-1, True) + (NORMS[op] if eps is None else eps))

    def reference(x, weight, bias=None):
        # torch's own layer_norm leaves a residue of the mean, even in float64.
        return normal(x) * (1 if weight is None else weight) + (0 if bias is None else bias)

    def slack(x, weight, bias=None):
        return 2**-18 * (normal(x).abs().clamp(min=1) * (1 if weight is None else weight.abs())
                         + (0 if bias is None else bias.abs()))

    return Case(op, [x, weight, bias][:2 + (op == "layer_norm")], reference, slack, place=place,
                overflows=lambda x, *_: x.nan_to_num(0, 0, 0).square().sum(-1, True) > FLOAT_MAX,
                parameters={} if eps is None else {"eps": eps})


def case_of(op, x, place, dim=None):
    """With a weight and a bias, for a norm."""
    if op in NORMS:
        affine = np.random.default_rng(1).standard_normal((2, x.shape[-1]), np.float32)
        return norm(op, x, place, *affine)
    return softmax(x, place, -1 if dim is None else dim) if op == "softmax" else reduction(
        op, x, {name: value for name, value in place.items()
                if op != "argmax" or name != "out_dtype"}, dim)


def random_shape(random):
    """Its padding keeps it to some dozens of tiles."""
    shape, room = [], 60_000 if random.random() < 0.8 else 300_000
    for _ in range(random.choice([1, 2, 2, 2, 3, 3, 4])):
        shape.append(random_size(random, room))
        room = max(room // shape[-1], 1)
    shape = [int(size) for size in random.permutation(shape)]
    while np.prod(shape[:-1]) * (shape[-1] + 31) > 400_000:
        shape[np.argmax(shape[:-1])] //= 3
    shape[-1] = min(shape[-1], 9000) if len(shape) > 1 else shape[-1]
    return shape


def random_case(op, random):
    place, shape = random_place(random), random_shape(random)
    if place["memory"] == "l1":
        place["cores"] = max(place.get("cores", 64), 8)
    x, kind = random_values(random, shape, place["dtype"])
    dim = int(random.integers(-len(shape), len(shape)))
    if op in NORMS:
        affine = [random.standard_normal(shape[-1]).astype("f4") if random.random() < 0.7 else None
                  for _ in range(2)]
        case = norm(op, x, place, *affine, random.choice([None, None, 1e-12, 0.5]))
    elif op == "softmax":
        case = softmax(x * np.float32(random.choice([1, 1, 8])), place, dim)
    else:
        if op == "argmax":
            place.pop("out_dtype", None)
        case = reduction(op, x, place, None if random.random() < 0.25 else dim,
                         bool(random.random() < 0.2))
    case.label = kind
    return case


for name in OPS:
    globals()[f"test_seeded_{name}"] = seeded(lambda random, op=name: random_case(op, random), 6)
