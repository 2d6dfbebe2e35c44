import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from graphsum.cli.terminal import TrainingDevice, say
from graphsum.errors import GraphsumError, InputError


class SweepCommand(TyperCommand):
    """Reads `--seeds 0 1` as `--seeds 0 --seeds 1`, and `--set` likewise. Typer gives an option only one value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        for argument in args:
            before = spelled_out[-2] if len(spelled_out) > 1 else None
            if before in ("--seeds", "--set") and not argument.startswith("-"):
                spelled_out.append(before)
            spelled_out.append(argument)
        return super().parse_args(ctx, spelled_out)


def sweep(
    configs: Annotated[list[Path], typer.Argument(metavar="CONFIG...", help="YAML files, or names such as code/gcn.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="Gets NAME/seed-N for each run, and comparison.png.")],
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="Records or code to split, a folder with train, valid and test as folders or .jsonl, or a setting.",
        ),
    ] = None,
    split_by: Annotated[
        Literal["content", "file", "project"] | None,
        typer.Option(help="For data to split. By default by file where records name one, and else by content."),
    ] = None,
    seeds: Annotated[list[int] | None, typer.Option(metavar="N...", help="By default 0.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE...", help="Overrides for every run.")
    ] = None,
    sweeps: Annotated[
        list[str] | None, typer.Option("--sweep", metavar="KEY=V1,V2", help="Also run these values. Repeatable.")
    ] = None,
    split: Annotated[Literal["test", "valid"], typer.Option(help="To compare on. valid is for tuning.")] = "test",
    ensemble: Annotated[bool, typer.Option("--ensemble", help="Also evaluate each system's seeds together.")] = False,
    device: TrainingDevice = None,
) -> None:
    """Train and evaluate each config with each seed, and compare them. Run it again to resume."""
    from graphsum.experiments.sweep import data_overrides, pending_ensembles, plan, split_of_earlier_runs
    from graphsum.hardware import resolve_device

    overrides = [*(settings or ()), *([f"training.device={device}"] if device else ())]
    resolve_device(device or "auto")
    if data:
        unit = split_by or split_of_earlier_runs(output)
        overrides = [*data_overrides(configs[0], data, unit, overrides), *overrides]
    runs = plan(configs, output, seeds or [0], sweeps or (), overrides)
    for run in runs:
        if split == "test" and not (run.config.data.test or run.config.data.corpus):
            raise InputError("names no data.test: give one, or compare with --split valid", run.source)

    options = ["--trust-code", f"--split={split}"]  # the configs are the caller's own
    options.append(f"--device={runs[0].config.training.device}")
    if split == "test" and all("meteor" in run.config.task.metrics and run.config.scoring.english for run in runs):
        options += _meteor_options()
    for number, run in enumerate(runs, start=1):
        say(f"[{number}/{len(runs)}] {run.config.output}")
        if not run.is_done(split):
            _run_command("train", run.source, *run.overrides)
            _run_command("evaluate", run.config.output, *options)
            run.mark_done()
    for first, *others in pending_ensembles(runs, split) if ensemble else ():
        _run_command("evaluate", first, *(f"--with={folder}" for folder in others), *options)
    folders = [run.config.output for run in runs]
    _run_command("compare", *folders, f"--evaluation={split}", f"--plot={output / 'comparison.png'}", "--overwrite")


def _meteor_options() -> list[str]:
    from graphsum.metrics.entities import ENTITY_RECALL
    from graphsum.metrics.scoring import DEFAULT_METRICS, check_metrics

    try:
        check_metrics(["meteor"])
    except GraphsumError as error:
        say(f"METEOR is left out: {error}")
        return []
    return [f"--metric={name}" for name in (*DEFAULT_METRICS, ENTITY_RECALL, "meteor")]


def _run_command(verb: str, *arguments: str | Path) -> None:
    """Run a command in a process of its own, so that a run's peak memory is its own. Only the table is output."""
    stdout = None if verb == "compare" else sys.stderr
    process = subprocess.Popen([sys.executable, "-m", "graphsum", verb, *arguments], stdout=stdout)
    try:
        status = process.wait()
    except KeyboardInterrupt:  # the terminal has sent it to the command too, which needs time to save
        process.wait()
        raise
    if status:
        raise typer.Exit(status)
