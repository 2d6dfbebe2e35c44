"""A dataset as examples to learn from: one for each reference of each graph."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from torch_geometric.data import Data

from graphsum.datasets import GraphDataset, Preprocessing, batches_by_size, collate
from graphsum.datasets.vocabulary import Vocabulary
from graphsum.errors import InputError
from graphsum.io.code_records import summaries_file
from graphsum.models.sequences import END


class Examples:
    def __init__(self, dataset: GraphDataset, vocabulary: Vocabulary, preprocessing: Preprocessing) -> None:
        self.dataset, self.vocabulary, self.preprocessing = dataset, vocabulary, preprocessing
        counts = dataset.facts("num_references").astype(np.int64)
        self._graph = np.repeat(np.arange(len(counts)), counts)
        self._reference = np.arange(len(self._graph)) - (counts.cumsum() - counts)[self._graph]
        self._size = dataset.facts("num_nodes")[self._graph]

    def __len__(self) -> int:
        return len(self._graph)

    def batches(self, batch_size: int, random: np.random.Generator | None = None) -> list[np.ndarray]:
        return batches_by_size(self._size, batch_size, random)

    def collate(self, rows: np.ndarray) -> Data:
        graphs = [self.dataset[graph] for graph in self._graph[rows].tolist()]
        texts = (graph.references[number] for graph, number in zip(graphs, self._reference[rows], strict=True))
        # A target that is cut gets no end mark, so the model does not learn to stop in mid-sentence.
        targets = [self._target(text)[: self.preprocessing.max_target_length] for text in texts]
        return collate(graphs, self.vocabulary, targets)

    @cached_property
    def problems(self) -> list[tuple[str, int]]:
        """The dataset's own, and the targets that are too long."""
        found = list(problems(self.dataset))
        for row, graph in enumerate(self.dataset):
            if any(len(self._target(text)) > self.preprocessing.max_target_length for text in graph.references):
                found.append(("with a text past max_target_length (cut for the loss)", row))
        return found

    def _target(self, text: str) -> list[int]:
        return [*self.vocabulary.encode(self.preprocessing.target(text)), END]


def require_references(dataset: GraphDataset) -> None:
    if not dataset.facts("num_references").any():
        path = dataset.files[0].path
        usual = summaries_file(path)
        raise InputError("no record has a summary or text" + (f": they belong in {usual}" if usual else ""), path)


def problems(dataset: GraphDataset) -> Iterator[tuple[str, int]]:
    """Each example that is not used as it stands, with what happens to it."""
    for problem, is_affected in (
        ("without a reference (skipped)", dataset.facts("num_references") == 0),
        ("with a syntax error (read as far as it parses)", dataset.facts("syntax_error")),
        ("too large (cut)", dataset.facts("truncated")),
    ):
        yield from ((problem, row) for row in np.flatnonzero(is_affected).tolist())
