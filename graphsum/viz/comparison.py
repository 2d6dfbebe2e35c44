from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from graphsum.viz.saving import literal, save_picture

History = Sequence[Mapping[str, Any]]


def plot_comparison(
    scores: Mapping[str, Sequence[float]], metric: str, histories: Mapping[str, History], path: Path
) -> None:
    """Draw each system's score, with a dot for each seed, and beside that its validation loss in training."""
    figure = Figure(figsize=(12, max(3.6, 0.3 * len(scores) + 1)), layout="constrained")
    ranking, curves = figure.subplots(1, 2)
    names = sorted(scores, key=lambda name: fmean(scores[name]))
    for row, name in enumerate(names):
        color = "C0" if name in histories else "gray"
        ranking.plot(fmean(scores[name]), row, "|", color=color, markersize=14, markeredgewidth=2)
        ranking.plot(scores[name], [row] * len(scores[name]), "o", color=color, alpha=0.5, markersize=5)
    ranking.set_yticks(range(len(names)), map(literal, names))
    ranking.set(xlabel=f"{metric}: each seed, and the mean", ylim=(-0.7, len(names) - 0.3))

    curves.set_prop_cycle(cycler(linestyle=["-", "--", ":"]) * rcParams["axes.prop_cycle"])
    shown = [name for name in reversed(names) if name in histories]
    points = ([(entry["epoch"], entry["valid"]["loss"]) for entry in histories[name]] for name in shown)
    lines = [curves.plot(*zip(*each, strict=True), marker=".")[0] for each in points]
    curves.set(xlabel="epoch", ylabel="validation loss of the first seed")
    curves.legend(lines, map(literal, shown), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for axes in (ranking, curves):
        axes.grid(alpha=0.3)
    save_picture(figure, path)
