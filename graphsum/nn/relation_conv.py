"""Relation attention as a message-passing layer."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.nn import MessagePassing, SumAggregation
from torch_geometric.nn.dense.linear import Linear
from torch_geometric.typing import Adj, OptTensor, PairTensor
from torch_geometric.utils import is_sparse, to_edge_index

from graphsum.errors import InputError
from graphsum.nn.arguments import check_edges, check_features
from graphsum.ops import Backend, Relations, check_options, scatter
from graphsum.ops.attention import attend
from graphsum.ops.dense import linear
from graphsum.ops.edges import Edges
from graphsum.ops.relations import check_shapes

Attention = tuple[Tensor, tuple[Tensor, Tensor]]  # the output, and the edges with their weights

_STEPS = ("message", "aggregate", "update")
_HOOKS = tuple(
    f"_{step}_forward{when}_hooks" for step in ("propagate", "message", "aggregate") for when in ("", "_pre")
)


class _Projection(Linear):
    """PyG's `Linear` by the faster of torch's two libraries for the CPU."""

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


class RelationConv(MessagePassing):
    """The base of graphsum's attention layers. A subclass supplies its edges, their relations and the tables.

    The operator knows one set of nodes. For a bipartite graph it gets the targets, and then the sources.
    """

    def __init__(
        self,
        in_channels: int | tuple[int, int],
        out_channels: int,
        heads: int,
        concat: bool,
        dropout: float,
        bias: bool,
        backend: Backend,
        **kwargs: Any,
    ) -> None:
        for name, required in (("node_dim", 0), ("decomposed_layers", 1)):
            if kwargs.setdefault(name, required) != required:
                raise InputError(f"{name} must be {required} in an attention layer, not {kwargs[name]}")
        super().__init__(**kwargs)
        check_options(backend, dropout)
        if heads < 1 or out_channels < 1:
            raise InputError("the layer needs at least one head and one output channel")
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.heads = heads
        self.concat = concat
        self.dropout = dropout
        self.backend = backend

        def projection(channels: int, parts: int) -> Linear:
            width = parts * heads * out_channels
            return _Projection(channels, width, bias=bias, weight_initializer="glorot", bias_initializer="zeros")

        if isinstance(in_channels, tuple | list):
            source_channels, target_channels = self.source_and_target(in_channels)
            self.lin_qkv = projection(target_channels, parts=3)
            self.lin_source = projection(source_channels, parts=2)
        else:
            self.lin_qkv = projection(in_channels, parts=3)
            self.lin_source = None

    def reset_parameters(self) -> None:
        """Draw all learnable parameters anew."""
        super().reset_parameters()
        self.lin_qkv.reset_parameters()
        if self.lin_source is not None:
            self.lin_source.reset_parameters()

    def source_and_target(self, pair: Any) -> Any:
        """A pair with the source's part first. As in PyG, `flow="target_to_source"` means that it comes second."""
        if len(pair) != 2:
            raise InputError(f"a bipartite graph has sources and targets, so a pair is needed, not {len(pair)} values")
        if self.flow == "source_to_target":
            return pair
        return pair.flip(0) if isinstance(pair, Tensor) else (pair[1], pair[0])

    def project(self, x: Tensor | PairTensor) -> tuple[Tensor, int | None]:
        """Each node's query, key and value, [N, 3, heads, width], and in a bipartite graph the number of targets."""
        shape = (-1, self.heads, self.out_channels)
        if not isinstance(x, tuple | list):
            if self.lin_source is not None:
                raise InputError("x must be a pair (x_source, x_target), since in_channels is a pair")
            check_features(x, self.lin_qkv.in_channels)
            return self.lin_qkv(x).unflatten(1, shape), None

        x_source, x_target = self.source_and_target(x)
        check_features(x_target, self.lin_qkv.in_channels, "x_target")
        target = self.lin_qkv(x_target).unflatten(1, shape)
        lin_source = self.lin_qkv if self.lin_source is None else self.lin_source
        check_features(x_source, lin_source.in_channels, "x_source")
        source = lin_source(x_source).unflatten(1, shape)
        source = F.pad(source, (0, 0, 0, 0, 3 - source.size(1), 0))  # a source needs no query
        return torch.cat([target, source]), target.size(0)

    def operator_index(self, edges: Adj, num_nodes: int, num_targets: int | None, name: str = "edge_index") -> Tensor:
        """The caller's edges from source to target, numbered as `project` lays out the nodes. `name` is for errors."""
        if self.flow != "source_to_target" and is_sparse(edges):
            raise InputError(f'{name} cannot be a sparse matrix with flow="target_to_source": transpose it instead')
        index = self.source_and_target(edge_list(edges, name))
        if num_targets is None:
            return index
        source, target = index
        if not torch.compiler.is_compiling():
            _check_side(source, num_nodes - num_targets, f"{name} names the source")
            _check_side(target, num_targets, f"{name} names the target")
        return torch.stack([source + num_targets, target])

    def attend(
        self,
        qkv: Tensor,
        edges: Edges,
        tables: Relations,
        scale: float,
        return_weights: bool,
        num_targets: int | None = None,
    ) -> Tensor | Attention:
        """Run relation attention: through `propagate` if anything needs the messages, and otherwise by the operator."""
        dropout = self.dropout if self.training else 0.0
        check_options(self.backend, dropout)  # either may have been set after construction
        is_watched = return_weights or self.explain or any(getattr(self, hooks) for hooks in _HOOKS)
        needs_messages = is_watched or type(self.aggr_module) is not SumAggregation
        if needs_messages and self.backend == "fused":
            raise InputError('weights, explainers, hooks and another aggr need backend="auto" or backend="scatter"')
        if not needs_messages and (self.backend == "fused" or not self._overrides_steps()):
            out = attend(qkv, edges, tables, scale, dropout, self.backend)
            return self._merge_heads(out if num_targets is None else out[:num_targets])

        index = edges.index
        relation = edges.relation
        check_shapes(qkv, index, relation, tables)
        alpha = scatter.attention_weights(qkv, index, relation, tables, scale, dropout)
        value = qkv[:, 2].to(alpha.dtype)
        flowing = self.source_and_target(index.long())
        # propagate_type: (value: Tensor, alpha: Tensor, relation: Tensor, value_table: OptTensor)
        out = self.propagate(flowing, value=value, alpha=alpha, relation=relation, value_table=tables.value)
        out = self._merge_heads(out[:num_targets]).to(qkv.dtype)
        if not return_weights:
            return out
        if num_targets is not None:
            is_callers = index[1] < num_targets  # all but the self-loops of sources
            alpha = alpha[is_callers]
            index = torch.where(index >= num_targets, index - num_targets, index)[:, is_callers]
        return out, (self.source_and_target(index), alpha.to(qkv.dtype))

    def message(self, value_j: Tensor, alpha: Tensor, relation: Tensor, value_table: OptTensor) -> Tensor:
        """Each edge's value, with its relation's added, times its attention weight. [E, heads, width]

        PyG's `AttentionExplainer` finds the weights by the name `alpha`.
        """
        return scatter.messages(value_j, alpha, relation, value_table)

    def _overrides_steps(self) -> bool:
        """Whether a subclass has its own step of message passing, which the operator would leave out."""
        return any(getattr(type(self), step) is not getattr(RelationConv, step) for step in _STEPS)

    def _merge_heads(self, out: Tensor) -> Tensor:
        return out.flatten(1) if self.concat else out.mean(dim=1)


def _check_side(nodes: Tensor, count: int, subject: str) -> None:
    """The operator cannot tell a number past one side's last node from one of the other side's."""
    unknown = nodes[(nodes < 0) | (nodes >= count)]
    if len(unknown):
        raise InputError(f"{subject} {int(unknown[0])}, which is out of range: there are {count}")


def edge_list(edges: Adj, name: str = "edge_index") -> Tensor:
    """`edge_index` itself, or the edges of a sparse `adj_t` in their stored order. `name` is for errors."""
    check_edges(edges, name)
    return to_edge_index(edges)[0].flip(0) if is_sparse(edges) else edges
