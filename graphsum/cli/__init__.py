"""The command line. Each verb imports what it needs when it runs, so that `--help` is quick."""

import io
import sys
import warnings
from typing import Annotated, Any

import typer

import graphsum
from graphsum.cli import compare, evaluate, generate, mine, predict, score, show, summarize, sweep, train
from graphsum.cli.terminal import say
from graphsum.errors import GraphsumError
from graphsum.notices import GraphsumWarning

_show_other_warning = warnings.showwarning

app = typer.Typer(
    help="Learn from code and other graphs: summarize, verbalize and classify them, and train and score models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    summarize.summarize,
    generate.generate,
    predict.predict,
    mine.mine,
    train.train,
    evaluate.evaluate,
    compare.compare,
    score.score,
    show.show,
):
    app.command()(command)
app.command(cls=sweep.SweepCommand)(sweep.sweep)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"graphsum {graphsum.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    if context.invoked_subcommand not in ("mine", "score", "compare"):  # which run no model
        graphsum.tune_process()


def _show_warning(message: Warning | str, category: type[Warning], *place: Any, **options: Any) -> None:
    """graphsum's own warnings are one line, without the line of Python that raised them."""
    if issubclass(category, GraphsumWarning):
        say(f"warning: {message}")
    else:
        _show_other_warning(message, category, *place, **options)


def main() -> None:
    warnings.showwarning = _show_warning
    warnings.filterwarnings("ignore", "`torch.jit.script`")  # PyG calls it on import, which no user can change
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal has its own encoding. A file or a pipe would get the locale's, as on Windows.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        app(prog_name="graphsum")
    except GraphsumError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)
