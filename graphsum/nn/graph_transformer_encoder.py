from torch import Tensor
from torch_geometric.typing import Adj
from torch_geometric.utils import is_sparse

from graphsum.errors import InputError
from graphsum.nn.arguments import check_edges, check_features
from graphsum.nn.blocks import EncoderStack, head_width
from graphsum.nn.graph_transformer_conv import GraphTransformerConv
from graphsum.nn.relation_encoder import RelationEncoder
from graphsum.ops import Backend


class GraphTransformerEncoder(EncoderStack):
    """The Graph Transformer's encoder: one `RelationEncoder`, pre-norm Transformer blocks around
    `GraphTransformerConv`, and a final norm.

    The sizes are the paper's. A batch stays packed, so nothing is padded.

    Args:
        num_roles: The bound on `edge_role`, such as `TokenIds.num_roles`.
        channels: The width of the input and of the output. The heads divide it among them.
        feed_forward_channels: The width inside each feed-forward layer.
        relation_channels: The width of a path's encoding, both directions together.
        relation_layers: The depth of the GRU.
        dropout: Applied to what each sublayer adds.
        attention_dropout: Applied to attention weights.

    Shapes:
        x [N, channels], pair_index [2, P], pair_labels [P, max_length], to [N, channels].
    """

    def __init__(
        self,
        num_roles: int,
        channels: int = 512,
        num_layers: int = 4,
        feed_forward_channels: int = 1024,
        heads: int = 8,
        relation_channels: int = 512,
        relation_layers: int = 2,
        label_channels: int = 100,
        dropout: float = 0.2,
        attention_dropout: float = 0.0,
        backend: Backend = "auto",
    ) -> None:
        width = head_width(channels, heads)
        convs = (
            GraphTransformerConv(channels, width, relation_channels, heads, dropout=attention_dropout, backend=backend)
            for _ in range(num_layers)
        )
        super().__init__(convs, channels, feed_forward_channels, dropout)
        self.relations = RelationEncoder(num_roles, relation_channels, relation_layers, label_channels)

    def forward(self, x: Tensor, pair_index: Adj, pair_labels: Tensor) -> Tensor:
        check_features(x, self.channels)
        check_edges(pair_index, "pair_index")
        relation, pair_relation = self.relations(pair_labels)
        if not is_sparse(pair_index) and pair_index.size(1) != pair_labels.size(0):
            sizes = f"pair_labels has {pair_labels.size(0)} rows, but pair_index has {pair_index.size(1)} pairs"
            raise InputError(f"{sizes}: take both from ShortestPaths")
        return self.run(x, pair_index, pair_relation, relation)
