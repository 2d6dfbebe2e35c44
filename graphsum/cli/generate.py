"""`graphsum generate`."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

import graphsum
from graphsum.cli.terminal import (
    Beam,
    Device,
    Json,
    MaxLength,
    Neighbours,
    RecordLanguage,
    TrustCode,
    progress_bar,
    say,
    say_what_was_read,
)
from graphsum.notices import describe_unseen_labels
from graphsum.printable import printable


def generate(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="AMR, CoNLL-U, WebNLG XML or JSON lines, or a folder of them.")
    ],
    model: Annotated[
        list[Path], typer.Option(metavar="DIR", help="A run, a model folder or hf://owner/name. Repeatable.")
    ],
    beam: Beam = None,
    n_best: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Print N texts for each graph, as number, score and text.")
    ] = None,
    max_length: MaxLength = None,
    neighbours: Neighbours = None,
    sample: Annotated[bool, typer.Option("--sample", help="Draw each piece at random, with no beam.")] = False,
    temperature: Annotated[
        float | None, typer.Option(metavar="T", help="With --sample: below 1, likely pieces become likelier.")
    ] = None,
    top_p: Annotated[
        float | None, typer.Option(metavar="P", help="With --sample: draw from the likeliest pieces that add up to P.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="With --sample: give the same texts each time.")] = None,
    device: Device = "auto",
    language: RecordLanguage = None,
    trust_code: TrustCode = False,
    as_json: Json = False,
) -> None:
    """Print a text for each graph, in the input's order."""
    loaded = graphsum.load(model, device=device, trust_code=trust_code)
    sampling = {"sample": sample, "temperature": temperature, "top_p": top_p, "seed": seed}
    beams = loaded.generate_file(
        file, n_best or 1, language, beam=beam, max_length=max_length, neighbours=neighbours, **sampling
    )
    unseen_labels: Counter[str] = Counter()
    with progress_bar() as bar:
        for number, (graph, hypotheses) in enumerate(bar.track(beams, description="generating"), start=1):
            say_what_was_read(graph)
            if any(hypothesis.cut for hypothesis in hypotheses):
                say(f"{graph.origin}: a text was cut at decoding.max_length: raise it with --max-length")
            unseen_labels.update(loaded.unseen_labels([graph]))
            if as_json:
                fields: list[dict[str, Any]] = [
                    {"text": each.text, "score": each.json_score, "cut": each.cut} for each in hypotheses
                ]
                print(json.dumps(fields[0] | ({"n_best": fields} if n_best else {})))
            else:
                for text, score in hypotheses:
                    print(f"{number}\t{score:.4f}\t{printable(text)}" if n_best else printable(text))
    if unseen_labels:
        say(describe_unseen_labels(unseen_labels))
