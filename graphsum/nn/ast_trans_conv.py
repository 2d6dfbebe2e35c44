from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.typing import Adj, PairTensor

from graphsum.errors import InputError
from graphsum.nn.arguments import check_edge_integers
from graphsum.nn.relation import Relation, checked_relations
from graphsum.nn.relation_conv import Attention, RelationConv
from graphsum.nn.relation_ids import RelationIds
from graphsum.ops import Backend, Relations
from graphsum.ops.edges import Edges


class ASTTransConv(RelationConv):
    """The tree-structured attention of "AST-Trans: Code Summarization with Efficient Tree-Structured
    Attention" (Tang et al., ICSE 2022).

    A head attends to a node's ancestors and descendants, or to its siblings, or along one of `extra_relations`,
    and always to the node itself. With q, k and v the nodes' queries, keys and values, r the signed distance from
    j to i, and d the head's width:

        score(i, j) = (q_i · k_j + q_i · Kp[r] + Qp[−r] · k_j) / sqrt(3d)
        out_i       = Σ_j softmax_j(score(i, j)) · (v_j + Vp[r])

    Each relation has its own learned tables Qp, Kp and Vp. Self-loops in the input, and edges past the layer's
    limits, are ignored.

    Args:
        in_channels: The input's width, or -1 to take it from the first input. A pair of widths gives the
            sources and the targets of a bipartite graph a projection each.
        out_channels: The width d of each head.
        ancestor_heads: How many heads, the first ones, attend to ancestors and descendants.
        sibling_heads: How many heads attend to siblings.
        max_ancestor_distance: The greatest difference in depth.
        max_sibling_distance: The greatest difference in position among a parent's children.
        concat: Whether the heads are concatenated, or else averaged.
        dropout: The probability with which training drops an attention weight.
        bias: Whether the projection to queries, keys and values has a bias.
        backend: `"fused"`, `"scatter"`, or `"auto"` for the fastest that applies.
        extra_relations: A `Relation` for each `edge_type` from 2 on. Their heads follow the sibling heads, in order.
        **kwargs: For `MessagePassing`, such as `flow` and `aggr`.

    Attributes:
        ancestor_tables: Qp, Kp and Vp, with the distance r in row r + limit. [3, 2 · limit + 1, d]
        sibling_tables: The same tables for the sibling heads.
        extra_tables: The same tables for each of `extra_relations`.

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

    _loop_mask: Tensor | None

    def __init__(
        self,
        in_channels: int | tuple[int, int],
        out_channels: int,
        ancestor_heads: int = 1,
        sibling_heads: int = 7,
        max_ancestor_distance: int = 10,
        max_sibling_distance: int = 5,
        concat: bool = True,
        dropout: float = 0.0,
        bias: bool = True,
        backend: Backend = "auto",
        extra_relations: Sequence[Relation] = (),
        **kwargs: Any,
    ) -> None:
        extra_relations = checked_relations(extra_relations)
        relations = (
            Relation(ancestor_heads, max_ancestor_distance),
            Relation(sibling_heads, max_sibling_distance),
            *extra_relations,
        )
        heads = sum(relation.heads for relation in relations)
        super().__init__(
            in_channels, out_channels, heads, concat=concat, dropout=dropout, bias=bias, backend=backend, **kwargs
        )
        self.ancestor_heads = ancestor_heads
        self.sibling_heads = sibling_heads
        self.max_ancestor_distance = max_ancestor_distance
        self.max_sibling_distance = max_sibling_distance
        self.extra_relations = extra_relations
        self.ids = RelationIds(relations)

        tables = [nn.Parameter(torch.empty(3, 2 * each.max_distance + 1, out_channels)) for each in relations]
        self.ancestor_tables = tables[0]
        self.sibling_tables = tables[1]
        self.extra_tables = nn.ParameterList(tables[2:])
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw all learnable parameters anew."""
        super().reset_parameters()
        for tables in self._learned_tables():
            nn.init.normal_(tables, std=0.5)

    def forward(
        self,
        x: Tensor | PairTensor,
        edge_index: Adj | Edges,
        edge_type: Tensor,
        edge_distance: Tensor,
        return_attention_weights: bool = False,
    ) -> Tensor | Attention:
        """Let each node attend to its related nodes and to itself.

        Args:
            x: The node features. [N, in_channels]
                For a bipartite graph, `(x_source, x_target)`. Each target attends to its sources and to itself.
                An edge from source i to target i then counts as a self-loop only at the distance 0.
            edge_index: The related pairs, as `TreeRelations` gives them, or a sparse `adj_t`. [2, E]
                An encoder passes the result of `edges` instead, which its layers share.
            edge_type: 0 for an ancestor or descendant, 1 for a sibling, and from 2 on an extra relation. [E]
            edge_distance: The target's depth, or place among its siblings, minus the source's. For an extra
                relation, the number of steps along it, which is negative against it. [E]
            return_attention_weights: Whether to return the attention weights too.

        Returns:
            The new features of the nodes, or of the targets. With `return_attention_weights`,
            `(out, (edge_index, weights))`, where `edge_index` has N self-loops appended and `weights` is
            [E + N, heads].
        """
        qkv, num_targets = self.project(x)
        edges = edge_index
        if not isinstance(edges, Edges):
            edges = self.edges(edge_index, edge_type, edge_distance, qkv.size(0), num_targets)
        scale = (3 * self.out_channels) ** -0.5
        if self.explain and self._loop_mask is not None:
            # PyG expects the caller's self-loops to have been removed. Here they stay, with no weight.
            self._loop_mask = torch.ones_like(self._loop_mask)
        try:
            return self.attend(qkv, edges, self.tables(), scale, return_attention_weights, num_targets)
        except InputError:
            self._check_edge_types(edge_type)  # only now, so that good input is not read twice
            raise

    def edges(
        self, edge_index: Adj, edge_type: Tensor, edge_distance: Tensor, num_nodes: int, num_targets: int | None = None
    ) -> Edges:
        """The operator's edges, with a self-loop for each node appended. They serve any layer of the same `layout`.

        In a bipartite graph, `num_nodes` counts the sources and the targets together.
        """
        index = self.operator_index(edge_index, num_nodes, num_targets)
        check_edge_integers(edge_type, index.size(1), "edge_type", "TreeRelations")
        check_edge_integers(edge_distance, index.size(1), "edge_distance", "TreeRelations")
        source, target = index.unbind()
        is_loop = source == target if num_targets is None else (source - num_targets == target) & (edge_distance == 0)
        loops = torch.arange(num_nodes, device=index.device)
        relation = self.ids.of_edges(edge_type, edge_distance, is_ignored=is_loop)
        relation = torch.cat([relation, torch.full_like(loops, self.ids.self_loop)])
        return Edges(torch.cat([index, loops.expand(2, -1)], dim=1), relation)

    @property
    def layout(self) -> tuple[object, ...]:
        """The flow, the numbers of heads and the distance limits, which decide each edge's relation id and heads."""
        return self.flow, self.ids.layout

    def tables(self) -> Relations:
        """The operator's tables. It computes the three terms of the score as (q + Qp) · (k + Kp) − Qp · Kp."""
        tables = torch.cat(self._learned_tables(), dim=1)
        tables = tables.to(torch.promote_types(tables.dtype, torch.float32))
        gathered = tables.flatten(0, 1).index_select(0, self.ids.table_row)
        query, key, value = gathered.view(3, -1, self.heads, self.out_channels).unbind()
        return Relations(query, key, value, bias=-(query * key).sum(-1), head_range=self.ids.head_range)

    def _learned_tables(self) -> list[Tensor]:
        return [self.ancestor_tables, self.sibling_tables, *self.extra_tables]

    def _check_edge_types(self, edge_type: Tensor) -> None:
        count = 2 + len(self.extra_relations)
        unknown = edge_type[(edge_type < 0) | (edge_type >= count)]
        if len(unknown):
            allowed = f"0 is for ancestors, 1 for siblings, and the layer has {count - 2} extra_relations from 2 on"
            raise InputError(f"edge_type {int(unknown[0])} is out of range: {allowed}") from None

    def __repr__(self) -> str:
        extra = f", extra_relations={list(self.extra_relations)}" if self.extra_relations else ""
        return (
            f"{type(self).__name__}({self.in_channels}, {self.out_channels}, "
            f"ancestor_heads={self.ancestor_heads}, sibling_heads={self.sibling_heads}{extra})"
        )
