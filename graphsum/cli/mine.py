from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from graphsum.cli.terminal import (
    PARTIAL_SUCCESS,
    Exclude,
    Overwrite,
    SourceLanguage,
    Workers,
    listing,
    progress_bar,
    say,
)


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
    from graphsum.datasets import mining
    from graphsum.files.writing import check_output, write_json_lines
    from graphsum.source.walking import SourceWalk

    check_output(output, overwrite)
    walk = SourceWalk(paths, exclude or (), language)
    records, dropped, unreadable = [], Counter[str](), list(walk.unreadable)
    with progress_bar() as bar:
        results = mining.mine(walk, language, workers, keep_all)
        for result in bar.track(results, total=len(walk.files), description="mining"):
            records += result.records
            dropped += result.dropped
            unreadable += [result.error] if result.error else []
    write_json_lines(output, records)

    for error in unreadable:
        say(f"skipped {error}")
    found = len(records) + dropped.total()
    say(f"Kept {len(records):,} of {found:,} functions from {len(walk.files):,} files in {output}.")
    if dropped:
        say(f"Dropped: {listing(dropped)}.")
    if skipped := walk.skipped + Counter({"unreadable": len(unreadable)}):
        say(f"Skipped: {listing(skipped)}.")
    raise typer.Exit(PARTIAL_SUCCESS if unreadable else 0)
