"""matmul and transpose against torch."""

import numpy as np
import pytest
import torch
from layers import Case, check, long_run, random_place, random_size, random_values, seeded

import cradle


def magnitudes(a, b):
    return torch.matmul(a.abs().nan_to_num(0, 0), b.abs().nan_to_num(0, 0))


def product(a, b, label="", **place):
    share = 2.0**-20 if place["dtype"] == "fp32" else 2.0**-7
    least = 2.0**-14 if place["dtype"] == "fp16" else 2.0**-126

    def flushed(a, b):
        """What subnormal operands would add, and where one of them meets an infinity."""
        small = [x * (x.abs() < least) for x in (a.nan_to_num(0, 0, 0), b.nan_to_num(0, 0, 0))]
        return small[0].abs() @ b.abs().nan_to_num(0, 1e300) + (
            a.abs().nan_to_num(0, 1e300) @ small[1].abs())

    return Case("matmul", [a, b], torch.matmul, place=place, label=label,
                slack=lambda a, b: share * magnitudes(a, b) + flushed(a, b),
                overflows=lambda a, b: magnitudes(a, b) + flushed(a, b) > 3e38)


def random_batches(random):
    """Two that broadcast."""
    sizes = random.integers(1, 4, random.choice([0, 0, 0, 1, 1, 2]))
    return [[int(size) if random.random() < 0.7 else 1 for size in sizes][random.integers(2):]
            if random.random() < 0.5 else list(map(int, sizes)) for _ in range(2)]


def random_product(random):
    place = random_place(random)
    rows, columns = (random_size(random, 200) for _ in range(2))
    depth = random_size(random, 150 if place["dtype"] == "fp32" else 1500)
    left, right = random_batches(random)
    shapes = [(depth,) if random.random() < 0.12 else (*batch, *matrix)
              for batch, matrix in ((left, (rows, depth)), (right, (depth, columns)))]
    (a, first), (b, second) = (random_values(random, shape, place["dtype"]) for shape in shapes)
    if random.random() < 0.3:
        a[random.random(a.shape) < random.choice([0.5, 0.98])] = 0
    return product(a, b, f"{first} by {second}", **place)


def random_transposition(random):
    place = random_place(random)
    shape = (*random_batches(random)[0], random_size(random, 400), random_size(random, 400))
    x, kind = random_values(random, shape, place["dtype"])
    out = place.get("out_dtype", place["dtype"])
    is_exact = out == "fp32" or out == place["dtype"] != "bfp8_b"
    return Case("transpose", [x], lambda x: x.mT, ulps=lambda x: 0 if is_exact else 1, place=place,
                label=kind)


test_random_products = seeded(random_product, 12)
test_random_transpositions = seeded(random_transposition, 12)
