from typing import Any

from torch import Tensor
from torch_geometric.nn.dense.linear import Linear
from torch_geometric.typing import Adj, PairTensor

from graphsum.errors import InputError
from graphsum.nn.arguments import check_edge_integers, check_features
from graphsum.nn.relation_conv import Attention, RelationConv
from graphsum.ops import Backend, Relations
from graphsum.ops.dense import linear
from graphsum.ops.edges import Edges


class GraphTransformerConv(RelationConv):
    """The global relation attention of "Graph Transformer for Graph-to-Sequence Learning" (Cai and Lam,
    AAAI 2020). With r_ij the encoding of the path from i to j, and d the head's width:

        [r_i→j ; r_j→i] = W_r r_ij
        score(i, j)     = W_q (x_i + r_i→j) · W_k (x_j + r_j→i) / sqrt(d)
        out_i           = Σ_j softmax_j(score(i, j)) · W_v x_j

    Each distinct path is projected once, and pairs look it up.

    Args:
        in_channels: The input's width, or -1 to take it from the first input.
        out_channels: The width d of each head.
        relation_channels: The width of a path's encoding.
        heads: The number of attention heads.
        concat: Whether the heads are concatenated, or else averaged.
        dropout: The probability with which training drops an attention weight.
        bias: Whether the projection to queries, keys and values has a bias.
        backend: `"fused"`, `"scatter"`, or `"auto"` for the fastest that applies.
        **kwargs: For `MessagePassing`, such as `flow` and `aggr`.

    Attributes:
        lin_forward: Its weight is the transpose of the half of W_r that gives r_i→j.
        lin_backward: Its weight is the transpose of the half of W_r that gives r_j→i.

    Shapes:
        - **input:** `x` [N, in_channels], `pair_index` [2, P], `pair_relation` [P], `relation` [R, relation_channels]
        - **output:** [N, heads · d], or [N, d] without `concat`

    Examples:
        >>> import torch
        >>> from torch_geometric.data import Data
        >>> from graphsum.transforms import ShortestPaths
        >>> graph = Data(edge_index=torch.tensor([[0, 1], [1, 2]]), edge_role=torch.tensor([0, 1]), num_nodes=3)
        >>> data = ShortestPaths()(graph)
        >>> from graphsum.nn import RelationEncoder
        >>> relation, pair_relation = RelationEncoder(num_roles=2, channels=12)(data.pair_labels)
        >>> conv = GraphTransformerConv(16, 8, relation_channels=12, heads=3)
        >>> conv(torch.randn(3, 16), data.pair_index, pair_relation, relation).shape
        torch.Size([3, 24])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        relation_channels: int,
        heads: int = 8,
        concat: bool = True,
        dropout: float = 0.0,
        bias: bool = True,
        backend: Backend = "auto",
        **kwargs: Any,
    ) -> None:
        if isinstance(in_channels, tuple | list):
            raise InputError("in_channels must be one number: a path is added to its source and its target alike")
        super().__init__(
            in_channels, out_channels, heads, concat=concat, dropout=dropout, bias=bias, backend=backend, **kwargs
        )
        self.relation_channels = relation_channels
        self.lin_forward = Linear(in_channels, relation_channels, bias=False, weight_initializer="glorot")
        self.lin_backward = Linear(in_channels, relation_channels, bias=False, weight_initializer="glorot")

    def reset_parameters(self) -> None:
        """Draw all learnable parameters anew."""
        super().reset_parameters()
        self.lin_forward.reset_parameters()
        self.lin_backward.reset_parameters()

    def forward(
        self,
        x: Tensor | PairTensor,
        pair_index: Adj | Edges,
        pair_relation: Tensor,
        relation: Tensor,
        return_attention_weights: bool = False,
    ) -> Tensor | Attention:
        """Let each node attend to all nodes of its graph.

        Args:
            x: The node features, or `(x_source, x_target)` for a bipartite graph. [N, in_channels]
            pair_index: The pairs of nodes, as `ShortestPaths` gives them, or a sparse `adj_t`. [2, P]
                An encoder passes the operator's `Edges` instead, which its layers share.
            pair_relation: Each pair's row in `relation`, from `RelationEncoder`. [P]
            relation: The encoding of each distinct path, from `RelationEncoder`. [R, relation_channels]
            return_attention_weights: Whether to return the attention weights too.

        Returns:
            The new node features. With `return_attention_weights`, `(out, (pair_index, weights))`, where
            `weights` is [P, heads].
        """
        qkv, num_targets = self.project(x)
        edges = pair_index
        if not isinstance(edges, Edges):
            edges = Edges(self.operator_index(pair_index, qkv.size(0), num_targets, "pair_index"), pair_relation)
        check_edge_integers(pair_relation, edges.index.size(1), "pair_relation", "RelationEncoder")
        tables = self.tables(relation)
        scale = self.out_channels**-0.5
        try:
            return self.attend(qkv, edges, tables, scale, return_attention_weights, num_targets)
        except InputError:
            _check_rows(pair_relation, len(relation))  # only now, so that good input is not read twice
            raise

    def tables(self, relation: Tensor) -> Relations:
        """The operator's tables: what each distinct path adds to a query and to a key."""
        check_features(relation, self.relation_channels, "relation", rows="R")
        query_weight, key_weight, _ = self.lin_qkv.weight.chunk(3)
        # W_q W_r and W_k W_r are multiplied first, which halves the work for each path.
        to_query = self.lin_forward(query_weight)
        to_key = self.lin_backward(key_weight)
        query = linear(relation, to_query).unflatten(1, (self.heads, self.out_channels))
        key = linear(relation, to_key).unflatten(1, (self.heads, self.out_channels))
        return Relations(query, key)

    def __repr__(self) -> str:
        sizes = f"{self.in_channels}, {self.out_channels}, {self.relation_channels}"
        return f"{type(self).__name__}({sizes}, heads={self.heads})"


def _check_rows(pair_relation: Tensor, rows: int) -> None:
    unknown = pair_relation[(pair_relation < 0) | (pair_relation >= rows)]
    if len(unknown):
        raise InputError(f"pair_relation {int(unknown[0])} is out of range: relation has {rows} rows") from None
