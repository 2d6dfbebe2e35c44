"""The pairs that AST-Trans attends over."""

import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.errors import InputError
from graphsum.graph.forest import tree_relations
from graphsum.transforms.attributes import parents_of


class TreeRelations(BaseTransform):
    """Replace a forest's parent → child edges by the pairs that `ASTTransConv` attends over.

    Each related pair appears in both directions, and there are no self-loops. `edge_type` is 0 for ancestors
    and descendants and 1 for siblings. `edge_distance` is the target's depth, or position among its siblings,
    minus the source's. Siblings are ordered by node number, and roots are not siblings. The old edges'
    attributes, those named `edge_*`, are dropped. A `Batch` can be transformed whole, which is faster.

    Args:
        max_ancestor_distance: The greatest difference in depth.
        max_sibling_distance: The greatest difference in position.

    Examples:
        >>> pair = TreeRelations()(Data(edge_index=torch.tensor([[0], [1]]), num_nodes=2))
        >>> pair.edge_index.tolist(), pair.edge_type.tolist(), pair.edge_distance.tolist()
        ([[1, 0], [0, 1]], [0, 0], [-1, 1])
    """

    def __init__(self, max_ancestor_distance: int = 10, max_sibling_distance: int = 5) -> None:
        if min(max_ancestor_distance, max_sibling_distance) < 0:
            raise InputError("distance limits cannot be negative")
        self.max_ancestor_distance = max_ancestor_distance
        self.max_sibling_distance = max_sibling_distance

    def forward(self, data: Data) -> Data:
        """Replace the edges of a forest or a batch by `edge_index`, `edge_type` and `edge_distance`."""
        edges = tree_relations(parents_of(data), self.max_ancestor_distance, self.max_sibling_distance)
        data.num_nodes = data.num_nodes  # PyG would infer it from the new edges
        device = None if data.edge_index is None else data.edge_index.device
        stale = [name for name in data.keys() if name.startswith("edge_")]  # noqa: SIM118 (Data iterates over items)
        for name in stale:
            del data[name]
        for name, array in edges._asdict().items():
            data[name] = torch.from_numpy(array).to(device)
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
    batch._slice_dict = slices
    batch._inc_dict = increments
    batch._num_nodes = first_node.diff().tolist()
