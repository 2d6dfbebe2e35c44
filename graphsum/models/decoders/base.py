from dataclasses import dataclass
from typing import Generic, TypeVar

from torch import Tensor, nn

from graphsum.models.sequences import Memory, Packing


@dataclass
class Cache:
    """The state of a search over B graphs with K hypotheses each."""

    memory: Memory

    def keep(self, graphs: Tensor, hypotheses: Tensor) -> None:
        """Go on with some graphs. Row n of the hypotheses continues the earlier row `hypotheses[n]`."""
        if len(graphs) < len(self.memory.ids):
            self.memory = Memory(*(tensor[graphs] for tensor in self.memory))


OwnCache = TypeVar("OwnCache", bound=Cache)


class Decoder(nn.Module, Generic[OwnCache]):
    """Maps the embeddings of the pieces so far to the states from which the next ones are predicted."""

    def forward(self, embedded: Tensor, packing: Packing, memory: Memory) -> Tensor:
        """Whole texts, packed: [T, width]."""
        raise NotImplementedError

    def attending(self, embedded: Tensor, packing: Packing, memory: Memory) -> tuple[Tensor, Tensor]:
        """The same, with the last layer's attention to the memory, [B, L, S]."""
        raise NotImplementedError

    def start(self, memory: Memory, hypotheses: int, max_length: int) -> OwnCache:
        raise NotImplementedError

    def step(self, embedded: Tensor, cache: OwnCache) -> Tensor:
        """The newest piece of each hypothesis: [B, K, width]."""
        raise NotImplementedError
