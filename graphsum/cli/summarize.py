import atexit
import gc
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import graphsum
from graphsum.cli.skipped import skipped_paths
from graphsum.cli.terminal import (
    PARTIAL_SUCCESS,
    Beam,
    Device,
    Exclude,
    Json,
    Neighbours,
    SourceLanguage,
    TrustCode,
    Workers,
    counted,
    listing,
    progress_bar,
    say,
    show,
)
from graphsum.errors import InputError


def summarize(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Source files, folders, or - for standard input.")
    ],
    model: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="A run, a model folder or hf://owner/name. By default the bundled model. Repeatable."
        ),
    ] = None,
    language: SourceLanguage = None,
    beam: Beam = None,
    neighbours: Neighbours = None,
    undocumented: Annotated[bool, typer.Option("--undocumented", help="Only functions without a doc comment.")] = False,
    exclude: Exclude = None,
    workers: Workers = None,
    device: Device = "auto",
    trust_code: TrustCode = False,
    as_json: Json = False,
) -> None:
    """Print a summary of each function."""
    with _uncollected():
        from graphsum.source.walking import SourceWalk

        walk = SourceWalk(paths, exclude or (), language)
        loaded = graphsum.load(model or None, device=device, trust_code=trust_code)
    count = 0
    left_out: Counter[str] = Counter()
    unreadable: list[InputError] = []
    files = [path for path, _ in walk.files]
    place = {str(path): number for number, path in enumerate(files)}
    with progress_bar() as bar:
        task = bar.add_task("summarizing", total=len(files))
        results = loaded.summarize_files(
            files,
            language,
            undocumented=undocumented,
            on_unreadable=unreadable.append,
            skipped=left_out,
            workers=workers,
            beam=beam,
            neighbours=neighbours,
        )
        for result in results:
            count += 1
            if result["cut"]:
                say(f"{result['path']}:{result['line']}: the summary was cut at decoding.max_length")
            bar.update(task, completed=place[result["path"]])
            show(json.dumps(result) if as_json else _line(result))

    for error in walk.unreadable + unreadable:
        say(f"skipped {error}")
    read = counted(len(files) - len(unreadable), "files")
    skipped = listing(skipped_paths(walk, unreadable) + left_out) or "nothing"
    say(f"Summarized {counted(count, 'functions')} in {read}. Skipped: {skipped}.")
    if unreadable or walk.unreadable:
        raise typer.Exit(PARTIAL_SUCCESS if len(unreadable) < len(files) else 1)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Imports make a million objects that live to the end, and the collector would go through them many times."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.unfreeze)  # some extensions complain of what is left at the end


def _line(result: dict[str, Any]) -> str:
    notes = "".join(f" [{key.replace('_', ' ')}]" for key in ("truncated", "syntax_error", "cut") if result[key])
    return f"{result['path']}:{result['line']}: {result['qualified_name'] or '(anonymous)'}: {result['summary']}{notes}"
