import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.errors import InputError
from graphsum.transforms.attributes import each_graph, edges_of
from graphsum.transforms.edge_labels import edge_roles
from graphsum.transforms.extension import append_nodes
from graphsum.transforms.path_search import all_pairs

MAX_NODES, MAX_PATHS = 2_000, 250_000


class ShortestPaths(BaseTransform):
    """Add all pairs of nodes, each with the labels along its shortest path, for `GraphTransformerConv`.

    `pair_index` is [2, P] and `pair_labels` is [P, max_length], padded with 0. The pair (j → i) carries the path
    from i to j. Paths run along edges and against them, and each direction of an `edge_role` has its own label.
    Of several shortest paths, the smallest sequence of labels is taken, so the nodes' order does not matter.
    A node with itself, a pair further apart than `max_length` and an unconnected pair have one label each.

    Without `edge_role`, an `edge_type` or `edge_attr` with one integer for each edge, [E] or [E, 1], is the role.
    Any other `edge_type` or `edge_attr` is refused: set `edge_role` from it.

    Args:
        global_node: Add a last node that reaches every node, and that no path passes through. Its `x` is 0.
        max_nodes: A larger graph is refused. Time and memory grow with the square of the nodes.
        max_paths: A graph with more distinct paths is refused. Each becomes a row in every layer's tables.
    """

    def __init__(
        self, max_length: int = 8, global_node: bool = False, max_nodes: int = MAX_NODES, max_paths: int = MAX_PATHS
    ) -> None:
        if max_length < 1:
            raise InputError(f"max_length must be at least 1, not {max_length}")
        self.max_length, self.global_node = max_length, global_node
        self.max_nodes, self.max_paths = max_nodes, max_paths

    def forward(self, data: Data) -> Data:
        if isinstance(data, Batch):
            return each_graph(self, data)
        roles = edge_roles(data)
        count, name = data.num_nodes, data.get("origin") or data.get("name") or None
        if count > self.max_nodes:
            raise InputError(f"the graph has {count:,} nodes, and max_nodes is {self.max_nodes:,}", name)
        pairs = all_pairs(edges_of(data), roles, torch.tensor([count]), self.max_length, self.global_node)
        if len(pairs[1]) > self.max_paths and (paths := _count_distinct(pairs[1])) > self.max_paths:
            size = f"{count:,} nodes and {paths:,} distinct paths"
            raise InputError(f"the graph has {size}, and max_paths is {self.max_paths:,}", name)
        data.num_nodes = count
        if self.global_node:
            append_nodes(data, ["<global>"])
        data.pair_index, data.pair_labels = pairs
        return data

    def __repr__(self) -> str:
        limits = f"max_nodes={self.max_nodes}, max_paths={self.max_paths}"
        return f"{type(self).__name__}(max_length={self.max_length}, global_node={self.global_node}, {limits})"


def _count_distinct(rows: Tensor) -> int:
    """By 64-bit hashes, which sort many times faster than rows. A collision could only count one too few."""
    weights = np.random.default_rng(0).integers(2**63, size=rows.size(1)) | 1
    return int(np.count_nonzero(np.diff(np.sort(rows.cpu().numpy() @ weights)))) + 1
