"""docs/ops.md: each op's error and slots beside the vendor's."""

import math
import statistics
from typing import Optional

from .ops import CHIP, DTYPES, Json, Op, on_each_chip

COMPARED = ("bf16", "fp32")

HEAD = """\
# The elementwise ops

`make report` writes this page. ULP is the largest error over every input, or with
[several operands](accuracy.md#several-operands) over a search, rounded up. Slots are issue cycles
for a row of 32 values, counted by the model. Those in parentheses are for a tile that holds a
[large angle](numerics.md#trigonometric-functions). Figures are {chip}'s, under the plain
[schedule](schedules.md), unless a heading says otherwise.

The vendor's figures, and their sources, are in [`vendor.def`](../host/sfpasm/emit/vendor.def): its
errors are Tenstorrent's own measurements on a card, and its slots were counted on ttsim. A newer
compiler may do better, so a narrow win is unproven.
"""


def error_text(result: Optional[Json]) -> str:
    if result is None:
        return "not swept"
    if not result["passed"]:
        return "**fails**"
    if result["bound"] == 0:
        return "exact"
    largest = max(result["max_ulp"], result.get("derived_ulp", 0))
    return f"{math.ceil(largest * 1000) / 1000:.3f}"


def figure(kernel: Json, key: str) -> str:
    return f"{kernel[key]:g}" if key in kernel else ""


def slots(kernel: Json) -> str:
    slow = figure(kernel, "slow_slots")
    return figure(kernel, "slots") + (f" ({slow})" if slow else "")


def with_macros(kernel: Json) -> Json:
    """A kernel that macros cannot shorten is the same under both schedules."""
    return dict(kernel.get("macro", kernel))


def both_schedules(kernel: Json) -> tuple[float, float]:
    return kernel["slots"], with_macros(kernel)["slots"]


def compared(ops: list[Op]) -> list[Op]:
    return [op for op in ops if op.kernel("bf16").get("vendor_slots")]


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
            cells += [slots(kernel), figure(kernel, "vendor_slots")]
        rows.append(cells)
    columns = [(f"{dtype} ULP", "vendor", f"{dtype} slots", "vendor") for dtype in COMPARED]
    return markdown(["Op", *(heading for group in columns for heading in group)], rows)


def mean_and_range(values: list[float]) -> str:
    return f"{statistics.geometric_mean(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def means(ops: list[Op]) -> str:
    rows = []
    for dtype in COMPARED if compared(ops) else ():
        kernels = [op.kernel(dtype) for op in compared(ops)]
        ratios = [[kernel["vendor_slots"] / both_schedules(kernel)[schedule] for kernel in kernels]
                  for schedule in (0, 1)]
        rows.append([dtype, str(len(kernels)), *map(mean_and_range, ratios)])
    return markdown(["Format", "Ops compared", "Vendor's slots over ours: geometric mean and range",
                     "with macros"], rows)


def slots_on_chip(ops: list[Op]) -> str:
    def mean_row(title: str, chosen: list[Op]) -> list[str]:
        means = (statistics.geometric_mean(both_schedules(op.kernel(dtype))[schedule]
                                           for op in chosen)
                 for dtype in DTYPES for schedule in (0, 1))
        return [title.format(len(chosen)), *(f"{mean:.2f}" for mean in means), ""]

    rows = [[f"`{op.name}`"]
            + [cell for kernel in map(op.kernel, DTYPES)
               for cell in (slots(kernel), figure(with_macros(kernel), "slots"))]
            + [error_text(op.record())] for op in ops]
    groups = {"Geometric mean of the {} compared": compared(ops),
              "Of all {} that take slots": [op for op in ops if op.kernel("bf16")["slots"]]}
    rows += [mean_row(title, chosen) for title, chosen in groups.items() if chosen]
    headings = [heading for dtype in DTYPES for heading in (dtype, "macros")]
    return markdown(["Op", *headings, "fp32 ULP"], rows)


def details(ops: list[Op], results: dict[str, Json]) -> str:
    def share(result: Optional[Json]) -> str:
        return f"{math.floor(result['correctly_rounded'] * 1e4) / 100:.2f}%" if result else ""

    rows = [
        [f"`{op.name}`", error_text(results[op.name]["fp16"])]
        + [share(results[op.name][dtype]) for dtype in ("bf16", "fp16", "fp32")]
        for op in ops
    ]
    shares = [f"{dtype} correctly rounded" for dtype in ("bf16", "fp16", "fp32")]
    return markdown(["Op", "fp16 ULP", *shares], rows)


def page(ops: list[Op], results: dict[str, Json]) -> str:
    """`results[name][dtype]` is what `cradle ulp` found, or None."""
    sections = [HEAD.format(chip=CHIP.title())]
    sections += ["## Beside the vendor's\n", comparison(ops, results), means(ops)]
    sections += ["## fp16, and rounding\n", details(ops, results)]
    for chip, its_ops in on_each_chip(ops).items():
        sections += [f"## Slots on {chip.title()}\n", slots_on_chip(its_ops)]
    return "\n".join(sections)
