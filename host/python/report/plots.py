"""Error against input, one panel a format."""

from pathlib import Path
from typing import Any, Optional

import numpy as np
from matplotlib.figure import Figure

from .ops import Json, Op
from .table import error_text

MOST_POINTS = 300_000
LAYERS = 40
TICK_EXPONENTS = (-126, -32, -14, -6, -2, 0, 2, 6, 16, 32, 128)
SIGNS = ((False, "x > 0", "tab:blue"), (True, "x < 0", "tab:orange"))


def position(x: Any) -> Any:
    """A logarithmic axis that gives most of its room to the binades near 1."""
    return np.arcsinh(np.log2(np.abs(np.asarray(x, dtype=np.float64))) / 4)


def read_errors(path: Path) -> Any:
    points = np.fromfile(path, dtype=np.float32).reshape(-1, 2)
    points = points[np.isfinite(points[:, 0]) & (points[:, 0] != 0)]
    return np.random.default_rng(0).permutation(points)[:MOST_POINTS]


def draw_panel(axes: Any, dtype: str, points: Any, result: Optional[Json], bound: float) -> None:
    # In turns, so that neither sign hides the other.
    for layer, part in enumerate(np.array_split(points, LAYERS)):
        for negative, label, colour in SIGNS:
            x, error = part[np.signbit(part[:, 0]) == negative].T
            axes.plot(position(x), error, ".", ms=1.5, alpha=0.5, color=colour,
                      label=None if layer else label)
    worst = [case for case in (result["worst"] if result else []) if case["inputs"][-1]]
    axes.plot(position([case["inputs"][-1] for case in worst]), [case["ulp"] for case in worst],
              "x", color="tab:red", label="worst of the whole sweep")

    if dtype == "bfp8_b":
        axes.set_ylabel("steps of the group")
    else:
        axes.set_ylabel("ULP")
        for sign in (-1, 1):
            axes.axhline(sign * bound, color="grey", linestyle="--", linewidth=1)
    axes.set_xticks(position(np.exp2(TICK_EXPONENTS)), [f"$2^{{{e}}}$" for e in TICK_EXPONENTS])
    axes.set_xlabel("|x|")
    axes.set_title(f"{dtype}, largest error: {error_text(result).strip('*')}")


def draw(op: Op, errors: dict[str, Any], results: Json, path: Path) -> None:
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    figure.suptitle(f"Error of {op.name}; the dashed lines are its bound", x=0.02, ha="left")
    for axes, (dtype, points) in zip(figure.subplots(2, 2).flat, errors.items()):
        draw_panel(axes, dtype, points, results[dtype], op.kernel(dtype)["max_ulp"])
    handles = figure.axes[0].get_legend_handles_labels()
    legend = figure.legend(*handles, loc="upper right", ncols=3, fontsize="small", frameon=False)
    for marker in legend.get_lines():
        marker.set(markersize=7, alpha=1)
    figure.savefig(path, dpi=100)
