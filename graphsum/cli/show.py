import warnings
from pathlib import Path
from typing import Annotated

import typer

import graphsum
from graphsum.cli import terminal
from graphsum.cli.terminal import Device, Overwrite, RecordLanguage, TrustCode


def show(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Source code, AMR, CoNLL-U, WebNLG XML or JSON lines.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="PICTURE", help="A .svg, .png or .pdf file.")],
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Also draw this model's attention.")] = None,
    bundled: Annotated[bool, typer.Option("--bundled", help="Also draw the bundled model's attention.")] = False,
    which: Annotated[str, typer.Option(metavar="NAME|N", help="The function or graph, by name or number.")] = "1",
    relation: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Also draw same-name, data-flow, control-flow, next-token or a field such as call_index. Repeatable.",
        ),
    ] = None,
    language: RecordLanguage = None,
    device: Device = "auto",
    trust_code: TrustCode = False,
    overwrite: Overwrite = False,
) -> None:
    """Draw a graph, and with a model where each generated word came from."""
    from graphsum import viz
    from graphsum.formats.choosing import read_one
    from graphsum.inference.explanation import explain
    from graphsum.source.relations import check_relation_name, with_relations
    from graphsum.transforms.conversion import to_data

    if model and bundled:
        raise typer.BadParameter("give either --model or --bundled")
    relations = [check_relation_name(name.strip()) for names in relation or () for name in names.split(",")]
    viz.check_picture(output, overwrite)
    if not (model or bundled):
        viz.draw_graph(read_one(file, which, language), output, relations)
        return
    loaded = graphsum.load(model, device=device, trust_code=trust_code)
    with warnings.catch_warnings(record=True) as caught:
        graph = read_one(file, which, language, loaded.preprocessing.all_tokens)
        explanation = explain(loaded, to_data(with_relations(graph, relations)))  # before the model cuts it
    for warning in caught:
        terminal.say(f"{file}: {warning.message}")
    viz.draw_graph(explanation, output, [*loaded.preprocessing.relations, *relations])
    terminal.show(" ".join(explanation.words))
