"""max_pool2d against torch: what the quick tests and the long run share."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch

NETWORKS = Path(__file__).resolve().parents[2] / "host/cli/pool_shapes.def"
DTYPES = ("bf16", "fp32", "fp16", "bfp8_b")


@dataclass
class Case:
    shape: tuple
    kernel: tuple
    stride: tuple = None
    padding: tuple = (0, 0)
    dilation: tuple = (1, 1)
    ceil_mode: bool = False
    indices: bool = False
    data: str = "normal"
    config: dict = field(default_factory=dict)
    seed: int = 0
    padding_end: tuple = None

    @property
    def parameters(self):
        return self.kernel, self.stride or self.kernel, self.padding, self.dilation, self.ceil_mode

    @property
    def dtype(self):
        return self.config.get("dtype", "bf16")

    @property
    def options(self):
        end = {} if self.padding_end is None else {"padding_end": self.padding_end}
        return {**self.config, "dtype": self.dtype, **end}


def encode_bfp8(x):
    """Groups of 16 channels share their largest exponent; 7 bits round half away, up to 127."""
    channels = x.shape[-1]
    groups = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, -channels % 16)]).astype(np.float64)
    groups = groups.reshape(*x.shape[:-1], -1, 16)
    unit = np.ldexp(1.0, np.frexp(np.abs(groups).max(-1, keepdims=True))[1] - 7)
    steps = np.minimum(np.floor(np.abs(groups) / unit + 0.5), 127)
    return np.copysign(steps * unit, groups).reshape(*x.shape[:-1], -1)[..., :channels].astype("f4")


def rounded(x, dtype):
    if dtype == "bfp8_b":
        return encode_bfp8(x)
    kind = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}[dtype]
    return np.where(np.isnan(x), x, torch.from_numpy(x).to(kind).float().numpy())


def make_input(case):
    random = np.random.default_rng(case.seed)
    x = random.standard_normal(case.shape, dtype=np.float32)
    if case.data == "negative":
        x = -1 - np.abs(x)
    elif case.data == "ties":
        x = np.round(x)  # with zeros of both signs
    elif case.data == "huge":
        x = np.ldexp(x, 100)
    elif case.data == "wide":
        x = np.ldexp(np.copysign(0.5 + np.abs(x) % 0.49, x), random.integers(-120, 129, case.shape))
    elif case.data == "one NaN":
        x.flat[random.integers(x.size)] = np.copysign(np.nan, random.choice([-1, 1]))
    elif case.data == "special":
        specials = np.array([np.nan, np.copysign(np.nan, -1), np.inf, -np.inf, -np.inf], "f4")
        chosen = random.random(case.shape) < random.choice([0.02, 0.3, 0.9])
        x[chosen] = random.choice(specials[random.choice([0, 1, 3]):], chosen.sum())
    return rounded(x.astype(np.float32), case.dtype)


def torch_with_padding_end(case, planes):
    """torch pads both ends alike, so the bottom and the right are padded explicitly, with -inf.

    They come after every real pixel of a window, so they win no tie. In ceil mode torch then keeps
    windows that start in them, which in its own padding it would drop.
    """
    kernel, stride, padding, dilation, _ = case.parameters
    padded = torch.nn.functional.pad(planes, (0, case.padding_end[1], 0, case.padding_end[0]),
                                     value=-np.inf)
    # How many windows there are is for torch to say, with both ends padded explicitly.
    both = torch.nn.functional.pad(padded, (padding[1], 0, padding[0], 0))
    counts = torch.nn.functional.max_pool2d(both, kernel, stride, 0, dilation, case.ceil_mode).shape
    height, width = np.minimum(counts[-2:], -(-np.add(planes.shape[-2:], padding) // stride))
    # More padding gives torch room for at least that many.
    padded = torch.nn.functional.pad(padded, (0, stride[1], 0, stride[0]), value=-np.inf)
    values, indices = (result[..., :height, :width] for result in torch.nn.functional.max_pool2d(
        padded, kernel, stride, padding, dilation, return_indices=True))
    return values, indices // padded.shape[-1] * planes.shape[-1] + indices % padded.shape[-1]


def reference(case, x):
    planes = torch.from_numpy(x).movedim(-1, -3).contiguous()
    if case.padding_end is None:
        results = torch.nn.functional.max_pool2d(planes, *case.parameters, return_indices=True)
    else:
        results = torch_with_padding_end(case, planes)
    return [result.movedim(-3, -1).contiguous().numpy() for result in results]


def check(device, case):
    """Runs a case, holds it to torch, and returns the device's arrays."""
    x = make_input(case)
    values, indices = reference(case, x)
    got = device.max_pool2d(x, *case.parameters, case.indices, **case.options)
    got = got if case.indices else (got,)
    # Dilation can carry a window over the image; torch's index for it then names no pixel.
    empty = np.isinf(reference(case, np.zeros_like(x[..., :1]))[0])
    out_dtype = case.config.get("out_dtype", case.dtype)
    compared = ~np.broadcast_to(empty & (out_dtype == "bfp8_b"), values.shape)
    assert got[0].shape == values.shape, case
    np.testing.assert_array_equal(got[0][compared], rounded(np.where(compared, values, 0),
                                                            out_dtype)[compared], str(case))
    if case.indices:
        np.testing.assert_array_equal(got[1] * ~empty, indices * ~empty, str(case))
    return got


