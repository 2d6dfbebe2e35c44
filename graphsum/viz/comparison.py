"""The picture of a comparison."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from graphsum.viz.saving import literal, save_picture

_LABEL_WIDTH = 36

History = Sequence[Mapping[str, Any]]


def plot_comparison(
    scores: Mapping[str, Sequence[float]], metric: str, histories: Mapping[str, History], path: Path
) -> None:
    """Draw each system's score, with a dot for each seed, and beside that its validation loss in training.

    Args:
        scores: By system, a score for each seed.
        metric: The name of the scores.
        histories: For each trained system, the entries of one run's metrics.jsonl.
        path: A .png, .svg or .pdf file.
    """
    names = sorted(scores, key=lambda name: fmean(scores[name]))
    labels = {name: "\n".join(textwrap.wrap(literal(name).replace(",", ", "), _LABEL_WIDTH)) for name in names}
    lines_each = max(label.count("\n") + 1 for label in labels.values())
    figure = Figure(figsize=(14, max(3.6, (0.15 + 0.15 * lines_each) * len(names) + 1)), layout="constrained")
    ranking, curves = figure.subplots(1, 2)
    _plot_ranking(ranking, {name: scores[name] for name in names}, set(histories))
    ranking.set_yticks(range(len(names)), labels.values())
    ranking.set(xlabel=f"{metric}: each seed, and the mean", ylim=(-0.7, len(names) - 0.3))

    curves.set_prop_cycle(cycler(linestyle=["-", "--", ":"]) * rcParams["axes.prop_cycle"])
    shown = [name for name in reversed(names) if name in histories]
    for name in shown:
        epochs = [entry["epoch"] for entry in histories[name]]
        losses = [entry["valid"]["loss"] for entry in histories[name]]
        curves.plot(epochs, losses, marker=".")
    curves.set(xlabel="epoch", ylabel="validation loss of the first seed")
    curves.legend(
        curves.lines, [labels[name] for name in shown], loc="upper left", bbox_to_anchor=(1, 1), frameon=False
    )
    for axes in (ranking, curves):
        axes.grid(alpha=0.3)
    save_picture(figure, path)


def _plot_ranking(axes: Axes, scores: Mapping[str, Sequence[float]], trained: set[str]) -> None:
    """The trained systems set the scale. A score far from theirs is written at the edge."""
    own = [score for name in trained for score in scores[name]]
    margin = max(0.1, (max(own) - min(own)) / 2)
    low, high = axes.set_xlim(min(own) - margin, max(own) + margin)
    for row, (name, values) in enumerate(scores.items()):
        mean = fmean(values)
        color = "C0" if name in trained else "gray"
        axes.plot(mean, row, "|", color=color, markersize=14, markeredgewidth=2)
        axes.plot(values, [row] * len(values), "o", color=color, alpha=0.5, markersize=5)
        if mean < low:
            axes.text(low, row, f" ← {mean:.2f}", color=color, va="center")
        elif mean > high:
            axes.text(high, row, f"{mean:.2f} → ", color=color, va="center", ha="right")
