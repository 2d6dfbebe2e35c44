"""The control for every other encoder: AST-Trans's blocks, with no structure at all."""

from typing import Literal

from pydantic import PositiveInt
from torch import Tensor, nn

from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings
from graphsum.nn.blocks import EncoderStack
from graphsum.text.pieces import VocabularySizes


class NoEdgesConfig(EncoderSettings):
    name: Literal["no-edges"] = "no-edges"
    layers: PositiveInt = 3
    feed_forward: PositiveInt = 768

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return NoEdges(self, width, dropout)


class NoEdges(Encoder):
    """Each node attends only to itself, so what is left of attention is the projection to values."""

    def __init__(self, config: NoEdgesConfig, width: int, dropout: float) -> None:
        super().__init__()
        values = [nn.Linear(width, width) for _ in range(config.layers)]
        self.stack = EncoderStack(values, width, config.feed_forward, dropout)

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        return Encoded(self.stack.run(x))
