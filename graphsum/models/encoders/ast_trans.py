from typing import Literal

from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor
from torch_geometric.data import Data

from graphsum.errors import InputError
from graphsum.models.encoders.base import Encoded, Encoder
from graphsum.models.sequences import VocabularySizes
from graphsum.models.settings import Probability, Settings
from graphsum.nn import ASTTransEncoder
from graphsum.transforms import TreeRelations
from graphsum.transforms.forest import parents


class ASTTransConfig(Settings):
    name: Literal["ast-trans"] = "ast-trans"
    layers: PositiveInt = 3
    feed_forward: PositiveInt = 768
    ancestor_heads: NonNegativeInt = 1
    sibling_heads: NonNegativeInt = 7
    max_ancestor_distance: NonNegativeInt = 10
    max_sibling_distance: NonNegativeInt = 5
    attention_dropout: Probability = 0.0

    @property
    def heads(self) -> int:
        return self.ancestor_heads + self.sibling_heads

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return ASTTrans(self, width, dropout)


class ASTTrans(Encoder):
    def __init__(self, config: ASTTransConfig, width: int, dropout: float) -> None:
        super().__init__()
        limits = config.max_ancestor_distance, config.max_sibling_distance
        self.relations = TreeRelations(*limits)
        self.stack = ASTTransEncoder(
            width,
            config.layers,
            config.feed_forward,
            config.ancestor_heads,
            config.sibling_heads,
            *limits,
            dropout=dropout,
            attention_dropout=config.attention_dropout,
        )

    def check(self, graph: Data) -> None:
        try:
            parents(graph)
        except InputError as error:
            raise InputError(f"AST-Trans reads trees, and {error.cause}", graph.origin) from None

    def needs_check(self, num_nodes: int, is_syntax_tree: bool) -> bool:
        return not is_syntax_tree

    def transform(self, batch: Data) -> Data:
        return self.relations(batch)

    def forward(self, x: Tensor, batch: Data) -> Encoded:
        return Encoded(self.stack(x, batch.edge_index, batch.edge_type, batch.edge_distance))
