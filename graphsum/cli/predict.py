"""`graphsum predict`."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import graphsum
from graphsum.cli.terminal import (
    PARTIAL_SUCCESS,
    Device,
    Json,
    RecordLanguage,
    TrustCode,
    progress_bar,
    say,
    say_what_was_read,
    show,
)
from graphsum.errors import InputError
from graphsum.notices import describe_unseen_labels


def predict(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Records or source code, or a folder of either.")],
    model: Annotated[
        list[Path], typer.Option(metavar="DIR", help="A run, a model folder or hf://owner/name. Repeatable.")
    ],
    device: Device = "auto",
    language: RecordLanguage = None,
    trust_code: TrustCode = False,
    as_json: Json = False,
) -> None:
    """Print a label, a misused variable or a name for each record, in the input's order."""
    from graphsum.source.languages import language_of

    loaded = graphsum.load(model, device=device, trust_code=trust_code)
    unreadable: list[InputError] = []
    results = loaded.predict_file(file, language, on_unreadable=unreadable.append)
    for error in unreadable:
        say(f"error: {error}")
    unseen_labels: Counter[str] = Counter()
    # The order alone does not tell which file or function a line is about.
    shows_origin = file.is_dir() or (loaded.task.reads_functions and language_of(file))
    with progress_bar() as bar:
        for graph, details in bar.track(results, description="predicting"):
            say_what_was_read(graph)
            unseen_labels.update(loaded.unseen_labels([graph]))
            if as_json:
                print(json.dumps({"origin": graph.origin} | details, allow_nan=False))
            else:
                show((f"{loaded.place(graph, details)}: " if shows_origin else "") + loaded.describe(graph, details))
    if unseen_labels:
        say(describe_unseen_labels(unseen_labels))
    if unreadable:
        raise typer.Exit(PARTIAL_SUCCESS)
