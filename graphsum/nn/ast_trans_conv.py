import torch
from torch import Tensor, nn
from torch_geometric.typing import Adj

from graphsum.errors import InputError
from graphsum.nn.arguments import check_edge_integers
from graphsum.nn.relation_conv import Attention, RelationConv, edge_list
from graphsum.ops import Backend, Relations


class ASTTransConv(RelationConv):
    r"""The tree-structured attention of "AST-Trans: Code Summarization with Efficient Tree-Structured
    Attention" (Tang et al., ICSE 2022).

    A head attends either to a node's ancestors and descendants or to its siblings, and always to the node
    itself. With r the signed distance from j to i and d the head's width:

        score(i, j) = (q_i · k_j + q_i · Kp[r] + Qp[−r] · k_j) / sqrt(3d)
        out_i       = Σ_j softmax_j(score(i, j)) · (v_j + Vp[r])

    Given self-loops and edges past the layer's limits are ignored.

    Args:
        in_channels: The input's width, or -1 to take it from the first input.
        out_channels: The width d of each head.
        ancestor_heads: How many heads, the first ones, attend to ancestors and descendants.
        sibling_heads: How many attend to siblings.
        max_ancestor_distance: The greatest difference in depth.
        max_sibling_distance: The greatest difference in position among a parent's children.
        concat: Whether heads are concatenated or averaged.
        dropout: The probability with which training drops an attention weight.
        bias: Whether the projection to q, k and v has a bias.
        backend: `"fused"`, `"scatter"`, or `"auto"` for the fastest that applies.

    Attributes:
        ancestor_tables: Qp, Kp and Vp, with distance r in row r + limit. [3, 2 · limit + 1, d]
        sibling_tables: The same for siblings.

    Shapes:
        x [N, in_channels], edge_index [2, E], edge_type [E] and edge_distance [E], as `TreeRelations` gives
        them, to [N, heads · d], or [N, d] without `concat`. With `return_attention_weights`, the result is
        `(out, (edge_index with N self-loops appended, weights [E + N, heads]))`.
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
        super().__init__(in_channels, out_channels, ancestor_heads + sibling_heads, concat, dropout, bias, backend)
        self.ancestor_heads, self.sibling_heads = ancestor_heads, sibling_heads
        self.max_ancestor_distance, self.max_sibling_distance = max_ancestor_distance, max_sibling_distance
        ancestor_rows, sibling_rows = 2 * max_ancestor_distance + 1, 2 * max_sibling_distance + 1
        self.ancestor_tables = nn.Parameter(torch.empty(3, ancestor_rows, out_channels))
        self.sibling_tables = nn.Parameter(torch.empty(3, sibling_rows, out_channels))

        # The relations are the ancestor distances, the sibling distances, the node itself, and "ignored".
        rows = ancestor_rows + sibling_rows
        self._self_relation, self._ignored_relation = rows, rows + 1
        self._zero_distance = (max_ancestor_distance, ancestor_rows + max_sibling_distance)
        head_range = [(0, ancestor_heads)] * ancestor_rows + [(ancestor_heads, self.heads)] * sibling_rows
        own_row = torch.tensor(self._zero_distance).repeat_interleave(torch.tensor([ancestor_heads, sibling_heads]))
        mirrored = torch.cat([torch.arange(ancestor_rows).flip(0), torch.arange(ancestor_rows, rows).flip(0)])
        by_head = [  # each [relations · heads]
            torch.cat([row.repeat_interleave(self.heads), own_row, own_row]) + table * rows
            for table, row in enumerate((mirrored, torch.arange(rows), torch.arange(rows)))
        ]
        self.register_buffer("_table_row", torch.cat(by_head), persistent=False)
        self.register_buffer("_head_range", torch.tensor([*head_range, (0, self.heads), (0, 0)]), persistent=False)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        super().reset_parameters()
        nn.init.normal_(self.ancestor_tables, std=0.5)
        nn.init.normal_(self.sibling_tables, std=0.5)

    def forward(
        self,
        x: Tensor,
        edge_index: Adj,
        edge_type: Tensor,
        edge_distance: Tensor,
        return_attention_weights: bool = False,
    ) -> Tensor | Attention:
        qkv = self.project(x)
        edge_index, relation = self.relations(edge_list(edge_index), edge_type, edge_distance, x.size(0))
        scale = (3 * self.out_channels) ** -0.5
        if self.explain and self._loop_mask is not None:
            # PyG expects the caller's self-loops to have been removed. Here they stay, with no weight.
            self._loop_mask = torch.ones_like(self._loop_mask)
        try:
            return self.attend(qkv, edge_index, relation, self.tables(), scale, return_attention_weights)
        except InputError:
            _check_edge_types(edge_type)  # only now, so that good input is not read twice
            raise

    def relations(
        self, edge_index: Tensor, edge_type: Tensor, edge_distance: Tensor, num_nodes: int
    ) -> tuple[Tensor, Tensor]:
        """The edges with a self-loop for each node appended, and their relation ids."""
        check_edge_integers(edge_type, edge_index.size(1), "edge_type", "TreeRelations")
        check_edge_integers(edge_distance, edge_index.size(1), "edge_distance", "TreeRelations")
        is_sibling = edge_type == 1
        limit = torch.where(is_sibling, self.max_sibling_distance, self.max_ancestor_distance)
        relation = torch.where(is_sibling, self._zero_distance[1], self._zero_distance[0]) + edge_distance
        is_ignored = (edge_distance.abs() > limit) | (edge_index[0] == edge_index[1])
        # An unknown edge type becomes an id that the operator refuses, since a check here would not compile.
        relation = relation.masked_fill(is_ignored, self._ignored_relation).masked_fill(
            ~is_sibling & (edge_type != 0), -1
        )
        nodes = torch.arange(num_nodes, device=edge_index.device)
        return (
            torch.cat([edge_index, nodes.expand(2, -1)], dim=1),
            torch.cat([relation, torch.full_like(nodes, self._self_relation)]),
        )

    def tables(self) -> Relations:
        """The three terms of the score are (q + Qp) · (k + Kp) − Qp · Kp."""
        tables = torch.cat([self.ancestor_tables, self.sibling_tables], dim=1)
        tables = tables.to(torch.promote_types(tables.dtype, torch.float32))
        gathered = tables.flatten(0, 1).index_select(0, self._table_row)
        query, key, value = gathered.view(3, -1, self.heads, self.out_channels).unbind()
        return Relations(query, key, value, -(query * key).sum(-1), self._head_range)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({self.in_channels}, {self.out_channels}, "
            f"ancestor_heads={self.ancestor_heads}, sibling_heads={self.sibling_heads})"
        )


def _check_edge_types(edge_type: Tensor) -> None:
    unknown = edge_type[(edge_type != 0) & (edge_type != 1)]
    if len(unknown):
        allowed = "0 for ancestors or 1 for siblings, as TreeRelations gives it"
        raise InputError(f"edge_type {int(unknown[0])} is out of range: it must be {allowed}") from None
