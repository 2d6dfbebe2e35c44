"""A blind reading: two models' summaries of the same functions, mixed on a sheet that does not say whose they are."""

import json
import math
import random
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.scalarstring import LiteralScalarString

from benchmarks.truth.functions import Function
from graphsum import GraphsumWarning, InputError
from graphsum.files.reading import read_text
from graphsum.files.writing import replacing, write_text
from graphsum.inference.model import Model

SHEET = "sheet.yaml"
KEY = "key.json"
LABELS = {
    "more": "it is true, and says more than the function's name",
    "name": "it only restates the name, or is too vague to be false",
    "wrong": "it says something that the code does not do, or is not a sentence that can be understood",
}


def write_sheet(models: Mapping[str, Model], functions: Sequence[Function], count: int, folder: Path) -> None:
    """Write the sheet to label, and the key to it. A summary that both models wrote is labelled once."""
    if (folder / SHEET).exists():
        raise InputError("exists, and may hold labels: choose another folder", folder / SHEET)
    if len(functions) < count:
        raise InputError(f"{count} functions are needed, and only {len(functions)} are documented")
    chosen = random.Random(0).sample(functions, count)
    with warnings.catch_warnings(action="ignore", category=GraphsumWarning):
        key = {name: model.generate([each.graph(model) for each in chosen]) for name, model in models.items()}
    entries = []
    for number, (function, *texts) in enumerate(zip(chosen, *key.values(), strict=True), start=1):
        different = sorted(set(texts))
        random.SystemRandom().shuffle(different)
        entries.append({
            "number": number,
            "name": function.qualified_name,
            "code": _as_block(function.code),
            "summaries": [{"text": text, "label": None} for text in different],
        })  # fmt: skip
    write_text(folder / KEY, json.dumps(key, indent=1) + "\n")
    yaml = YAML()
    yaml.width = 4096
    with replacing(folder / SHEET) as partial, partial.open("w", encoding="utf-8") as file:
        file.write(f"# Give each summary a label, and do not open {KEY} before all have one.\n")
        file.writelines(f"#   {label}: {meaning}\n" for label, meaning in LABELS.items())
        yaml.dump(entries, file)


def tally(folder: Path) -> dict[str, Any]:
    """Each model's percentage of each label, and a sign test on the functions where only one model is wrong."""
    given = _labels(folder / SHEET)
    labels: dict[str, list[str]] = {}
    for name, texts in json.loads(read_text(folder / KEY)).items():
        for number, text in enumerate(texts, start=1):
            if (label := given.get((number, text))) not in list(LABELS):
                cause = f"function {number} needs one of the labels {', '.join(LABELS)} for {text!r}"
                raise InputError(cause, folder / SHEET)
            labels.setdefault(name, []).append(label)
    first, second = labels.values()
    is_wrong = Counter((a == "wrong", b == "wrong") for a, b in zip(first, second, strict=True))
    only_wrong = [is_wrong[True, False], is_wrong[False, True]]
    tail = sum(math.comb(sum(only_wrong), count) for count in range(min(only_wrong) + 1)) / 2 ** sum(only_wrong)
    return {
        "functions": len(first),
        "labels": {name: {each: 100 * own.count(each) / len(own) for each in LABELS} for name, own in labels.items()},
        "wrong_where_the_other_is_not": dict(zip(labels, only_wrong, strict=True)),
        "p": min(1.0, 2 * tail),
    }


def _as_block(code: str) -> str:
    """Code keeps its lines on the sheet, unless it has a character that YAML must escape."""
    return LiteralScalarString(code) if code.expandtabs().replace("\n", "").isprintable() else code


def _labels(sheet: Path) -> dict[tuple[int, str], Any]:
    """By the function's number and the summary."""
    try:
        entries = YAML(typ="safe", pure=True).load(read_text(sheet))
        return {(entry["number"], each["text"]): each["label"] for entry in entries for each in entry["summaries"]}
    except (YAMLError, KeyError, TypeError) as error:
        raise InputError(f"only its labels may be edited: {' '.join(str(error).split())}", sheet) from error
