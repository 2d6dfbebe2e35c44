"""A run's training set as decoder states: making that store, and keeping it in the run folder."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import torch
from filelock import FileLock
from torch import Tensor

from graphsum.errors import InputError
from graphsum.inference.retrieval.index import Index, as_keys
from graphsum.inference.retrieval.mixing import Mixing, Trial, WithNeighbours
from graphsum.inference.tensor_files import checksum, load_tensors, save_tensors
from graphsum.models import Generator, GraphBatch
from graphsum.models.config import MAX_NEIGHBOURS
from graphsum.notices import warn

NEIGHBOURS = "neighbours.safetensors"  # in a run folder
MAX_BYTES = 2**29  # of keys
_MAX_TRIAL_PIECES = 50_000


class Texts(NamedTuple):
    """A run's examples with their targets, in batches. Any beginning of either is a random sample."""

    training: Iterable[GraphBatch]
    validation: Iterable[GraphBatch]


@dataclass
class Store:
    """One network's states on its training texts, and how well they predict its validation texts."""

    index: Index
    trial: Trial
    _mixings: dict[int, Mixing] = field(default_factory=dict)

    @classmethod
    def of_run(cls, run: Path, network: Generator, read_texts: Callable[[], Texts]) -> Self:
        """The store in a run folder. It is made anew if it is missing, damaged, or that of other weights."""
        path = run / NEIGHBOURS
        weights = {name: weight.cpu().contiguous() for name, weight in network.state_dict().items()}
        metadata = {"format": "1", "weights": checksum(weights, {})}
        if store := cls._load(path, metadata):
            return store
        texts = read_texts()
        with FileLock(run / f".{NEIGHBOURS}.lock"):
            if store := cls._load(path, metadata):  # another process has made it meanwhile
                return store
            store = cls.build(network, texts)
            save_tensors(path, store.index._asdict() | store.trial._asdict(), metadata)
        return store

    @classmethod
    @torch.no_grad()
    def build(cls, network: Generator, texts: Texts) -> Self:
        """Run the network over the texts, or over as many as there is room for."""
        index = Index.of(*map(torch.cat, zip(*_keys_and_pieces(network, texts.training), strict=True)))
        trial = Trial(*map(torch.cat, zip(*_trials(network, texts.validation, index), strict=True)))
        return cls(index, trial)

    def mixing(self, neighbours: int) -> Mixing:
        """How this many neighbours are mixed in."""
        if neighbours not in self._mixings:
            self._mixings[neighbours] = self.trial.best_mixing(neighbours)
        return self._mixings[neighbours]

    def mixed_into(self, generator: Generator, neighbours: int) -> WithNeighbours:
        """The network of this store, or its twin in 8 bits, with this many neighbours in each step."""
        return WithNeighbours(generator, self.index, self.mixing(neighbours), neighbours)

    @classmethod
    def _load(cls, path: Path, metadata: dict[str, str]) -> Self | None:
        try:
            stored = load_tensors(path) if path.exists() else None
        except InputError:
            return None
        if stored is None or stored.metadata != metadata:
            return None
        index = Index(*(stored.tensors[name] for name in Index._fields))
        return cls(index, Trial(*(stored.tensors[name] for name in Trial._fields)))


def _keys_and_pieces(network: Generator, batches: Iterable[GraphBatch]) -> Iterator[tuple[Tensor, Tensor]]:
    count = 0
    for batch in batches:
        keys = as_keys(network.loss_with_states(batch).states)
        if count and (count + len(keys)) * keys.size(1) > MAX_BYTES:
            warn(f"decoding.neighbours has room for only {count:,} states, and keeps a random part of the training set")
            return
        count += len(keys)
        yield keys, batch.target_id.cpu()


def _trials(network: Generator, batches: Iterable[GraphBatch], index: Index) -> Iterator[Trial]:
    count = 0
    for batch in batches:
        states, loss = network.loss_with_states(batch)
        found = index.nearest(states.cpu(), MAX_NEIGHBOURS)
        yield Trial(batch.target_id.cpu(), -loss.nll.float().cpu(), found.distance, found.piece.int())
        count += len(states)
        if count >= _MAX_TRIAL_PIECES:
            return
