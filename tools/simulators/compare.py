"""Prints the CPU time of a launch under QEMU and on ttsim, with its tensors on a booted device."""
import argparse
import ctypes
import os
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple, Sequence

import numpy as np

import cradle

ROUNDS = 5
SQUARE, LARGE, IMAGES = (1024, 1024), (4096, 4096), (4, 64, 64, 64)
WINDOW = {"kernel_size": 3, "stride": 2, "padding": 1}


class Case(NamedTuple):
    op: str
    dtype: str = "bf16"
    memory: str = "dram"
    shape: tuple[int, ...] = SQUARE
    inputs: int = 1
    parameters: dict[str, Any] = {}


CASES = [
    Case("identity", memory="l1", shape=(2048, 2048)), Case("identity"),
    Case("identity", shape=LARGE), Case("identity", "fp32", shape=LARGE), Case("add", inputs=2),
    Case("round"), Case("floor", "fp16"), Case("i0", "bfp8_b"), Case("i0_bw", inputs=2),
    Case("exp", "fp32"), Case("i1", "fp32", "l1"),
    Case("max_pool2d", "bf16", "l1", IMAGES, parameters=WINDOW),
    Case("max_pool2d", "fp32", "l1", IMAGES, parameters=WINDOW),
    Case("max_pool2d", "bfp8_b", "dram", IMAGES, parameters=WINDOW),
    Case("avg_pool2d", "bf16", "l1", IMAGES, parameters=WINDOW),
    Case("sum", parameters={"dim": -1}), Case("sum", "fp32", parameters={"dim": 0}),
    Case("softmax"), Case("layer_norm"), Case("matmul", shape=(512, 512), inputs=2),
    Case("matmul", "fp32", shape=(256, 256), inputs=2), Case("transpose"),
    Case("transpose", "fp32"),
]


def cpu_seconds() -> float:
    """Of this process and its children. Unlike wall time, it does not count others' work."""
    own, clock, seconds = os.getpid(), ctypes.c_int(), time.process_time()
    for child in Path(f"/proc/{own}/task/{own}/children").read_text().split():
        ctypes.CDLL(None).clock_getcpuclockid(int(child), ctypes.byref(clock))
        seconds += time.clock_gettime(clock.value)
    return seconds


def launch_seconds(device: cradle.Device, case: Case, x: cradle.Tensor) -> float:
    start = cpu_seconds()
    device.run(case.op, *[x] * case.inputs, **case.parameters)
    return cpu_seconds() - start


def milliseconds(devices: Sequence[cradle.Device], case: Case) -> list[float]:
    """Each device's least. They take turns, so that both meet the same load on the machine."""
    values = np.random.default_rng(0).normal(0, 3, case.shape).astype(np.float32)
    layout = "row-major" if case.shape == IMAGES else "tiled"
    inputs = [device.upload(values, dtype=case.dtype, layout=layout, memory=case.memory)
              for device in devices]
    rounds = [[launch_seconds(device, case, x) for device, x in zip(devices, inputs)]
              for _ in range(ROUNDS)]
    return [min(seconds) * 1e3 for seconds in zip(*rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ttsim", help="the path of libttsim.so")
    parser.add_argument("ops", nargs="*", help="only these")
    asked = parser.parse_args()
    with cradle.Device(f"ttsim:{asked.ttsim}") as ttsim, cradle.Device(chip=ttsim.chip) as qemu:
        print(f"{qemu.chip}\n\n| Op | Format | Memory | Shape | QEMU, ms | ttsim, ms | Ratio |")
        print("|---|---|---|---|--:|--:|--:|")
        ratios = []
        for case in CASES:
            if case.op in (asked.ops or [case.op]):
                ours, theirs = milliseconds((qemu, ttsim), case)
                ratios.append(theirs / ours)
                print(f"| {case.op} | {case.dtype} | {case.memory} |",
                      "x".join(map(str, case.shape)),
                      f"| {ours:.1f} | {theirs:.1f} | {ratios[-1]:.1f} |", flush=True)
    if not ratios:
        parser.error("no case is of those ops")
    print(f"\nRatio: {geometric_mean(ratios):.1f} by geometric mean,",
          f"from {min(ratios):.1f} to {max(ratios):.1f}")


if __name__ == "__main__":
    main()
