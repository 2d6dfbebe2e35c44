"""Measure whether a model's summaries are true of the code. docs/model-card.md gives the method."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import graphsum
from benchmarks.measuring import save
from benchmarks.truth.functions import documented_functions
from benchmarks.truth.matching import groups_by_file, matching
from benchmarks.truth.opposites import opposites
from benchmarks.truth.reading import SHEET, tally, write_sheet
from graphsum.inference.model import Model
from graphsum.training.config import BUNDLED_NAME

_MODEL = f"a model folder, a run folder, or {BUNDLED_NAME}"
_PROJECT = "a folder of code that the model has not learned from, or a .jsonl file that `graphsum mine` wrote"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.truth", description=__doc__)
    commands = parser.add_subparsers(required=True)

    measuring = commands.add_parser("measure", help="Matching on each project, and Opposites")
    measuring.add_argument("model", help=_MODEL)
    measuring.add_argument("projects", nargs="*", type=Path, metavar="project", help=_PROJECT)
    measuring.add_argument("--groups", type=_positive, default=200, help="the most groups of eight from a project")
    measuring.set_defaults(command=_measure)

    sheet = commands.add_parser("sheet", help="mix two models' summaries for a blind reading")
    sheet.add_argument("models", nargs=2, metavar="model", help=_MODEL)
    sheet.add_argument("projects", nargs="+", type=Path, metavar="project", help=_PROJECT)
    sheet.add_argument("--output", type=Path, required=True, help="a folder for the sheet and its key")
    sheet.add_argument("--functions", type=_positive, default=150)
    sheet.set_defaults(command=_write_sheet)

    counting = commands.add_parser("tally", help="count the labels of a finished sheet")
    counting.add_argument("folder", type=Path)
    counting.set_defaults(command=lambda arguments: _report(tally(arguments.folder), arguments.save))

    for command in (measuring, counting):
        command.add_argument("--save", metavar="NAME", help="keep the results as benchmarks/results/NAME.json")
    arguments = parser.parse_args()
    graphsum.tune_process()
    try:
        arguments.command(arguments)
    except graphsum.InputError as error:
        sys.exit(f"error: {error}")


def _measure(arguments: argparse.Namespace) -> None:
    model = _load(arguments.model)
    groups = {path: groups_by_file(documented_functions(path), arguments.groups) for path in arguments.projects}
    names = [path.resolve().name for path in groups]
    if len(set(names)) < len(names):
        names = list(map(str, groups))
    by_project = {name: matching(model, own) for name, own in zip(names, groups.values(), strict=True)}
    _report({"matching": by_project, "opposites": opposites(model)}, arguments.save)


def _write_sheet(arguments: argparse.Namespace) -> None:
    models = {name: _load(name) for name in arguments.models}
    if len(models) < 2:
        raise graphsum.InputError("the two models must differ")
    functions = [function for path in arguments.projects for function in documented_functions(path)]
    write_sheet(models, functions, arguments.functions, arguments.output)
    print(f"Label {arguments.output / SHEET}, and then run: python -m benchmarks.truth tally {arguments.output}")


def _load(name: str) -> Model:
    return graphsum.load(None if name == BUNDLED_NAME else name)


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def _report(results: dict[str, Any], name: str | None) -> None:
    if name:
        save(name, results)
    else:
        print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
