import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

import graphsum
from graphsum.cli.terminal import (
    PARTIAL_SUCCESS,
    Beam,
    Exclude,
    Json,
    Models,
    SourceLanguage,
    listing,
    progress_bar,
    say,
    show,
)


def summarize(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Source files, folders, or - for standard input.")
    ],
    model: Models = None,
    language: SourceLanguage = None,
    beam: Beam = None,
    undocumented: Annotated[bool, typer.Option("--undocumented", help="Only functions without a doc comment.")] = False,
    exclude: Exclude = None,
    as_json: Json = False,
) -> None:
    """Print a summary of each function."""
    from graphsum.io.walking import SourceWalk

    walk = SourceWalk(paths, exclude or (), language)
    loaded = graphsum.load(model)
    count, unreadable = 0, list(walk.unreadable)
    # On one terminal, the results themselves show the progress.
    with progress_bar(hidden=sys.stdout.isatty()) as bar:
        files = bar.track([path for path, _ in walk.files], description="summarizing")
        for result in loaded.summarize_files(files, language, undocumented, unreadable.append, beam=beam):
            count += 1
            if as_json:
                print(json.dumps(result))
            else:
                show(_line(result))

    for error in unreadable:
        say(f"skipped {error}")
    skipped = walk.skipped + Counter({"unreadable": len(unreadable)})
    say(f"Summarized {count:,} functions." + (f" Skipped: {listing(skipped)}." if skipped else ""))
    if unreadable:
        raise typer.Exit(PARTIAL_SUCCESS if len(unreadable) < len(walk.files) + len(walk.unreadable) else 1)


def _line(result: dict[str, Any]) -> str:
    notes = "".join(f" [{key.replace('_', ' ')}]" for key in ("truncated", "syntax_error") if result[key])
    return f"{result['path']}:{result['line']}: {result['qualified_name'] or '(anonymous)'}: {result['summary']}{notes}"
