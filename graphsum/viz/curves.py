"""The picture of a run's progress."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from graphsum.viz.saving import save_picture


def plot_curves(history: Sequence[Mapping[str, Any]], path: Path) -> None:
    """Draw the entries of a run's metrics.jsonl: the losses, and each validation metric beside them.

    Args:
        history: The entries, of which at least one is marked `best`.
        path: A .png, .svg or .pdf file.
    """
    names = list(history[0]["valid"])
    figure = Figure(figsize=(5 * len(names), 3.6), layout="constrained")
    best = [entry for entry in history if entry["best"]][-1]
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        for split, label, color in (("train", "training", "C0"), ("valid", "validation", "C1")):
            # Starting weights are validated before there is a training loss.
            if points := [(entry["epoch"], entry[split][name]) for entry in history if name in entry[split]]:
                axes.plot(*zip(*points, strict=True), ".-", label=label, color=color)
        axes.plot(best["epoch"], best["valid"][name], "k*", markersize=10, label="best model")
        axes.set(xlabel="epoch", ylabel="loss (nats per target)" if name == "loss" else name)
        axes.grid(alpha=0.3)
        axes.legend()
    save_picture(figure, path)
