"""Several encoders of one input, to all of whose states the decoder attends."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from graphsum.graph.graph import Graph
from graphsum.models.baselines.sequence import LSTMConfig, TransformerConfig
from graphsum.models.baselines.tree_lstm import TreeLSTMConfig
from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings
from graphsum.settings import BY_NAME
from graphsum.text.pieces import VocabularySizes

# These only add to a batch, so they can share one.
Part = Annotated[LSTMConfig | TransformerConfig | TreeLSTMConfig, BY_NAME]


class JoinedConfig(EncoderSettings):
    name: Literal["joined"] = "joined"
    parts: tuple[Part, ...] = Field(min_length=2)

    @model_validator(mode="after")
    def _parts_keep_the_edges(self) -> Self:
        if any(isinstance(part, TransformerConfig) and any(part.max_distances()) for part in self.parts):
            raise ValueError("a transformer that is one of several parts cannot have relations")
        return self

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return Joined([part.build(width, dropout, sizes) for part in self.parts])

    def needs(self) -> Sequence[str]:
        return [key for part in self.parts for key in part.needs()]

    def members(self) -> Sequence[EncoderSettings]:
        return self.parts


class Joined(Encoder):
    """The states of all parts, sorted by graph. The first part that has a graph's state starts the decoder."""

    def __init__(self, parts: list[Encoder]) -> None:
        super().__init__()
        self.parts = nn.ModuleList(parts)
        self._parts = parts

    def check(self, graph: Graph, roles: np.ndarray) -> None:
        for part in self._parts:
            part.check(graph, roles)

    def graphs_per_batch(self, num_nodes: int) -> int:
        return min(part.graphs_per_batch(num_nodes) for part in self._parts)

    def transform(self, batch: GraphBatch) -> GraphBatch:
        for part in self._parts:
            batch = part.transform(batch)
        return batch

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        results: list[Encoded] = [part(x, batch) for part in self.parts]
        own = torch.arange(len(x), device=x.device)
        node = torch.cat([own if each.node is None else each.node for each in results])
        order = batch.batch[node].argsort(stable=True)
        start = next((each.graphs for each in results if each.graphs is not None), None)
        states = torch.cat([each.states for each in results])
        return Encoded(states.index_select(0, order), graphs=start, node=node[order])
