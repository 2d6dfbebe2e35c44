from torch import Tensor
from torch_geometric.typing import Adj

from graphsum.errors import InputError
from graphsum.nn.arguments import check_features
from graphsum.nn.blocks import EncoderStack, head_width
from graphsum.nn.graph_transformer_conv import GraphTransformerConv
from graphsum.nn.relation_conv import edge_list
from graphsum.nn.relation_encoder import RelationEncoder
from graphsum.ops import Backend
from graphsum.ops.edges import Edges


class GraphTransformerEncoder(EncoderStack):
    """The encoder of "Graph Transformer for Graph-to-Sequence Learning" (Cai and Lam, AAAI 2020): one
    `RelationEncoder`, pre-norm Transformer blocks around `GraphTransformerConv`, and a final norm. Each block computes

        x = x + dropout(linear(conv(norm(x))))
        x = x + dropout(linear(gelu(linear(norm(x)))))

    The default sizes are the paper's. A batch stays packed, so nothing is padded.

    Args:
        num_roles: The number of edge labels, such as `TokenIds.num_roles`. Each `edge_role` is less than it.
        channels: The width of the input and of the output. The heads divide it among them.
        num_layers: The number of blocks.
        feed_forward_channels: The width inside each feed-forward layer.
        heads: The number of attention heads.
        relation_channels: The width of a path's encoding, both directions together.
        relation_layers: The depth of the GRU that encodes paths.
        label_channels: The width of an edge label's embedding.
        dropout: The dropout probability for what each sublayer adds.
        attention_dropout: The dropout probability for attention weights.
        backend: `"fused"`, `"scatter"`, or `"auto"` for the fastest that applies.

    Shapes:
        - **input:** `x` [N, channels], `pair_index` [2, P], `pair_labels` [P, max_length]
        - **output:** [N, channels]

    Examples:
        >>> import torch
        >>> from torch_geometric.data import Data
        >>> from graphsum.transforms import ShortestPaths
        >>> graph = Data(edge_index=torch.tensor([[0, 1], [1, 2]]), edge_role=torch.tensor([0, 1]), num_nodes=3)
        >>> data = ShortestPaths()(graph)
        >>> encoder = GraphTransformerEncoder(num_roles=2, channels=24, num_layers=2, heads=3)
        >>> encoder(torch.randn(3, 24), data.pair_index, data.pair_labels).shape
        torch.Size([3, 24])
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
        self.relations = RelationEncoder(
            num_roles, relation_channels, num_layers=relation_layers, label_channels=label_channels
        )

    def forward(self, x: Tensor, pair_index: Adj, pair_labels: Tensor) -> Tensor:
        """Encode the nodes of some graphs.

        Args:
            x: The node features. [N, channels]
            pair_index: The pairs of nodes, as `ShortestPaths` gives them, or a sparse `adj_t`. [2, P]
            pair_labels: The labels along each pair's shortest path, from `ShortestPaths`. [P, max_length]

        Returns:
            Each node's state. [N, channels]
        """
        check_features(x, self.channels)
        pair_index = edge_list(pair_index, "pair_index")
        relation, pair_relation = self.relations(pair_labels)
        if pair_index.size(1) != pair_labels.size(0):
            sizes = f"pair_labels has {pair_labels.size(0)} rows, but pair_index has {pair_index.size(1)} pairs"
            raise InputError(f"{sizes}: take both from ShortestPaths")
        return self.run(x, Edges(pair_index, pair_relation), pair_relation, relation)
