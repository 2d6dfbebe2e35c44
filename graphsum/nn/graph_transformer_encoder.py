from torch import Tensor, nn
from torch_geometric.typing import Adj

from graphsum.errors import InputError
from graphsum.nn.arguments import check_edge_integers, check_features
from graphsum.nn.blocks import EncoderStack, head_width
from graphsum.nn.graph_transformer_conv import GraphTransformerConv
from graphsum.nn.relation_conv import edge_list
from graphsum.nn.relation_encoder import RelationEncoder
from graphsum.nn.role_features import ROLE_STD, role_table, with_edge_roles, with_path_roles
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
        role_features: Whether to add the labels of each node's own edges to its input. In the paper, labels only
            steer attention, so nodes with equal features stay equal whatever their edges.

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
        role_features: bool = False,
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
        self.role_features = role_table(max(1, num_roles), channels) if role_features else None

    def reset_parameters(self) -> None:
        """Draw all learnable parameters anew."""
        super().reset_parameters()
        if self.role_features is not None:
            nn.init.normal_(self.role_features, std=ROLE_STD)

    def forward(
        self,
        x: Tensor,
        pair_index: Adj,
        pair_labels: Tensor,
        edge_index: Tensor | None = None,
        edge_role: Tensor | None = None,
    ) -> Tensor:
        """Encode the nodes of some graphs.

        Args:
            x: The node features. [N, channels]
            pair_index: The pairs of nodes, as `ShortestPaths` gives them, or a sparse `adj_t`. [2, P]
            pair_labels: The labels along each pair's shortest path, from `ShortestPaths`. [P, max_length]
            edge_index: Optionally the graphs' own edges, for `role_features`. Without them it reads the paths of one
                step, which show no self-loop, and only one of several edges between two nodes. [2, E]
            edge_role: The label of each of those edges. [E]

        Returns:
            Each node's state. [N, channels]
        """
        check_features(x, self.channels)
        pair_index = edge_list(pair_index, "pair_index")
        relation, pair_relation = self.relations(pair_labels)
        if pair_index.size(1) != pair_labels.size(0):
            sizes = f"pair_labels has {pair_labels.size(0)} rows, but pair_index has {pair_index.size(1)} pairs"
            raise InputError(f"{sizes}: take both from ShortestPaths")
        if self.role_features is not None:
            if edge_index is None and edge_role is None:
                _check_range(pair_index, len(x), "pair_index", "the number of nodes")
                x = with_path_roles(x, self.role_features, pair_index, pair_labels)
            else:
                x = self._with_edge_roles(x, self.role_features, edge_index, edge_role)
        return self.run(x, Edges(pair_index, pair_relation), pair_relation, relation)

    def _with_edge_roles(self, x: Tensor, table: Tensor, edge_index: Tensor | None, edge_role: Tensor | None) -> Tensor:
        if edge_index is None or edge_role is None:
            raise InputError("role_features needs both edge_index and edge_role, or neither")
        edge_index = edge_list(edge_index)
        check_edge_integers(edge_role, edge_index.size(1), "edge_role", "TokenIds")
        _check_range(edge_index, len(x), "edge_index", "the number of nodes")
        _check_range(edge_role, table.size(1), "edge_role", "num_roles")
        return with_edge_roles(x, table, edge_index, edge_role)


def _check_range(ids: Tensor, limit: int, name: str, limit_name: str) -> None:
    if ((ids < 0) | (ids >= limit)).any():
        raise InputError(f"{name} is out of range: each must be from 0, and less than {limit_name}, {limit}")
