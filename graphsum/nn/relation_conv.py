"""Relation attention as a message-passing layer."""

from torch import Tensor
from torch_geometric.nn import MessagePassing
from torch_geometric.nn.dense.linear import Linear
from torch_geometric.typing import Adj, OptTensor
from torch_geometric.utils import is_sparse, to_edge_index

from graphsum.errors import InputError
from graphsum.nn.arguments import check_edges, check_features
from graphsum.ops import Backend, Relations, check_options, scatter
from graphsum.ops.attention import attend
from graphsum.ops.edges import Edges
from graphsum.ops.relations import check_shapes

Attention = tuple[Tensor, tuple[Tensor, Tensor]]  # the output, and the edges with their weights

_STEPS = ("message", "aggregate", "update")
_HOOKS = tuple(
    f"_{step}_forward{when}_hooks" for step in ("propagate", "message", "aggregate") for when in ("", "_pre")
)


class RelationConv(MessagePassing):
    """The base of graphsum's attention layers. A subclass supplies its edges, their relations and the tables."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        heads: int,
        concat: bool,
        dropout: float,
        bias: bool,
        backend: Backend,
    ) -> None:
        super().__init__(aggr="sum", node_dim=0)
        check_options(backend, dropout)
        if heads < 1 or out_channels < 1:
            raise InputError("the layer needs at least one head and one output channel")
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.heads = heads
        self.concat = concat
        self.dropout = dropout
        self.backend = backend
        self.lin_qkv = Linear(
            in_channels, 3 * heads * out_channels, bias=bias, weight_initializer="glorot", bias_initializer="zeros"
        )

    def reset_parameters(self) -> None:
        """Draw all learnable parameters anew."""
        super().reset_parameters()
        self.lin_qkv.reset_parameters()

    def project(self, x: Tensor) -> Tensor:
        """Each node's query, key and value. [N, 3, heads, width]"""
        check_features(x, self.lin_qkv.in_channels)
        return self.lin_qkv(x).unflatten(-1, (3, self.heads, self.out_channels))

    def attend(
        self, qkv: Tensor, edges: Edges, tables: Relations, scale: float, return_weights: bool
    ) -> Tensor | Attention:
        """Run relation attention: through `propagate` if anything needs the messages, and otherwise by the operator."""
        dropout = self.dropout if self.training else 0.0
        check_options(self.backend, dropout)  # either may have been set after construction
        needs_messages = bool(return_weights or self.explain or any(getattr(self, hooks) for hooks in _HOOKS))
        if needs_messages and self.backend == "fused":
            raise InputError('weights, explainers and hooks need backend="auto" or backend="scatter"')
        if not needs_messages and (self.backend == "fused" or not self._overrides_steps()):
            return self._merge_heads(attend(qkv, edges, tables, scale, dropout, self.backend))

        edge_index = edges.index
        relation = edges.relation
        check_shapes(qkv, edge_index, relation, tables)
        weight = scatter.attention_weights(qkv, edge_index, relation, tables, scale, dropout)
        value = qkv[:, 2].to(weight.dtype)
        # propagate_type: (value: Tensor, weight: Tensor, relation: Tensor, value_table: OptTensor)
        out = self.propagate(edge_index.long(), value=value, weight=weight, relation=relation, value_table=tables.value)
        out = self._merge_heads(out).to(qkv.dtype)
        return (out, (edge_index, weight.to(qkv.dtype))) if return_weights else out

    def message(self, value_j: Tensor, weight: Tensor, relation: Tensor, value_table: OptTensor) -> Tensor:
        """Each edge's value, with its relation's added, times its attention weight. [E, heads, width]"""
        return scatter.messages(value_j, weight, relation, value_table)

    def _overrides_steps(self) -> bool:
        """Whether a subclass has its own step of message passing, which the operator would leave out."""
        return any(getattr(type(self), step) is not getattr(RelationConv, step) for step in _STEPS)

    def _merge_heads(self, out: Tensor) -> Tensor:
        return out.flatten(1) if self.concat else out.mean(dim=1)


def edge_list(edges: Adj, name: str = "edge_index") -> Tensor:
    """`edge_index` itself, or the edges of a sparse `adj_t` in their stored order. `name` is for errors."""
    check_edges(edges, name)
    return to_edge_index(edges)[0].flip(0) if is_sparse(edges) else edges
