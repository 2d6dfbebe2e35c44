"""What every decoder is."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from torch import Tensor, nn

from graphsum.models.sequences import Memory, Packing


@dataclass
class Cache:
    """The state of a search over B graphs with K hypotheses each."""

    memory: Memory

    def keep(self, graphs: Tensor, hypotheses: Tensor) -> None:
        """Go on with some graphs. Row n of the hypotheses continues the earlier row `hypotheses[n]`."""
        if len(graphs) < len(self.memory.ids):
            self.memory = Memory(*(tensor.index_select(0, graphs) for tensor in self.memory))


class Attended(NamedTuple):
    """A decoder's states, with its last layer's attention to the memory."""

    states: Tensor
    attention: Tensor  # [B, L, S]


OwnCache = TypeVar("OwnCache", bound=Cache)


class Decoder(nn.Module, Generic[OwnCache]):
    """Maps the embeddings of the pieces so far to the states from which the next ones are predicted."""

    def forward(self, embedded: Tensor, packing: Packing, memory: Memory) -> Tensor:
        """The states for whole texts. They and the embeddings are packed, [T, width]."""
        raise NotImplementedError

    def attending(self, embedded: Tensor, packing: Packing, memory: Memory) -> Attended:
        """The states for whole texts, with the last layer's attention weights."""
        raise NotImplementedError

    def start(self, memory: Memory, hypotheses: int, max_length: int) -> OwnCache:
        """The cache for a search with this many hypotheses for each graph."""
        raise NotImplementedError

    def step(self, embedded: Tensor, cache: OwnCache) -> Tensor:
        """The state after the newest piece of each hypothesis, [B, K, width]. This moves the cache on."""
        raise NotImplementedError
