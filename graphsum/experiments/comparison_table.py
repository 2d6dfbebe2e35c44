"""A comparison as Markdown, CSV or LaTeX."""

import csv
import io
import re
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Literal, NamedTuple

from tabulate import tabulate

from graphsum.experiments.system import System

TableFormat = Literal["markdown", "csv", "latex"]


class Cell(NamedTuple):
    value: float | None
    style: str  # a format specification
    spread: float | None = None  # the standard deviation over seeds


class Row(NamedTuple):
    name: str
    cells: dict[str, Cell]  # by column


def table(systems: Sequence[System], metrics: Sequence[str], format_: TableFormat = "markdown") -> str:
    """A row for each system. In CSV, figures are not rounded and each spread has a column of its own."""
    rows = [Row(system.name, _cells(system, metrics[0])) for system in systems]
    if format_ == "csv":
        return _csv(rows, spreads=len(metrics) + 1)
    texts = [[_escaped(name, format_), *(_text(cell, format_) for cell in cells.values())] for name, cells in rows]
    headers = list(rows[0].cells)
    style = "pipe" if format_ == "markdown" else "latex_raw"
    return tabulate(
        texts, ["system", *headers], style, disable_numparse=True, colalign=["left", *["right"] * len(headers)]
    )


def _cells(system: System, first_metric: str) -> dict[str, Cell]:
    scores = system.scores | {f"{first_metric} without repeats": [score.value for score in system.without_repeats]}
    return {
        **{name: _over_seeds(values) for name, values in scores.items()},
        "p": Cell(system.p_value, ".3f"),
        "seeds": Cell(len(system.runs) or None, "d"),
        "parameters (M)": Cell(system.runs[0].parameters / 1e6 if system.runs else None, ".2f"),
        "examples/s": Cell(system.cost("examples_per_second"), ",.0f"),
        "peak memory (MB)": Cell(system.peak_megabytes, ",.0f"),
    }


def _over_seeds(values: Sequence[float]) -> Cell:
    return Cell(fmean(values) if values else None, ".2f", spread=stdev(values) if len(values) > 1 else None)


def _text(cell: Cell, format_: TableFormat) -> str:
    value, style, spread = cell
    sign = "±" if format_ == "markdown" else r"$\pm$"
    return "" if value is None else f"{value:{style}}" + ("" if spread is None else f" {sign} {spread:{style}}")


def _escaped(name: str, format_: TableFormat) -> str:
    if format_ == "markdown":
        return re.sub(r"[\\`*_|<>\[\]$&~]", r"\\\g<0>", name)
    symbols = re.sub(r"[\\{}$&#^_%~<>|\[\]]", lambda sign: rf"\symbol{{{ord(sign[0])}}}", name)
    return symbols.replace(r"\symbol{95}", r"\_")


def _csv(rows: list[Row], spreads: int) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    headers = list(rows[0].cells)
    writer.writerow(["system", *headers, *(f"{header} sd" for header in headers[:spreads])])
    for name, cells in rows:
        values = [cell.value for cell in cells.values()]
        deviations = [cell.spread for cell in cells.values()]
        # A spreadsheet would run a name that starts like a formula.
        writer.writerow([f"'{name}" if name.startswith(("=", "+", "-", "@")) else name, *values, *deviations[:spreads]])
    return stream.getvalue().removesuffix("\n")