def random_axis(random, largest):
    kernel = int(random.choice([1, 2, 2, 3, 3, 3, 4, 5, 6, 7, 9, 13, 16, 17, 23]))
    stride = int(random.choice([1, 1, 2, 2, 3, 5, kernel]))
    dilation = int(random.choice([1] * 10 + [2, 3, 7]))
    padding = int(random.integers(kernel // 2 + 1))
    least = max((kernel - 1) * dilation + 1 - 2 * padding, 1)
    size = least + int(random.integers(largest) * random.random())
    return size, kernel, stride, padding, dilation


def random_case(seed, values=40_000):
    """Any parameters, formats and places, with about `values` values at most."""
    random = np.random.default_rng(seed)
    while True:
        size, *pairs = zip(random_axis(random, 40), random_axis(random, 90))
        channels = int(random.choice([1, 6, 16, 20, 48, 64, 80, 128, 144, 280, 600, 1100]))
        shape = (int(random.choice([1, 1, 2, 5])), *size, channels)
        if np.prod(shape[:-1]) * max(channels, 16) <= values:
            break
    dtype = str(random.choice(DTYPES, p=[0.5, 0.15, 0.1, 0.25]))
    out_dtype = str(random.choice(DTYPES)) if random.random() < 0.3 else dtype
    data = ["normal", "negative", "ties"]
    if "bfp8_b" not in (dtype, out_dtype):
        data += ["special", "one NaN"] + ["wide"] * (dtype != "fp16")
    config = {"dtype": dtype, "out_dtype": out_dtype, "cores": int(random.choice([1, 1, 2, 3, 7])),
              "layout": str(random.choice(["row-major", "tiled"])),
              "memory": "l1" if random.random() < 0.4 and values <= 40_000 else "dram"}
    return Case(shape, *pairs, ceil_mode=bool(random.integers(2)), indices=random.random() < 0.25,
                data=str(random.choice(data)), config=config, seed=seed)


def with_padding_end(case):
    """The same case, on an image that is large enough for any padding at the end."""
    random = np.random.default_rng(case.seed)
    end = tuple(int(random.integers(kernel // 2 + 1)) for kernel in case.kernel)
    size = np.add(case.shape[1:3], np.maximum(np.subtract(case.padding, end), 0)).tolist()
    return replace(case, shape=(case.shape[0], *size, case.shape[3]), padding_end=end)


def paths_taken(trace):
    """For each core in a timeline of the modelled device, the paths in the order that it ran them.

    Only GMPOOL has operands in SrcB, which unpacker 1 loads. Only SFPSWAP keeps the SFPU busy for
    longer than it takes to set that up.
    """
    set_up_cycles = 32
    events = json.loads(trace.read_text())["traceEvents"]
    units = {event["tid"]: event["args"]["name"] for event in events
             if event["name"] == "thread_name"}
    spans = defaultdict(lambda: defaultdict(list))
    for event in events:
        if event["ph"] == "X":
            spans[event["pid"]][units[event["tid"]]].append((event["ts"], event["dur"] * 1000))
    taken = []
    for core in spans.values():
        ends = {"GMPOOL": max(core["unpacker 1"])} if core["unpacker 1"] and core["FPU"] else {}
        if sum(cycles for _, cycles in core["SFPU"]) > set_up_cycles:
            ends["SFPSWAP"] = max(core["SFPU"])
        taken.append(tuple(sorted(ends, key=ends.get)))
    return [paths for paths in taken if paths]


def network_cases():
    for name, numbers in re.findall(r'LAYER\("(\w+)",(.*)\)', NETWORKS.read_text()):
        n = [int(number) for number in numbers.split(",")]
        yield name, Case(tuple(n[:4]), *zip(n[4:12:2], n[5:12:2]), ceil_mode=bool(n[12]))
