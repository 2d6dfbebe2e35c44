import json
from pathlib import Path
from typing import Annotated, Any

import typer

import graphsum
from graphsum.cli.terminal import Beam, Json, RecordLanguage, TrustCode, progress_bar, say
from graphsum.printable import printable

_NOTES = {"truncated": "the code is too large, and was cut", "syntax_error": "the code has a syntax error"}


def generate(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="AMR, CoNLL-U, WebNLG XML or JSON lines, or a folder of them.")
    ],
    model: Annotated[
        list[Path], typer.Option(metavar="DIR", help="A run folder or a model folder. Repeat it for an ensemble.")
    ],
    beam: Beam = None,
    n_best: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Print N texts for each graph, as number, score and text.")
    ] = None,
    language: RecordLanguage = None,
    trust_code: TrustCode = False,
    as_json: Json = False,
) -> None:
    """Print a text for each graph, in the input's order."""
    beams = graphsum.load(model, trust_code=trust_code).generate_file(file, n_best or 1, language, beam=beam)
    with progress_bar() as bar:
        for number, (graph, hypotheses) in enumerate(bar.track(beams, description="generating"), start=1):
            for key, note in _NOTES.items():
                if graph.get(key):
                    say(f"{graph.origin}: {note}")
            if as_json:
                fields: list[dict[str, Any]] = [hypothesis._asdict() for hypothesis in hypotheses]
                print(json.dumps(fields[0] | ({"n_best": fields} if n_best else {})))
            else:
                for text, score in hypotheses:
                    print(f"{number}\t{score:.4f}\t{printable(text)}" if n_best else printable(text))
