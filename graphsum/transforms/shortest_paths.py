"""The pairs that the Graph Transformer attends over."""

import numpy as np
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.errors import InputError
from graphsum.graph.editing import append_nodes
from graphsum.graph.paths import MAX_NODES, MAX_PATHS, PathLimits
from graphsum.transforms.attributes import each_graph, edges_of
from graphsum.transforms.edge_labels import edge_roles
from graphsum.transforms.graph_transform import transformed


class ShortestPaths(BaseTransform):
    """Add all pairs of nodes, each with the labels along its shortest path, for `GraphTransformerConv`.

    `pair_index` is [2, P] and `pair_labels` is [P, max_length], padded with 0. The pair (j → i) carries the path
    from i to j. Paths run along edges and against them, and each direction of an `edge_role` has its own label.
    Of several shortest paths, the smallest sequence of labels is taken, so the nodes' order does not matter.
    A node with itself, a pair further apart than `max_length` and an unconnected pair have one label each.

    Without `edge_role`, an `edge_type` or `edge_attr` with one integer for each edge, [E] or [E, 1], is the role.
    Any other `edge_type` or `edge_attr` is refused: set `edge_role` from it.

    Args:
        max_length: The most labels on a path.
        global_node: Add a last node that reaches every node, and that no path passes through. Its `x` is 0.
        max_nodes: A larger graph is refused. Time and memory grow with the square of the nodes.
        max_paths: A graph with more distinct paths is refused. Each becomes a row in every layer's tables.

    Examples:
        >>> chain = ShortestPaths(max_length=4)(Data(edge_index=torch.tensor([[0, 1], [1, 2]]), num_nodes=3))
        >>> chain.pair_index.shape, chain.pair_labels.shape
        (torch.Size([2, 9]), torch.Size([9, 4]))
    """

    def __init__(
        self, max_length: int = 8, global_node: bool = False, max_nodes: int = MAX_NODES, max_paths: int = MAX_PATHS
    ) -> None:
        if max_length < 1:
            raise InputError(f"max_length must be at least 1, not {max_length}")
        self.max_length = max_length
        self.global_node = global_node
        self.max_nodes = max_nodes
        self.max_paths = max_paths

    def forward(self, data: Data) -> Data:
        """Add `pair_index` and `pair_labels` to a graph, or to each graph of a batch."""
        if isinstance(data, Batch):
            return each_graph(self, data)
        edges = edges_of(data)
        roles = edge_roles(data)
        pairs = PathLimits(self.max_length, self.global_node, self.max_nodes, self.max_paths).pairs(
            edges.long().numpy(force=True),
            np.zeros(edges.size(1), np.int64) if roles is None else roles.numpy(force=True),
            data.num_nodes,
            data.get("origin") or data.get("name") or None,
        )
        data.num_nodes = data.num_nodes  # PyG would infer it from the pairs
        if self.global_node:
            data = transformed(data, lambda graph: append_nodes(graph, ["<global>"]))
        for name, array in pairs._asdict().items():
            data[name] = torch.from_numpy(array).to(edges.device)
        return data

    def __repr__(self) -> str:
        limits = f"max_nodes={self.max_nodes}, max_paths={self.max_paths}"
        return f"{type(self).__name__}(max_length={self.max_length}, global_node={self.global_node}, {limits})"
