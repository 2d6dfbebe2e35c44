import json
from pathlib import Path
from typing import Annotated

import typer

from graphsum.cli.terminal import Json, Metrics, show
from graphsum.errors import InputError


def score(
    hypotheses: Annotated[Path, typer.Argument(metavar="HYPOTHESES", help="One output a line.")],
    references: Annotated[
        list[Path],
        typer.Argument(metavar="REFERENCES...", help="Files with a line for each output. Tabs separate references."),
    ],
    metric: Metrics = None,
    lowercase: Annotated[bool, typer.Option("--lowercase", help="Lower-case both sides.")] = False,
    tokenize: Annotated[
        str | None, typer.Option(metavar="T", help="Tokenize both sides: 13a, intl, char, zh, none or words.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score line-aligned files."""
    from graphsum import metrics
    from graphsum.files.aligned import read_aligned, references_by_row

    outputs, *truths = read_aligned([hypotheses, *references])
    try:
        scores = metrics.score(
            outputs, references_by_row(truths), metric or metrics.DEFAULT_METRICS, lowercase, tokenize
        )
    except InputError as error:
        raise InputError(error.cause, hypotheses if error.line else None, error.line) from None
    if as_json:
        print(json.dumps({name: result.value for name, result in scores.items()}))
    else:
        for name, result in scores.items():
            show(f"{name:<9}{result.value:6.2f}  {result.variant}")
