"""A dataset as examples to learn from: one for each reference of each graph."""

import random
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import torch

from graphsum.datasets import GraphDataset, Preprocessing, batches_by_size, collate
from graphsum.errors import InputError
from graphsum.formats.code_records import summaries_file
from graphsum.models import GraphBatch
from graphsum.text.pieces import END
from graphsum.text.targets import target_text
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.renaming import nameless, renamed

UNSEEN_LABEL = "with an edge label that the vocabulary lacks (all such are read as one)"


class Examples:
    def __init__(self, dataset: GraphDataset, vocabulary: Vocabulary, preprocessing: Preprocessing) -> None:
        self.dataset, self.vocabulary, self.preprocessing = dataset, vocabulary, preprocessing
        counts = dataset.facts("num_references").astype(np.int64)
        self._graph = np.repeat(np.arange(len(counts)), counts)
        self._reference = np.arange(len(self._graph)) - (counts.cumsum() - counts)[self._graph]
        self._size = dataset.facts("num_nodes")[self._graph]

    def __len__(self) -> int:
        return len(self._graph)

    def batches(self, batch_size: int, order: np.random.Generator | None = None) -> list[np.ndarray]:
        return batches_by_size(self._size, batch_size, order)

    def collate(self, rows: np.ndarray, renaming: float = 0.0, name_hiding: float = 0.0) -> GraphBatch:
        """`renaming` and `name_hiding` are shares of the examples. Which ones follows from torch's random state."""
        draw = random.Random(int(torch.randint(2**62, ())) if renaming or name_hiding else 0)
        graphs, targets = [], []
        for number, reference in zip(self._graph[rows].tolist(), self._reference[rows].tolist(), strict=True):
            graph = self.dataset.graph(number)
            text = graph.references[reference]
            if draw.random() < renaming:
                graph, text = renamed(graph, text, self.vocabulary, draw)
            graphs.append(nameless(graph, text) if name_hiding and draw.random() < name_hiding else graph)
            # A target that is cut gets no end mark, so the model does not learn to stop in mid-sentence.
            targets.append(self._target(text)[: self.preprocessing.max_target_length])
        return collate(graphs, self.vocabulary, targets)

    @cached_property
    def problems(self) -> list[tuple[str, int]]:
        """The dataset's own, the targets that are too long, and the graphs with unknown edge labels."""
        found = list(problems(self.dataset))
        for row, graph in enumerate(self.dataset.graphs()):
            if any(len(self._target(text)) > self.preprocessing.max_target_length for text in graph.references):
                found.append(("with a text past max_target_length (cut for the loss)", row))
            if self.vocabulary.unseen_labels(graph):
                found.append((UNSEEN_LABEL, row))
        return found

    def _target(self, text: str) -> list[int]:
        return [*self.vocabulary.encode(target_text(text, self.preprocessing)), END]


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
