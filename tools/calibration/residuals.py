"""Prints the timing model's figure beside each one measured on silicon, as a Markdown table."""
import argparse
import csv
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

CHIP = os.environ["CRADLE_CHIP"]
HERE = Path(__file__).resolve().parent
(CLOCK_MHZ,) = re.findall(r"CLOCK_MHZ *= *(\d+)",
                          (HERE.parents[1] / "firmware/hw" / CHIP / "timing.h").read_text())
DRAM_VALUES = 2**24


def loop_cycles(build: Path, loop: str) -> float:
    command = [f"{build}/bin/cradle", "load", "--arg", loop, f"{build}/{CHIP}/calibration/loops"]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    ((cycles, tiles),) = re.findall(r"(\d+) cycles for (\d+) tiles", printed)
    return int(cycles) / int(tiles)


def identity_us(build: Path, dtype: str) -> float:
    with tempfile.TemporaryDirectory() as directory:
        values, stats = Path(directory, "x.npy"), Path(directory, "stats.json")
        np.save(values, np.zeros(DRAM_VALUES, np.int8))
        subprocess.run([f"{build}/bin/cradle", "run", f"{build}/{CHIP}/calibration/dram", values,
                        "-o", values, "--dtype", dtype, "--stats", stats], check=True)
        return int(json.loads(stats.read_text())["cycles"]) / int(CLOCK_MHZ)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    build = parser.parse_args().build

    print("| Loop | Silicon | Modelled | Unit | Residual | Source |\n|---|--:|--:|---|--:|---|")
    with open(HERE / CHIP / "silicon.csv") as table:
        for row in csv.DictReader(table):
            measure = identity_us if row["unit"] == "us" else loop_cycles
            modelled = measure(build, row["program"])
            residual = modelled / int(row["silicon"]) - 1
            print(f"| {row['what']} | {row['silicon']} | {modelled:.0f} | {row['unit']} "
                  f"| {residual:+.1%} | {row['source']} |", flush=True)


if __name__ == "__main__":
    main()
