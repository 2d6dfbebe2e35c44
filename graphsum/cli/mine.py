from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from graphsum.cli.skipped import skipped_paths
from graphsum.cli.terminal import (
    PARTIAL_SUCCESS,
    Exclude,
    Overwrite,
    SourceLanguage,
    Workers,
    counted,
    listing,
    progress_bar,
    say,
)
from graphsum.errors import InputError


def mine(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Source files and folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A .jsonl or .jsonl.gz file.")],
    language: SourceLanguage = None,
    exclude: Exclude = None,
    workers: Workers = None,
    keep_all: Annotated[
        bool, typer.Option("--keep-all", help="Also keep constructors, accessors, tests and short summaries.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write the documented functions of some source code as JSON lines, to train on."""
    from graphsum.files.writing import check_output, write_json_lines
    from graphsum.source import mining
    from graphsum.source.walking import SourceWalk

    check_output(output, overwrite)
    walk = SourceWalk(paths, exclude or (), language)
    records = []
    dropped: Counter[str] = Counter()
    unreadable: list[InputError] = []
    with progress_bar() as bar:
        results = mining.mine(walk, language, workers, keep_all)
        for result in bar.track(results, total=len(walk.files), description="mining"):
            records += result.records
            dropped += result.dropped
            if result.error:
                unreadable.append(result.error)
    write_json_lines(output, records)

    for error in walk.unreadable + unreadable:
        say(f"skipped {error}")
    found = counted(len(records) + dropped.total(), "functions")
    read = counted(len(walk.files) - len(unreadable), "files")
    say(f"Kept {len(records):,} of {found} from {read} in {output}.")
    if dropped:
        say(f"Dropped: {listing(dropped)}.")
    if skipped := skipped_paths(walk, unreadable):
        say(f"Skipped: {listing(skipped)}.")
    raise typer.Exit(PARTIAL_SUCCESS if unreadable or walk.unreadable else 0)
