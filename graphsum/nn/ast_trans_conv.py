import torch
from torch import Tensor, nn
from torch_geometric.typing import Adj

from graphsum.errors import InputError
from graphsum.graph.forest import ANCESTOR, SIBLING
from graphsum.nn.arguments import check_edge_integers
from graphsum.nn.relation_conv import Attention, RelationConv, edge_list
from graphsum.ops import Backend, Relations
from graphsum.ops.edges import Edges


class ASTTransConv(RelationConv):
    """The tree-structured attention of "AST-Trans: Code Summarization with Efficient Tree-Structured
    Attention" (Tang et al., ICSE 2022).

    A head attends either to a node's ancestors and descendants or to its siblings, and always to the node
    itself. With q, k and v the nodes' queries, keys and values, r the signed distance from j to i, and d the
    head's width:

        score(i, j) = (q_i · k_j + q_i · Kp[r] + Qp[−r] · k_j) / sqrt(3d)
        out_i       = Σ_j softmax_j(score(i, j)) · (v_j + Vp[r])

    Qp, Kp and Vp are learned tables. Self-loops in the input, and edges past the layer's limits, are ignored.

    Args:
        in_channels: The input's width, or -1 to take it from the first input.
        out_channels: The width d of each head.
        ancestor_heads: How many heads, the first ones, attend to ancestors and descendants.
        sibling_heads: How many heads attend to siblings.
        max_ancestor_distance: The greatest difference in depth.
        max_sibling_distance: The greatest difference in position among a parent's children.
        concat: Whether the heads are concatenated, or else averaged.
        dropout: The probability with which training drops an attention weight.
        bias: Whether the projection to queries, keys and values has a bias.
        backend: `"fused"`, `"scatter"`, or `"auto"` for the fastest that applies.

    Attributes:
        ancestor_tables: Qp, Kp and Vp, with the distance r in row r + limit. [3, 2 · limit + 1, d]
        sibling_tables: The same tables for the sibling heads.

    Shapes:
        - **input:** `x` [N, in_channels], `edge_index` [2, E], `edge_type` [E], `edge_distance` [E]
        - **output:** [N, heads · d], or [N, d] without `concat`

    Examples:
        >>> import torch
        >>> from torch_geometric.data import Data
        >>> from graphsum.transforms import TreeRelations
        >>> tree = Data(edge_index=torch.tensor([[0, 1, 1, 0], [1, 2, 3, 4]]), num_nodes=5)
        >>> data = TreeRelations()(tree)
        >>> conv = ASTTransConv(16, 8, ancestor_heads=1, sibling_heads=2)
        >>> conv(torch.randn(5, 16), data.edge_index, data.edge_type, data.edge_distance).shape
        torch.Size([5, 24])
    """

    _table_row: Tensor
    _head_range: Tensor
    _loop_mask: Tensor | None

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        ancestor_heads: int = 1,
        sibling_heads: int = 7,
        max_ancestor_distance: int = 10,
        max_sibling_distance: int = 5,
        concat: bool = True,
        dropout: float = 0.0,
        bias: bool = True,
        backend: Backend = "auto",
    ) -> None:
        if min(ancestor_heads, sibling_heads, max_ancestor_distance, max_sibling_distance) < 0:
            raise InputError("numbers of heads and distance limits cannot be negative")
        heads = ancestor_heads + sibling_heads
        super().__init__(in_channels, out_channels, heads, concat=concat, dropout=dropout, bias=bias, backend=backend)
        self.ancestor_heads = ancestor_heads
        self.sibling_heads = sibling_heads
        self.max_ancestor_distance = max_ancestor_distance
        self.max_sibling_distance = max_sibling_distance

        ancestor_rows = 2 * max_ancestor_distance + 1
        sibling_rows = 2 * max_sibling_distance + 1
        self.ancestor_tables = nn.Parameter(torch.empty(3, ancestor_rows, out_channels))
        self.sibling_tables = nn.Parameter(torch.empty(3, sibling_rows, out_channels))

        # The operator's relations are the ancestor distances, the sibling distances, the node itself, and "ignored".
        self._ancestor_zero = max_ancestor_distance
        self._sibling_zero = ancestor_rows + max_sibling_distance
        self._self_relation = ancestor_rows + sibling_rows
        self._ignored_relation = self._self_relation + 1
        head_range = [(0, ancestor_heads)] * ancestor_rows + [(ancestor_heads, heads)] * sibling_rows
        self.register_buffer("_head_range", torch.tensor([*head_range, (0, heads), (0, 0)]), persistent=False)
        self.register_buffer("_table_row", self._table_rows(ancestor_rows, sibling_rows), persistent=False)
        self.reset_parameters()

    def _table_rows(self, ancestor_rows: int, sibling_rows: int) -> Tensor:
        """Which row of Qp, Kp and Vp, laid end to end, each head reads for each relation. [3 · relations · heads]"""
        rows = torch.arange(ancestor_rows + sibling_rows)
        mirrored = torch.cat([rows[:ancestor_rows].flip(0), rows[ancestor_rows:].flip(0)])  # Qp is read at −r
        by_distance = torch.stack([mirrored, rows, rows]).unsqueeze(2).expand(-1, -1, self.heads)
        # For the node itself, a head reads the distance 0 of its own kind. "Ignored" may read anything.
        zero = torch.tensor([self._ancestor_zero] * self.ancestor_heads + [self._sibling_zero] * self.sibling_heads)
        table_start = len(rows) * torch.arange(3).view(3, 1, 1)
        return (table_start + torch.cat([by_distance, zero.expand(3, 2, -1)], dim=1)).flatten()

    def reset_parameters(self) -> None:
        """Draw all learnable parameters anew."""
        super().reset_parameters()
        nn.init.normal_(self.ancestor_tables, std=0.5)
        nn.init.normal_(self.sibling_tables, std=0.5)

    def forward(
        self,
        x: Tensor,
        edge_index: Adj | Edges,
        edge_type: Tensor,
        edge_distance: Tensor,
        return_attention_weights: bool = False,
    ) -> Tensor | Attention:
        """Let each node attend to its related nodes and to itself.

        Args:
            x: The node features. [N, in_channels]
            edge_index: The related pairs, as `TreeRelations` gives them, or a sparse `adj_t`. [2, E]
                An encoder passes the result of `edges` instead, which its layers share.
            edge_type: 0 for an ancestor or descendant, and 1 for a sibling. [E]
            edge_distance: The target's depth, or place among its siblings, minus the source's. [E]
            return_attention_weights: Whether to return the attention weights too.

        Returns:
            The new node features. With `return_attention_weights`, `(out, (edge_index, weights))`, where
            `edge_index` has N self-loops appended and `weights` is [E + N, heads].
        """
        qkv = self.project(x)
        edges = edge_index
        if not isinstance(edges, Edges):
            edges = self.edges(edge_index, edge_type, edge_distance, x.size(0))
        scale = (3 * self.out_channels) ** -0.5
        if self.explain and self._loop_mask is not None:
            # PyG expects the caller's self-loops to have been removed. Here they stay, with no weight.
            self._loop_mask = torch.ones_like(self._loop_mask)
        try:
            return self.attend(qkv, edges, self.tables(), scale, return_attention_weights)
        except InputError:
            _check_edge_types(edge_type)  # only now, so that good input is not read twice
            raise

    def edges(self, edge_index: Adj, edge_type: Tensor, edge_distance: Tensor, num_nodes: int) -> Edges:
        """The operator's edges, with a self-loop for each node appended. They serve any layer of the same `layout`."""
        edge_index = edge_list(edge_index)
        check_edge_integers(edge_type, edge_index.size(1), "edge_type", "TreeRelations")
        check_edge_integers(edge_distance, edge_index.size(1), "edge_distance", "TreeRelations")
        is_sibling = edge_type == SIBLING
        limit = torch.where(is_sibling, self.max_sibling_distance, self.max_ancestor_distance)
        relation = torch.where(is_sibling, self._sibling_zero, self._ancestor_zero) + edge_distance
        is_ignored = (edge_distance.abs() > limit) | (edge_index[0] == edge_index[1])
        relation = relation.masked_fill(is_ignored, self._ignored_relation)
        # An unknown edge type becomes an id that the operator refuses, since a check here would not compile.
        relation = relation.masked_fill(~is_sibling & (edge_type != ANCESTOR), -1)

        nodes = torch.arange(num_nodes, device=edge_index.device)
        edge_index = torch.cat([edge_index, nodes.expand(2, -1)], dim=1)
        relation = torch.cat([relation, torch.full_like(nodes, self._self_relation)])
        return Edges(edge_index, relation)

    @property
    def layout(self) -> tuple[int, ...]:
        """The numbers of heads and the distance limits, which decide each edge's relation id and heads."""
        return self.ancestor_heads, self.sibling_heads, self.max_ancestor_distance, self.max_sibling_distance

    def tables(self) -> Relations:
        """The operator's tables. It computes the three terms of the score as (q + Qp) · (k + Kp) − Qp · Kp."""
        tables = torch.cat([self.ancestor_tables, self.sibling_tables], dim=1)
        tables = tables.to(torch.promote_types(tables.dtype, torch.float32))
        gathered = tables.flatten(0, 1).index_select(0, self._table_row)
        query, key, value = gathered.view(3, -1, self.heads, self.out_channels).unbind()
        return Relations(query, key, value, bias=-(query * key).sum(-1), head_range=self._head_range)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({self.in_channels}, {self.out_channels}, "
            f"ancestor_heads={self.ancestor_heads}, sibling_heads={self.sibling_heads})"
        )


def _check_edge_types(edge_type: Tensor) -> None:
    unknown = edge_type[(edge_type != ANCESTOR) & (edge_type != SIBLING)]
    if len(unknown):
        allowed = "0 for ancestors or 1 for siblings, as TreeRelations gives it"
        raise InputError(f"edge_type {int(unknown[0])} is out of range: it must be {allowed}") from None
