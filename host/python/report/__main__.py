"""Records the stale sweeps, or writes the table and the plots."""

import argparse
import sys
from pathlib import Path

from . import plots, table
from .ops import DTYPES, ROOT, Json, Op, find_ops

PLOTTED_FP32_INPUTS = 1 << 20
PLOT_IN_DOCS = "i1"


def record_sweeps(ops: list[Op]) -> bool:
    passed = True
    for op in ops:
        if op.record():
            continue
        result = op.measure("fp32")
        if result["passed"]:
            op.write_record(result)
            print(f"{op.name}: {table.error_text(result)}, recorded", flush=True)
        else:
            print(f"{op.name} fails: {result['counts']}", *result["wrong"], sep="\n  ", flush=True)
            passed = False
    return passed


def measure_and_plot(op: Op, directory: Path) -> Json:
    dump = directory / f"{op.name}.errors"
    results: Json = {}
    errors = {}
    for dtype in DTYPES:
        sample = ["--sample", str(PLOTTED_FP32_INPUTS)] if dtype == "fp32" else []
        results[dtype] = op.measure(dtype, "--errors", str(dump), *sample)
        errors[dtype] = plots.read_errors(dump)
    dump.unlink()
    results["fp32"] = op.record()
    plots.draw(op, errors, results, directory / f"{op.name}.png")
    print(f"{op.name:12}", *(f"{dtype} {table.error_text(results[dtype])}" for dtype in DTYPES[:3]),
          sep="  ", flush=True)
    return results


def write_report(ops: list[Op], directory: Path, into_docs: bool) -> bool:
    directory.mkdir(parents=True, exist_ok=True)
    results = {op.name: measure_and_plot(op, directory) for op in ops}
    page = (ROOT / "docs" if into_docs else directory) / "ops.md"
    page.write_text(table.page(ops, results))
    if into_docs:
        (ROOT / "docs/error.png").write_bytes((directory / f"{PLOT_IN_DOCS}.png").read_bytes())
    print(f"\n{table.means(ops)}\nThe table is in {page}, and the plots are in {directory}.")
    return all(result and result["passed"] for op in results.values() for result in op.values())


def main() -> None:
    parser = argparse.ArgumentParser(prog="report", description=__doc__)
    parser.add_argument("job", choices=["sweeps", "report"])
    parser.add_argument("build", type=Path)
    parser.add_argument("ops", nargs="*", help="default: all")
    arguments = parser.parse_args()

    ops = [op for op in find_ops(arguments.build) if op.name in arguments.ops or not arguments.ops]
    if unknown := set(arguments.ops) - {op.name for op in ops}:
        parser.error(f"no such op: {', '.join(sorted(unknown))}")
    if arguments.job == "sweeps":
        passed = record_sweeps(ops)
    else:
        passed = write_report(ops, arguments.build / "report", into_docs=not arguments.ops)
    sys.exit(0 if passed else 1)


main()
