"""A suite's figures as a table and as a picture."""

import statistics
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from tabulate import tabulate

from benchmarks.gnn_vs_ast_trans.suites import ENCODERS, WITH_FLOW
from graphsum.viz.saving import save_picture

Systems = dict[str, dict[str, Any]]

_COSTS = ("ms a step", "MB a step")


def table(systems: Systems) -> str:
    """Markdown. ± is the standard deviation over seeds."""
    rows = [
        {
            "System": system,
            **{f"`{metric}`": _spread(values) for metric, values in figures["test"].items()},
            "Parameters": f"{figures['parameters']:,}",
            **{cost: f"{figures[cost]:,.0f}" for cost in _COSTS if cost in figures},
        }
        for system, figures in systems.items()
    ]
    return tabulate(rows, headers="keys", tablefmt="github", disable_numparse=True)


def plot(systems: Systems, metric: str, title: str, path: Path) -> None:
    """The main metric against training time, with a dot for each seed, and against tree size."""
    figure = Figure(figsize=(11, 4), layout="constrained")
    by_time, by_size = figure.subplots(1, 2)
    for system, figures in systems.items():
        if "ms a step" not in figures:
            continue
        color = f"C{list(ENCODERS).index(system.removesuffix(WITH_FLOW))}"
        has_flow = system.endswith(WITH_FLOW)
        style = {"color": color, "marker": "o", "markerfacecolor": color if has_flow else "none"}
        scores = figures["test"][metric]
        by_time.plot([figures["steps"] * figures["ms a step"] / 60_000] * len(scores), scores, linestyle="", **style)
        sizes = figures["by size"]
        by_size.plot(list(sizes), list(sizes.values()), linestyle="-" if has_flow else ":", label=system, **style)
    by_time.set(xlabel="minutes of training, for the same steps", ylabel=f"test {metric}", xlim=0)
    by_size.set(xlabel="nodes in the tree")
    by_size.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for axes in (by_time, by_size):
        axes.grid(alpha=0.3)
    figure.suptitle(title)
    save_picture(figure, path)


def _spread(values: list[float]) -> str:
    return f"{statistics.fmean(values):.2f}" + (f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else "")
