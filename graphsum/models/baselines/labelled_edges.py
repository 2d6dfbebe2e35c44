"""The edges that the GNNs read. Each has a label, which says as much as the config allows about its relation."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import torch
from torch import Tensor, nn

from graphsum.ops.edges import Edges
from graphsum.ops.products import End, weighted_sums

Detail = Literal["relation", "direction", "distance"]
_TREE_RELATIONS = 2  # the edge types of ancestors and siblings


class LabelledEdges:
    """A batch's edges, with what the layers derive from them. That is worked out once, for all layers.

    Args:
        index: Sources and targets. [2, E]
        label: Each edge's label, below `num_labels`. [E]
    """

    def __init__(self, index: Tensor, label: Tensor, num_labels: int, num_nodes: int) -> None:
        self.index = index
        self.label = label
        self.num_labels = num_labels
        self.num_nodes = num_nodes
        self._head_ends: dict[int, tuple[End, End]] = {}

    @cached_property
    def with_loops(self) -> Edges:
        """The edges, and a self-loop for each node with the label `num_labels`."""
        nodes = torch.arange(self.num_nodes, device=self.index.device)
        label = torch.cat([self.label, torch.full_like(nodes, self.num_labels)])
        return Edges(torch.cat([self.index, nodes.expand(2, -1)], 1), label)

    def weighted_by_head(self, weight: Tensor, value: Tensor) -> Tensor:
        """Each node's sum over `with_loops` of `weight` [E + N, heads] times its source's `value` [N, heads, d]."""
        heads = weight.size(1)
        if heads not in self._head_ends:
            source, target = (End(nodes, self.num_nodes).for_heads(heads) for nodes in self.with_loops.index)
            self._head_ends[heads] = source, target
        return weighted_sums(weight.flatten(), value.flatten(0, 1), *self._head_ends[heads]).view_as(value)

    def means(self, x: Tensor) -> Tensor:
        """For each label, the mean of x over a node's sources, or zeros. [N, labels · width]"""
        return self._summed(x, *self._mean_weights)

    def gcn_sums(self, x: Tensor) -> Tensor:
        """For each label, D^-½ (A + I) D^-½ x over the edges with that label. [N, labels · width]"""
        return self._summed(x, *self._gcn_weights)

    def _summed(self, x: Tensor, weight: Tensor, source: End, slot: End) -> Tensor:
        x = x.to(torch.promote_types(x.dtype, torch.float32))
        return weighted_sums(weight.to(x.dtype), x, source, slot).view(self.num_nodes, self.num_labels * x.size(1))

    @cached_property
    def _mean_weights(self) -> tuple[Tensor, End, End]:
        source, target = self.index
        slot = target * self.num_labels + self.label  # a node has a slot for each label
        weight = torch.bincount(slot).reciprocal()[slot]
        return weight, End(source, self.num_nodes), End(slot, self.num_nodes * self.num_labels)

    @cached_property
    def _gcn_weights(self) -> tuple[Tensor, End, End]:
        loops = torch.arange(self.num_nodes * self.num_labels, device=self.index.device)
        slots = self.index * self.num_labels + self.label
        is_loop = self.index[0] == self.index[1]
        source_slot, target_slot = torch.cat([slots[:, ~is_loop], loops.expand(2, -1)], 1)
        scale = torch.bincount(target_slot).rsqrt()
        source = End(source_slot // self.num_labels, self.num_nodes)
        return scale[source_slot] * scale[target_slot], source, End(target_slot, len(loops))


class EdgeLabels(nn.Module):
    """Numbers the edges of `TreeRelations` by their relation, by that and their direction, or by their signed distance.

    An extra relation always has its direction.

    Attributes:
        count: The number of labels.
    """

    table: Tensor

    def __init__(self, max_distances: Sequence[int], detail: Detail) -> None:
        super().__init__()
        self.farthest = max(max_distances)
        labels: dict[tuple[int, int], int] = {}
        table = torch.zeros(len(max_distances), 2 * self.farthest + 1, dtype=torch.long)
        for edge_type, limit in enumerate(max_distances):
            if detail == "relation" and edge_type < _TREE_RELATIONS:  # also with a limit of 0, as stored models have
                table[edge_type] = labels.setdefault((edge_type, 0), len(labels))
                continue
            for distance in (*range(1, limit + 1), *range(-1, -limit - 1, -1)):
                key = (edge_type, distance if detail == "distance" else distance > 0)
                table[edge_type, self.farthest + distance] = labels.setdefault(key, len(labels))
        self.count = max(1, len(labels))
        self.register_buffer("table", table, persistent=False)

    def forward(self, edge_type: Tensor, edge_distance: Tensor) -> Tensor:
        return self.table[edge_type, edge_distance + self.farthest]
