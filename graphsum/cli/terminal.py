"""Results go to standard output, and everything else to standard error."""

import re
import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn

from graphsum.printable import printable

if TYPE_CHECKING:
    from graphsum.graph.graph import Graph

PARTIAL_SUCCESS = 3  # the exit status when some files could not be read

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Beam = Annotated[int | None, typer.Option(min=1, help="The beam's width; 1 is greedy. By default the model's own.")]
MaxLength = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="The most pieces in a text. By default the model's own.")
]
Neighbours = Annotated[
    int | None,
    typer.Option(min=0, metavar="K", help="Mix in K states of a run's training set. By default the model's own."),
]
Device = Annotated[str, typer.Option(metavar="D", help="cpu, cuda, cuda:1 and so on. auto is a GPU if there is one.")]
TrainingDevice = Annotated[
    str | None, typer.Option(metavar="D", help="auto, cpu, cuda, cuda:1 and so on. By default training.device.")
]
TrustCode = Annotated[bool, typer.Option("--trust-code", help="Let a model import its custom encoder.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output file if it exists.")]
Workers = Annotated[int | None, typer.Option(min=1, help="How many processes parse. By default one a core.")]
RecordLanguage = Annotated[
    str | None, typer.Option(metavar="L", help="For code in FILE that names no language, or which of WebNLG's texts.")
]
Exclude = Annotated[
    list[str] | None, typer.Option(metavar="GLOB", help="Skip what matches, as in a .gitignore. Repeatable.")
]
SourceLanguage = Annotated[
    str | None, typer.Option(metavar="L", help="The language of named files and of -. In folders, read only this one.")
]
Metrics = Annotated[
    list[str] | None,
    typer.Option(
        metavar="M", help="bleu, chrf++, bleu-ncs, bleu-cn, rouge-l or meteor. Repeatable. By default all but meteor."
    ),
]

_PLURAL = re.compile(r"\b(file|folder|function|link|notebook|repeat)s\b")
_IRREGULAR_SINGULARS = {
    "file in other languages or formats": "file in another language or format",
    "file in other languages or formats (left out)": "file in another language or format (left out)",
    "function in macros": "function in a macro",
}
_console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def show(line: str) -> None:
    """Print a result."""
    print(printable(line), flush=True)


def say(line: str) -> None:
    """Print a message, on standard error."""
    _console.print(printable(line))


def say_what_was_read(graph: "Graph") -> None:
    """Tell of code that a model does not read as it was meant."""
    if graph.truncated:
        say(f"{graph.origin}: the code is too large, and was cut")
    if graph.syntax_error:
        say(f"{graph.origin}: the code has a syntax error")


def counted(count: int, things: str) -> str:
    """A number with a phrase in the plural, which becomes singular for 1: `1 ignored file`."""
    if count == 1:
        things = _PLURAL.sub(r"\1", things, count=1)
        things = _IRREGULAR_SINGULARS.get(things, things)
    return f"{count:,} {things}"


def listing(counts: Counter[str]) -> str:
    return ", ".join(counted(count, reason) for reason, count in counts.most_common())


def progress_bar(last_column: ProgressColumn | None = None) -> Progress:
    """A bar that shows only on a terminal, and is gone when the work is done."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        last_column or TimeRemainingColumn(),
        console=_console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # so that results come above the bar
        refresh_per_second=2,
        disable=not _console.is_terminal,
    )
