"""avg_pool2d against torch."""

import numpy as np
import pytest
import torch
from layers import Case, check, random_place, random_size, random_values, seeded

import cradle


def case_of(x, place, data_format="nhwc", label="", **window):
    def mean(x):
        nchw = x if data_format == "nchw" else x.movedim(-1, -3)
        pooled = torch.nn.functional.avg_pool2d(nchw, **window)
        return pooled if data_format == "nchw" else pooled.movedim(-3, -1)

    return Case("avg_pool2d", [x], mean, slack=lambda x: 2.0**-20 * mean(x.abs()).abs(),
                parameters={**window, "data_format": data_format}, place=place, label=label)


def random_case(random):
    place = random_place(random)
    size = [random_size(random, 24), random_size(random, 40)]
    kernel = [min(random_size(random, 40 if random.random() < 0.3 else 4), n + 1) for n in size]
    padding = [max(int(random.integers(k // 2 + 1)), int(k > n)) for k, n in zip(kernel, size)]
    window = {"kernel_size": kernel, "padding": padding, "ceil_mode": random.random() < 0.4,
              "count_include_pad": random.random() < 0.5}
    if random.random() < 0.8:
        window["stride"] = [random_size(random, 4), random_size(random, 4)]
    if random.random() < 0.15:
        window["divisor_override"] = int(random.choice([1, -3, 1000]))
    images, channels = [random_size(random, 3)][:random.integers(2)], random_size(random, 70)
    nchw = random.random() < 0.1
    shape = [*images, channels, *size] if nchw else [*images, *size, channels]
    x, kind = random_values(random, shape, place["dtype"])
    return case_of(x, place, "nchw" if nchw else "nhwc", kind, **window)


test_seeded_cases = seeded(random_case, 20)


def test_the_mean_of_equal_values_is_that_value(qemu):
    assert qemu.avg_pool2d(np.full((1, 7, 7, 1), 255), 7, dtype="bf16").item() == 255


ONE_CORE = {"dtype": "fp32", "cores": 1}
BF16 = {"dtype": "bf16", "layout": "row-major"}

# Each way through the folds: the input's shape and place, and the window.
WAYS = {
    "one fold": ((2, 12, 20, 64), {**BF16, "memory": "l1"}, {"kernel_size": 4}),
    "one fold that carries": ((1, 14, 140, 64), {**BF16, "cores": 1}, {"kernel_size": 7}),
    "divisors that vary": ((1, 9, 11, 40), BF16, {"kernel_size": 5, "stride": 2, "padding": 2,
                                                  "count_include_pad": False}),
    "both folds carry": ((1, 32, 35, 20), BF16, {"kernel_size": 30, "stride": 2, "padding": 3}),
    "a long line": ((1, 3000, 1), ONE_CORE, {"kernel_size": [1, 2999]}),
    "strips": ((150, 151, 1), ONE_CORE, {"kernel_size": 150, "stride": 1}),
    "a whole image, reduced": ((1, 20, 20, 24), BF16, {"kernel_size": 20}),
}


@pytest.mark.parametrize("name", WAYS)
def test_each_way(qemu, name):
    """Sums of equal values round the same way again and again. An infinity must survive a carry."""
    shape, place, window = WAYS[name]
    x = np.full(shape, 0.1, np.float32)
    check(qemu, case_of(x, place, **window))
    x.flat[0] = -np.inf
    check(qemu, case_of(x, place, **window))


def test_a_sum_keeps_its_errors_from_strip_to_strip():
    x = np.full((700, 5, 1), 0.1, np.float32)
    with cradle.Device() as device:
        ballast = device.upload(np.zeros(1130 << 9), dtype="bf16", memory="l1", cores=1)
        check(device, case_of(x, ONE_CORE, kernel_size=[699, 5], stride=1))
        del ballast


def test_bf16_is_rounded_to_even(qemu):
    """Every mean of two neighbouring numbers is a tie."""
    bits = np.arange(0x0100, 0x7E80, dtype=np.uint32)
    pairs = (np.stack([bits, bits + 1]) << 16).view(np.float32).reshape(2, 1, -1)
    even = ((bits + bits % 2) << 16).view(np.float32)
    for sign in 1, -1:
        assert (qemu.avg_pool2d(sign * pairs, (2, 1), **BF16).ravel() == sign * even).all()


@pytest.mark.parametrize("shape, kernel, dtype, most", [
    ((1, 64, 64, 1152), 4, "bf16", 14_000), ((10, 7, 7, 1280), 7, "bfp8_b", 8_300)])
def test_faster_than_the_vendors_published_times(qemu, shape, kernel, dtype, most):
    qemu.avg_pool2d(np.ones(shape, np.float16), kernel, dtype=dtype, memory="l1")
    assert qemu.stats.cycles < most


@pytest.mark.parametrize("counted, means", [(True, [[3, 2.25], [3.75, 2.25]]),
                                            (False, [[3, 4.5], [7.5, 9]])])
def test_padding_at_the_end_alone(qemu, counted, means):
    x = np.arange(1, 10, dtype=np.float32).reshape(3, 3, 1)
    assert qemu.avg_pool2d(x, 2, padding_end=1, count_include_pad=counted)[..., 0].tolist() == means


@pytest.mark.parametrize("options, cause", [
    ("--kernel 9", "more than the input's height"), ("--kernel 2 --padding 2", "half the kernel"),
    ("--kernel 2 --divisor-override 0", "must not be 0"), ("--kernel 2 --stride 0", "at least 1")])
def test_what_torch_rejects_is_refused(cli, tmp_path, options, cause):
    np.save(tmp_path / "x.npy", np.zeros((1, 4, 4, 2), np.float32))
    assert cause in cli("run", "avg_pool2d", tmp_path / "x.npy", "-o", tmp_path / "y.npy",
                        *options.split(), status=2).stderr
