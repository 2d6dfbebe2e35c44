import numpy as np
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.errors import InputError
from graphsum.transforms.forest import parents

ANCESTOR, SIBLING = 0, 1  # the values of edge_type


class TreeRelations(BaseTransform):
    """Replace a forest's parent → child edges by the pairs that `ASTTransConv` attends over.

    Each related pair appears in both directions, and there are no self-loops. `edge_type` is 0 for ancestors
    and descendants and 1 for siblings. `edge_distance` is the target's depth, or position among its siblings,
    minus the source's. Siblings are ordered by node number, and roots are not siblings. The old edges'
    attributes, those named `edge_*`, are dropped. A `Batch` can be transformed whole, which is faster.

    Args:
        max_ancestor_distance: The greatest difference in depth.
        max_sibling_distance: The greatest difference in position.
    """

    def __init__(self, max_ancestor_distance: int = 10, max_sibling_distance: int = 5) -> None:
        if min(max_ancestor_distance, max_sibling_distance) < 0:
            raise InputError("distance limits cannot be negative")
        self.max_ancestor_distance, self.max_sibling_distance = max_ancestor_distance, max_sibling_distance

    def forward(self, data: Data) -> Data:
        parent = parents(data)
        # A sibling's distance is an ancestor's in the forest where each node hangs under its previous sibling.
        by_parent = np.argsort(parent, kind="stable")
        follows = (parent[by_parent[1:]] == parent[by_parent[:-1]]) & (parent[by_parent[1:]] >= 0)
        previous = np.full_like(parent, -1)
        previous[by_parent[1:][follows]] = by_parent[:-1][follows]

        parts = [np.zeros((4, 0), np.int64)]  # source, target, type, distance
        for kind, link, limit in (
            (ANCESTOR, parent, self.max_ancestor_distance),
            (SIBLING, previous, self.max_sibling_distance),
        ):
            lower = upper = np.arange(len(parent))
            for distance in range(1, limit + 1):
                upper = link[upper]
                lower, upper = lower[upper >= 0], upper[upper >= 0]
                if not len(lower):
                    break
                part = np.empty((4, 2, len(lower)), np.int64)
                part[0], part[1], part[2], part[3] = ((upper, lower), (lower, upper), kind, [[distance], [-distance]])
                parts.append(part.reshape(4, -1))
        edges = np.concatenate(parts, axis=1)
        edges = edges.take(np.argsort(edges[1], kind="stable"), axis=1)  # by target, and so by graph

        device = None if data.edge_index is None else data.edge_index.device
        stale = [name for name in data.keys() if name.startswith("edge_")]  # noqa: SIM118 (Data iterates over items)
        for name in stale:
            del data[name]
        data.num_nodes = len(parent)
        data.edge_index, data.edge_type, data.edge_distance = (
            torch.from_numpy(rows).to(device) for rows in (edges[:2], edges[2], edges[3])
        )
        if isinstance(data, Batch):
            _record_edges(data, stale)
        return data

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(max_ancestor_distance={self.max_ancestor_distance}, "
            f"max_sibling_distance={self.max_sibling_distance})"
        )


def _record_edges(batch: Batch, stale: list[str]) -> None:
    """Tell the batch where each graph's new edges are, so that `to_data_list` stays right."""
    first_node = batch.ptr.cpu()
    first_edge = torch.searchsorted(batch.edge_index[1].cpu(), first_node)
    slices = {name: value for name, value in batch._slice_dict.items() if name not in stale}
    increments = {name: value for name, value in batch._inc_dict.items() if name not in stale}
    for name in ("edge_index", "edge_type", "edge_distance"):
        slices[name] = first_edge
        increments[name] = first_node[:-1] if name == "edge_index" else torch.zeros_like(first_node[:-1])
    batch._slice_dict, batch._inc_dict = slices, increments
    batch._num_nodes = first_node.diff().tolist()
