"""A dataset as examples to learn from: one for each target of each graph."""

import json
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphsum.datasets import GraphDataset, batches_by_size
from graphsum.datasets.batching import batches_by_file, batches_by_nodes, count_batches_by_nodes
from graphsum.inference.trained_model import TrainedModel
from graphsum.models import GraphBatch
from graphsum.training.tasks.base import Example, Task

UNSEEN_LABEL = "with an edge label that the vocabulary lacks (all such are read as one)"


class Problem(NamedTuple):
    """What happens to a graph that is not used as it stands."""

    origin: str
    problem: str


class Examples:
    """One split of a run's data. With `training.batch_nodes`, that sizes its batches in place of `batch_size`."""

    def __init__(self, dataset: GraphDataset, task: Task, is_training: bool) -> None:
        self.dataset = dataset
        self.task = task
        self.is_training = is_training
        self.num_targets = dataset.metadata("num_targets").astype(np.int64)
        self._graph = np.repeat(np.arange(len(dataset)), self.num_targets)
        self._target = np.arange(len(self._graph)) - (self.num_targets.cumsum() - self.num_targets)[self._graph]
        # A graph's versions after its first share one place in an epoch. They lie next to each other.
        self._places = np.flatnonzero(dataset.metadata("version")[self._graph] < 2)
        self._turns = np.diff(self._places, append=len(self._graph))
        self._size = dataset.metadata("num_nodes")[self._graph[self._places]]
        self._batch_nodes = task.config.training.batch_nodes
        self.group_size = task.objective.group_size if is_training else 1

    def __len__(self) -> int:
        return len(self._places)

    def count_batches(self, batch_size: int) -> int:
        """How many batches every epoch has."""
        if self._batch_nodes:
            return count_batches_by_nodes(self._size, self._batch_nodes)
        return math.ceil(len(self) / batch_size)

    def batches(self, batch_size: int, order: np.random.Generator | None = None, epoch: int = 0) -> list[np.ndarray]:
        """The rows of each batch of an epoch, for `collate`."""
        rows = self._places + epoch % self._turns
        if self._batch_nodes:
            return [rows[batch] for batch in batches_by_nodes(self._size, self._batch_nodes, order)]
        if self.group_size > 1 and order:
            files = self.dataset.metadata("file")[self._graph[self._places]]
            return [rows[batch] for batch in batches_by_file(self._size, files, self.group_size, batch_size, order)]
        return [rows[batch] for batch in batches_by_size(self._size, batch_size, order)]

    def collate(self, rows: np.ndarray) -> GraphBatch:
        graphs = map(self.dataset.graph, self._graph[rows].tolist())
        return self.task.collate(list(map(Example, graphs, self._target[rows].tolist())), self.is_training)

    def check(self, model: TrainedModel) -> list[Problem]:
        """Refuse a graph that the model cannot read, and give the problems of the others.

        This reads every graph, so the cache keeps the result for other runs of such a model.
        """
        config = self.task.config
        if config.model.encoder.name == "custom":  # its code may have changed
            found = self._problems_for(model)
        else:
            key = [config.model_dump(mode="json", include={"model", "preprocessing"}), self.task.vocabulary.to_json()]
            found = json.loads(self.dataset.cached(key, lambda: json.dumps(self._problems_for(model))))
        return [Problem(self.dataset.graph(row).origin, problem) for problem, row in [*problems(self.dataset), *found]]

    def _problems_for(self, model: TrainedModel) -> list[tuple[str, int]]:
        found = []
        for row, graph in enumerate(self.dataset.graphs()):
            model.check([graph])
            found += [(problem, row) for problem in self.task.problems(graph)]
            if graph.edge_token and self.task.vocabulary.unseen_labels(graph):
                found.append((UNSEEN_LABEL, row))
        return found


def problems(dataset: GraphDataset) -> Iterator[tuple[str, int]]:
    """What happens to each graph that is not used as it stands, with its row."""
    is_first = dataset.metadata("version") == 0
    is_unreadable = dataset.metadata("unreadable")
    for problem, is_affected in (
        (f"without {dataset.task.target_name} (skipped)", (dataset.metadata("num_targets") == 0) & ~is_unreadable),
        ("unreadable (skipped)", is_unreadable),
        ("with a syntax error (read as far as it parses)", dataset.metadata("syntax_error")),
        ("too large (cut)", dataset.metadata("truncated")),
    ):
        yield from ((problem, row) for row in np.flatnonzero(is_affected & is_first).tolist())
