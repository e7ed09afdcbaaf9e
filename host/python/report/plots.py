"""Error against input, one panel a format."""

from pathlib import Path
from typing import Any, Optional

import numpy as np
from matplotlib.figure import Figure

from .ops import Json, Op

MOST_POINTS = 300_000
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
    for negative, label, colour in SIGNS:
        x, error = points[np.signbit(points[:, 0]) == negative].T
        axes.plot(position(x), error, ".", ms=1, alpha=0.4, color=colour, label=label)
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
    axes.set_title(f"{dtype}: at most {result['max_ulp']:.3f}" if result else f"{dtype}: a sample")


def draw(op: Op, errors: dict[str, Any], results: Json, path: Path) -> None:
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    figure.suptitle(f"Error of {op.name}; the dashed lines are its bound")
    for axes, (dtype, points) in zip(figure.subplots(2, 2).flat, errors.items()):
        draw_panel(axes, dtype, points, results[dtype], op.kernel(dtype)["max_ulp"])
    legend = figure.axes[0].legend(loc="lower left", fontsize="small")
    for marker in legend.get_lines():
        marker.set(markersize=7, alpha=1)
    figure.savefig(path, dpi=100)
