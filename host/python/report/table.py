"""docs/ops.md: each op's error and slots beside the vendor's."""

import math
import statistics
from typing import Optional

from .ops import Json, Op

COMPARED = ("bf16", "fp32")

HEAD = """\
# The elementwise ops

`make report` writes this page. ULP is the largest error over every input, rounded up; an op of two
operands is measured on a grid ([accuracy.md](accuracy.md)). Slots are issue cycles for a row of 32
values, counted by the model.

The vendor's ULP figures are Tenstorrent's own, for ttnn 0.78.0 on a card
(`tenstorrent/tt-eltwise-accuracy-report`). Its slots are those of its newest kernels that could be
found (tt-llk of April 2026 and later tt-metal sources), compiled with SFPI 6.12 and counted on
ttsim; fp32 i0 is an estimate. A newer compiler may do better, so a narrow win is unproven.
"""


def error_text(result: Optional[Json]) -> str:
    if result is None:
        return "not swept"
    if not result["passed"]:
        return "**fails**"
    if result["bound"] == 0:
        return "exact"
    return f"{math.ceil(result['max_ulp'] * 1000) / 1000:.3f}"


def figure(kernel: Json, key: str) -> str:
    return f"{kernel[key]:g}" if key in kernel else ""


def speedup(kernel: Json) -> Optional[float]:
    return kernel["vendor_slots"] / kernel["slots"] if kernel.get("vendor_slots") else None


def markdown(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] + ["--:"] * (len(headings) - 1), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def comparison(ops: list[Op], results: dict[str, Json]) -> str:
    rows = []
    for op in ops:
        cells = [f"`{op.name}`"]
        for dtype in COMPARED:
            kernel = op.kernel(dtype)
            cells += [error_text(results[op.name][dtype]), figure(kernel, "vendor_ulp")]
            cells += [figure(kernel, "slots"), figure(kernel, "vendor_slots")]
        rows.append(cells)
    columns = [(f"{dtype} ULP", "vendor", f"{dtype} slots", "vendor") for dtype in COMPARED]
    return markdown(["Op", *(heading for group in columns for heading in group)], rows)


def means(ops: list[Op]) -> str:
    rows = []
    for dtype in COMPARED:
        ratios = [ratio for op in ops if (ratio := speedup(op.kernel(dtype)))]
        if ratios:
            rows.append([dtype, str(len(ratios)), f"{statistics.geometric_mean(ratios):.2f}"])
    return markdown(["Format", "Ops compared", "Vendor's slots over ours, geometric mean"], rows)


def details(ops: list[Op], results: dict[str, Json]) -> str:
    def share(result: Optional[Json]) -> str:
        return f"{math.floor(result['correctly_rounded'] * 1e4) / 100:.2f}%" if result else ""

    rows = [
        [f"`{op.name}`", error_text(results[op.name]["fp16"]), figure(op.kernel("fp16"), "slots")]
        + [figure(op.kernel("bfp8_b"), "slots")]
        + [share(results[op.name][dtype]) for dtype in ("bf16", "fp16", "fp32")]
        for op in ops
    ]
    shares = [f"{dtype} correctly rounded" for dtype in ("bf16", "fp16", "fp32")]
    return markdown(["Op", "fp16 ULP", "fp16 slots", "bfp8_b slots", *shares], rows)


def page(ops: list[Op], results: dict[str, Json]) -> str:
    """`results[name][dtype]` is what `cradle ulp` found, or None."""
    sections = [HEAD, "## Beside the vendor's\n", comparison(ops, results), means(ops)]
    return "\n".join([*sections, "## Other formats, and rounding\n", details(ops, results)])
