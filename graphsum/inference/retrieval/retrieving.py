"""The part of a model that finds each member's store, or makes it from its run's data."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from graphsum.datasets import GraphDataset, Preprocessing
from graphsum.errors import InputError
from graphsum.inference.model_folder import ModelFolder
from graphsum.inference.retrieval.mixing import WithNeighbours
from graphsum.inference.retrieval.store import Store, Texts
from graphsum.inference.trained_model import TrainedModel
from graphsum.models import Generator, GraphBatch
from graphsum.text.targets import target_text

_WINDOW = 1024  # graphs that are sorted by size together
_NO_RUN = (
    "decoding.neighbours needs a run folder, which keeps the store of its training set, and this is a bare model: "
    "name the run folder, or turn it off with --neighbours 0 or neighbours=0"
)


class RunSplits(NamedTuple):
    training: GraphDataset
    validation: GraphDataset


RunReader: TypeAlias = Callable[[Path, Preprocessing], RunSplits]


class RetrievingModel(TrainedModel[Generator]):
    """A model whose generators can take in `decoding.neighbours`.

    Attributes:
        read_run: Gives a run's data. Without it, the model can use a store that is there, but not make one.
    """

    read_run: RunReader | None = None
    _stores: Sequence[Store] = ()

    def stores(self) -> Sequence[Store]:
        """Each member's store of neighbours. One that its run folder lacks is made and saved there."""
        if not self.folders:
            raise InputError(_NO_RUN)
        if not self._stores:
            runs = list(map(_run_of, self.folders))
            self._stores = [
                Store.of_run(run, network, partial(self._texts, run, member))
                for member, (run, network) in enumerate(zip(runs, self.members, strict=True))
            ]
        return self._stores

    def _with_neighbours(self, generators: Sequence[Generator], count: int) -> Sequence[Generator | WithNeighbours]:
        if not count:
            return generators
        return [store.mixed_into(each, count) for store, each in zip(self.stores(), generators, strict=True)]

    def _texts(self, run: Path, member: int) -> Texts:
        if self.read_run is None:
            raise InputError("has no store of neighbours for this model: load it with graphsum.load to make one", run)
        return Texts(*(self._shuffled_batches(split, member) for split in self.read_run(run, self.preprocessing)))

    def _shuffled_batches(self, dataset: GraphDataset, member: int) -> Iterator[GraphBatch]:
        """Each graph with each of its references, as training reads them."""
        order = np.random.default_rng(0).permutation(len(dataset))
        for rows in np.split(order, range(_WINDOW, len(order), _WINDOW)):
            pairs = [(graph, text) for graph in map(dataset.graph, rows.tolist()) for text in graph.references]
            targets = [self.vocabulary.encode_target(target_text(text, self.preprocessing)) for _, text in pairs]
            targets = [ids[: self.preprocessing.max_target_length] for ids in targets]
            for batches in self._batches([graph for graph, _ in pairs], targets):
                yield batches.by_member[member]


def _run_of(folder: Path) -> Path:
    if run := ModelFolder(folder).run():
        return run
    raise InputError(_NO_RUN, folder)
