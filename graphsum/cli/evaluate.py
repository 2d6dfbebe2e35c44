import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from graphsum.cli.terminal import (
    Beam,
    Device,
    Json,
    MaxLength,
    Neighbours,
    RecordLanguage,
    TrustCode,
    listing,
    progress_bar,
    say,
    show,
)
from graphsum.notices import describe_unseen_labels


def evaluate(
    run: Annotated[Path, typer.Argument(metavar="DIR", help="A run, a model folder or hf://owner/name.")],
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Records or code to evaluate on, in place of a split.")
    ] = None,
    split: Annotated[Literal["test", "valid", "train"], typer.Option(help="The run's split to evaluate on.")] = "test",
    metric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="M", help="Such as bleu or accuracy. Repeatable. By default all of the task's but meteor."
        ),
    ] = None,
    language: RecordLanguage = None,
    beam: Beam = None,
    length_penalty: Annotated[float | None, typer.Option(min=0, help="By default the model's own.")] = None,
    max_length: MaxLength = None,
    neighbours: Neighbours = None,
    together_with: Annotated[
        list[Path] | None, typer.Option("--with", metavar="DIR", help="Another model of an ensemble. Repeatable.")
    ] = None,
    device: Device = "auto",
    trust_code: TrustCode = False,
    as_json: Json = False,
) -> None:
    """Apply a model and score it, with and without the examples that repeat training input."""
    from graphsum import experiments

    with progress_bar() as bar:
        task = bar.add_task("evaluating", total=None)
        result = experiments.evaluate(
            run,
            file,
            split=split,
            metrics=metric or (),
            language=language,
            on_progress=lambda done, total: bar.update(task, completed=done, total=total),
            device=device,
            trust_code=trust_code,
            together_with=together_with or (),
            beam=beam,
            max_length=max_length,
            length_penalty=length_penalty,
            neighbours=neighbours,
        )
    if result.problems:
        say(f"Among the examples: {listing(result.problems)}.")
    if result.unseen_labels:
        say(describe_unseen_labels(result.unseen_labels))
    if result.repeats_unknown:
        say(f"Repeats of training input are unknown: {result.repeats_unknown}.")
    say(f"Outputs and per-example scores are in {result.folder}.")
    if as_json:
        print(json.dumps(result.summary(), allow_nan=False))
        return
    unrepeated = "unknown" if result.repeats is None else f"{result.examples - result.repeats:,}"
    width = max(9, *(len(name) + 1 for name in ("examples", *result.scores)))
    show(f"{'':<{width}}{'all':>8}{'without repeats':>17}")
    show(f"{'examples':<{width}}{result.examples:>8,}{unrepeated:>17}")
    for name, score in result.scores.items():
        without = result.scores_without_repeats.get(name)
        show(f"{name:<{width}}{score.value:>8.2f}{f'{without.value:.2f}' if without else '-':>17}  {score.variant}")
