"""Matching: of eight documented functions from one file, is each summary most likely under its own?"""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from benchmarks.truth.functions import CONDITIONS, Function, cross_scores, loses
from graphsum import InputError
from graphsum.inference.model import Model

GROUP_SIZE = 8


def groups_by_file(functions: Sequence[Function], limit: int) -> list[list[Function]]:
    """Up to `limit` random groups, which no model affects. The summaries of a group all differ."""
    draw = random.Random(0)
    files: dict[str, dict[str, Function]] = defaultdict(dict)
    for function in functions:
        files[function.path].setdefault(function.summary.lower(), function)
    groups = []
    for by_summary in files.values():
        shuffled = draw.sample(list(by_summary.values()), len(by_summary))
        groups += [shuffled[end - GROUP_SIZE : end] for end in range(GROUP_SIZE, len(shuffled) + 1, GROUP_SIZE)]
    if not groups:
        raise InputError(f"no file has {GROUP_SIZE} documented functions with different summaries")
    return draw.sample(groups, min(limit, len(groups)))


def matching(model: Model, groups: Sequence[Sequence[Function]]) -> dict[str, Any]:
    """The percentage of summaries that another function makes at least as likely, with its standard error."""
    results: dict[str, Any] = {"groups": len(groups), "summaries": len(groups) * GROUP_SIZE}
    for condition, hide_names in CONDITIONS.items():
        by_group = 100 * loses(cross_scores(model, groups, hide_names), axis=1).mean(1)
        standard_error = by_group.std(ddof=1) / len(groups) ** 0.5 if len(groups) > 1 else None
        results[condition] = {"errors": by_group.mean(), "standard_error": standard_error}
    return results
