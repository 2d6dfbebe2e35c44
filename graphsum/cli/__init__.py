"""The command line. Each verb imports what it needs when it runs, so that `--help` is quick."""

import io
import sys
import warnings

import typer

from graphsum.cli import compare, evaluate, generate, mine, score, show, summarize, train
from graphsum.cli.terminal import say
from graphsum.errors import GraphsumError

app = typer.Typer(
    help="Turn graphs into text: summarize source code, verbalize AMR and triples, and train and score models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    summarize.summarize,
    generate.generate,
    mine.mine,
    train.train,
    evaluate.evaluate,
    compare.compare,
    score.score,
    show.show,
):
    app.command()(command)


def main() -> None:
    warnings.filterwarnings("ignore", "`torch.jit.script`")  # PyG calls it on import, which no user can change
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="graphsum")
    except GraphsumError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)
