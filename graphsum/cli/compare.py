from pathlib import Path
from typing import Annotated, Literal

import typer

from graphsum.cli.terminal import Overwrite, say, show


def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Evaluated runs, or folders that hold some.")],
    format_: Annotated[
        Literal["markdown", "csv", "latex"], typer.Option("--format", help="Of the table.")
    ] = "markdown",
    main: Annotated[str | None, typer.Option(metavar="NAME", help="The system to test the others against.")] = None,
    metric: Annotated[
        list[str] | None, typer.Option(metavar="M", help="A column. Repeatable. The first is the one that is tested.")
    ] = None,
    evaluation: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A folder in each run's evaluation/. By default test, or the one they share."
        ),
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="PICTURE", help="Draw the scores and the curves.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Print one table over evaluated runs, with the spread over seeds and a significance test."""
    from graphsum import experiments, viz
    from graphsum.experiments.comparison_table import table

    if plot:
        viz.check_picture(plot, overwrite)
    result = experiments.compare(runs, main=main, metrics=metric or (), evaluation=evaluation)
    for line in table(result.systems, result.metrics, format_).split("\n"):
        show(line)
    for line in (result.caption(), *result.remarks):
        say(line)
    if plot:
        result.plot(plot)
