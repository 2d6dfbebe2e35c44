"""Opposites: of two functions that differ in one thing, does each prefer its own summary to the other's?"""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ruamel.yaml import YAML

from benchmarks.truth.functions import CONDITIONS, Function, cross_scores, loses
from graphsum.inference.model import Model

_FILE = Path(__file__).with_suffix(".yaml")
_SIDES = re.compile("«(.*?)¦(.*?)»")


class Pair(NamedTuple):
    kind: str
    functions: list[Function]


def read_pairs() -> list[Pair]:
    return [
        Pair(kind, [Function(_SIDES.sub(side, code), language, _SIDES.sub(side, text)) for side in (r"\1", r"\2")])
        for language, entries in YAML(typ="safe").load(_FILE).items()
        for kind, code, text in entries
    ]


def opposites(model: Model) -> dict[str, Any]:
    """Percentages of errors. A model that ignores the difference errs on half of the functions, and in every pair."""
    pairs = read_pairs()
    kinds = np.array([pair.kind for pair in pairs])
    results: dict[str, Any] = {"pairs": len(pairs)}
    for condition, hide_names in CONDITIONS.items():
        is_wrong = loses(cross_scores(model, [pair.functions for pair in pairs], hide_names), axis=2)
        results[condition] = {
            "errors": 100 * is_wrong.mean(),
            "pairs_with_an_error": 100 * is_wrong.any(1).mean(),
            "errors_by_kind": {kind: 100 * is_wrong[kinds == kind].mean() for kind in dict.fromkeys(kinds.tolist())},
        }
    return results
