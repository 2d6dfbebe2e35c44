"""A dataset as examples to learn from: one for each target of each graph."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from graphsum.datasets import GraphDataset, batches_by_size
from graphsum.models import GraphBatch
from graphsum.training.tasks.base import Example, Task

UNSEEN_LABEL = "with an edge label that the vocabulary lacks (all such are read as one)"


class Examples:
    """One split of a run's data."""

    def __init__(self, dataset: GraphDataset, task: Task, is_training: bool) -> None:
        self.dataset = dataset
        self.task = task
        self.is_training = is_training
        self.num_targets = task.count_targets(dataset).astype(np.int64)
        self._graph = np.repeat(np.arange(len(dataset)), self.num_targets)
        self._target = np.arange(len(self._graph)) - (self.num_targets.cumsum() - self.num_targets)[self._graph]
        self._size = dataset.metadata("num_nodes")[self._graph]

    def __len__(self) -> int:
        return len(self._graph)

    def batches(self, batch_size: int, order: np.random.Generator | None = None) -> list[np.ndarray]:
        return batches_by_size(self._size, batch_size, order)

    def collate(self, rows: np.ndarray) -> GraphBatch:
        graphs = map(self.dataset.graph, self._graph[rows].tolist())
        return self.task.collate(list(map(Example, graphs, self._target[rows].tolist())), self.is_training)

    @cached_property
    def problems(self) -> list[tuple[str, int]]:
        """The dataset's problems, the task's, and unknown edge labels, each with the row of its graph."""
        found = list(problems(self.dataset, self.num_targets))
        for row, graph in enumerate(self.dataset.graphs()):
            found += [(problem, row) for problem in self.task.problems(graph)]
            if self.task.vocabulary.unseen_labels(graph):
                found.append((UNSEEN_LABEL, row))
        return found


def problems(dataset: GraphDataset, num_targets: np.ndarray) -> Iterator[tuple[str, int]]:
    """What happens to each graph that is not used as it stands, with its row."""
    for problem, is_affected in (
        ("without a reference (skipped)", num_targets == 0),
        ("with a syntax error (read as far as it parses)", dataset.metadata("syntax_error")),
        ("too large (cut)", dataset.metadata("truncated")),
    ):
        yield from ((problem, row) for row in np.flatnonzero(is_affected).tolist())
