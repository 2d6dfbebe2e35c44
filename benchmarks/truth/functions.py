"""Documented functions, from a project or from mined records, and how a model scores their summaries."""

import json
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from torch_geometric.data import Data

from bundling.summaries import as_sentence
from graphsum import GraphsumWarning
from graphsum.files.reading import read_lines
from graphsum.inference.model import Model
from graphsum.source.code_graphs import code_graph
from graphsum.source.hiding import hide
from graphsum.source.mining import mine
from graphsum.source.walking import SourceWalk
from graphsum.transforms.conversion import to_data

CONDITIONS = {"with names": False, "names hidden": True}
_GROUPS_AT_ONCE = 32


class Function(NamedTuple):
    """A function's code, without its doc comment, and its true summary."""

    code: str
    language: str
    summary: str
    qualified_name: str = ""
    path: str = ""

    def graph(self, model: Model, hide_name: bool = False) -> Data:
        """The tree that the model reads. A hidden name is `f` wherever the function spells it."""
        graph = code_graph(self.code, self.language, "raise", model.preprocessing.all_tokens)
        graph.qualified_name = self.qualified_name or graph.qualified_name
        return to_data(model.preprocessing.apply(hide(graph, ["function-name"]) if hide_name else graph))


def documented_functions(project: Path) -> list[Function]:
    """Those whose summary is plain prose, from a folder of code or from a file that `graphsum mine` wrote."""
    records: Iterable[dict[str, Any]]
    if project.suffix == ".jsonl":
        records = (json.loads(line) for line in read_lines(project) if line)
    else:
        records = (record for mined in mine(SourceWalk([project]), keep_all=True) for record in mined.records)
    return [
        Function(record["code"], record["language"], sentence, record["qualified_name"], record["path"])
        for record in records
        if (sentence := as_sentence(record["summary"], record["name"], record["language"]))
    ]


def cross_scores(model: Model, groups: Sequence[Sequence[Function]], hide_names: bool) -> np.ndarray:
    """log p(summary | function) within groups of one size, [groups, functions, summaries]."""
    scores = []
    for start in range(0, len(groups), _GROUPS_AT_ONCE):
        graphs = []
        texts = []
        for group in groups[start : start + _GROUPS_AT_ONCE]:
            for function in group:
                graphs += [function.graph(model, hide_names)] * len(group)
                texts += [other.summary for other in group]
        with warnings.catch_warnings(action="ignore", category=GraphsumWarning):  # of long functions, which are cut
            scores += model.score(graphs, texts)
    return np.reshape(scores, (len(groups), len(groups[0]), -1))


def loses(scores: np.ndarray, axis: int) -> np.ndarray:
    """Where a true pair fails to beat all of its rivals along an axis of `cross_scores`, [groups, functions].

    A tie loses, and so does a lead that is only rounding.
    """
    is_own = np.eye(scores.shape[1], dtype=bool)
    return scores[:, is_own] < np.where(is_own, -np.inf, scores).max(axis) + 1e-3
