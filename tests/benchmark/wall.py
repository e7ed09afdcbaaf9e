"""Wall times of every op and format through the shell, the C library and Python, side by side.

Each is the least of a few runs, from a float32 array to a float32 array. The shell's includes
starting QEMU and the files; the others are later launches on a booted device.
"""

import argparse
import itertools
import json
import math
import os
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np

import cradle

BUILD = Path(os.environ["CRADLE_BUILD"])
TTSIM = os.environ.get("TTSIM")
SIZES = {"small": 1024, "medium": 1000 * 1024, "large": 2**24}

# None of these is among the shapes that `cradle bench` lists.
MATRICES = {"small": (19, 50), "medium": (700, 1500), "large": (3000, 5500)}
PRODUCTS = {"small": (19, 50, 27), "medium": (300, 500, 400), "large": (900, 1300, 1100)}
IMAGES = {"small": ((1, 9, 11, 5), 2, 2, 0), "medium": ((3, 67, 73, 72), 4, 3, 1),
          "large": ((5, 210, 190, 80), 3, 2, 1)}


def case_of(op, size):
    """The operands' shapes and the parameters, for an entry of the table of ops."""
    parameters = {parameter["name"] for parameter in op["parameters"]}
    if op["elementwise"]:
        return [(SIZES[size],)] * op["arity"], {}
    if "kernel_size" in parameters:
        shape, *window = IMAGES[size]
        return [shape], dict(zip(("kernel_size", "stride", "padding"), window))
    if op["name"] == "matmul":
        return [PRODUCTS[size][:2], PRODUCTS[size][1:]], {}
    shape = MATRICES[size]
    return [shape] + [shape[1:]] * (op["arity"] - 1), {"dim": -1} if "dim" in parameters else {}


def least(work, repeats):
    return min(timeit.repeat(work, number=1, repeat=repeats))


def peak_megabytes(command):
    """Of the program and its QEMU together, with the memory that they share counted once."""
    run, peak = subprocess.Popen(command), 0
    while run.poll() is None:
        try:
            pids = [run.pid, *open(f"/proc/{run.pid}/task/{run.pid}/children").read().split()]
            peak = max(peak, sum(int(line.split()[1]) for pid in pids
                                 for line in open(f"/proc/{pid}/smaps_rollup")
                                 if line.startswith("Pss:")))
        except OSError:
            pass
        time.sleep(0.005)
    return peak / 1024


def measure(op, dtype, size, folder):
    name, (shapes, parameters) = op["name"], case_of(op, size)
    arrays = [((np.arange(math.prod(shape)) % 801 - 400) / 50).astype(np.float32).reshape(shape)
              for shape in shapes]
    files = [folder / f"{i}.npy" for i in range(len(arrays))]
    for file, array in zip(files, arrays):
        np.save(file, array)
    repeats = {"small": 9, "medium": 3, "large": 1}[size]
    command = [BUILD / "bin/cradle", "run", name, *files, "--dtype", dtype, "-o", folder / "y.npy",
               *(f"--{key.replace('_', '-')}={value}" for key, value in parameters.items())]
    written = ["x".join(map(str, shape)) for shape in shapes]
    library = [name, *written, *(f"{key}={value}" for key, value in parameters.items())]

    def python():
        cradle.run(name, *arrays, dtype=dtype, **parameters)

    def through_c(device):
        return float(subprocess.check_output([BUILD / "tests/benchmark/library", device, dtype,
                                              *map(str, [repeats, *library])]))

    python()
    times = [least(lambda: subprocess.run(command, check=True), repeats), through_c("qemu"),
             least(python, repeats)]
    line = f"{name + ' ' + written[0]:<34}{dtype:<7}" + "".join(f"{1e3 * t:>10.2f}" for t in times)
    peak = peak_megabytes(command)
    line += f"{peak:>9.0f}"
    if TTSIM:
        theirs = through_c(f"ttsim:{TTSIM}")
        line += f"{1e3 * theirs:>11.2f}{theirs / times[1]:>8.1f}x"
    print(line, flush=True)
    return [*(1e3 * t for t in times), peak]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ops", nargs="+", default=cradle.ops())
    parser.add_argument("--dtypes", nargs="+", default=["bf16", "fp32", "fp16", "bfp8_b"])
    parser.add_argument("--sizes", nargs="+", default=SIZES, choices=SIZES)
    chosen = parser.parse_args()
    listed = json.loads(subprocess.check_output([BUILD / "bin/cradle", "ops", "--json"]))

    print(f"{'op and values':<34}{'dtype':<7}{'shell ms':>10}{'C ms':>10}{'Python ms':>10}"
          f"{'peak MB':>9}" + (f"{'ttsim C ms':>11}{'ratio':>9}" if TTSIM else ""))
    groups = {}
    with tempfile.TemporaryDirectory() as folder:
        for op in (op for op in listed if op["name"] in chosen.ops):
            for dtype, size in itertools.product(chosen.dtypes, chosen.sizes):
                group = "elementwise" if op["elementwise"] else "other", size
                groups.setdefault(group, []).append(measure(op, dtype, size, Path(folder)))
    for (kind, size), rows in sorted(groups.items()):
        for label, (*times, peak) in ("median", np.median(rows, 0)), ("worst", np.max(rows, 0)):
            print(f"{f'{label} of {len(rows)} {kind}, {size}':<41}"
                  + "".join(f"{t:>10.2f}" for t in times) + f"{peak:>9.0f}")


if __name__ == "__main__":
    main()
