"""Several encoders of one input, to all of whose states the decoder attends."""

from collections.abc import Sequence
from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch_geometric.data import Data

from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings
from graphsum.models.encoders.sequence import LSTMConfig, TransformerConfig
from graphsum.models.encoders.tree_lstm import TreeLSTMConfig
from graphsum.models.sequences import VocabularySizes
from graphsum.settings import BY_NAME

# These only add to a batch, so they can share one.
Part = Annotated[LSTMConfig | TransformerConfig | TreeLSTMConfig, BY_NAME]


class JoinedConfig(EncoderSettings):
    name: Literal["joined"] = "joined"
    parts: tuple[Part, ...] = Field(min_length=2)

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return Joined([part.build(width, dropout, sizes) for part in self.parts])

    def needs(self) -> Sequence[str]:
        return [key for part in self.parts for key in part.needs()]

    def members(self) -> Sequence[EncoderSettings]:
        return self.parts


class Joined(Encoder):
    def __init__(self, parts: list[Encoder]) -> None:
        super().__init__()
        self.parts, self._parts = nn.ModuleList(parts), parts

    def check(self, graph: Data) -> None:
        for part in self._parts:
            part.check(graph)

    def needs_check(self, num_nodes: int, is_syntax_tree: bool) -> bool:
        return any(part.needs_check(num_nodes, is_syntax_tree) for part in self._parts)

    def graphs_per_batch(self, num_nodes: int) -> int:
        return min(part.graphs_per_batch(num_nodes) for part in self._parts)

    def transform(self, batch: Data) -> Data:
        for part in self._parts:
            batch = part.transform(batch)
        return batch

    def forward(self, x: Tensor, batch: Data) -> Encoded:
        results: list[Encoded] = [part(x, batch) for part in self.parts]
        node = torch.cat(
            [torch.arange(len(x), device=x.device) if each.node is None else each.node for each in results]
        )
        order = batch.batch[node].argsort(stable=True)
        start = next((each.graphs for each in results if each.graphs is not None), None)
        return Encoded(torch.cat([each.states for each in results]).index_select(0, order), start, node[order])
