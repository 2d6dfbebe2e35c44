"""The pairs that AST-Trans attends over."""

from collections.abc import Sequence

import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.errors import InputError
from graphsum.graph.distances import with_further_relations
from graphsum.graph.forest import tree_relations
from graphsum.source.relations import FIELD_OF
from graphsum.transforms.attributes import parents_of
from graphsum.transforms.code_relations import IndexRelation, indices_of, named_relation


class TreeRelations(BaseTransform):
    """Replace a forest's parent → child edges by the pairs that `ASTTransConv` attends over.

    Each related pair appears in both directions, and there are no self-loops. `edge_type` is 0 for ancestors
    and descendants and 1 for siblings. `edge_distance` is the target's depth, or position among its siblings,
    minus the source's. Siblings are ordered by node number, and roots are not siblings. The old edges'
    attributes, those named `edge_*`, are dropped. A `Batch` can be transformed whole, which is faster.

    Args:
        max_ancestor_distance: The greatest difference in depth.
        max_sibling_distance: The greatest difference in position.
        extra: Further relations, which get the `edge_type` 2, 3 and so on: `SameName`, `DataFlow`, `ControlFlow`,
            `NextToken`, or the name of your own [2, E] attribute. An edge has the distance 1, and -1 the other way
            round. A relation is taken from its `*_index` attribute if the graph has that, and else worked out.

    Examples:
        >>> pair = TreeRelations()(Data(edge_index=torch.tensor([[0], [1]]), num_nodes=2))
        >>> pair.edge_index.tolist(), pair.edge_type.tolist(), pair.edge_distance.tolist()
        ([[1, 0], [0, 1]], [0, 0], [-1, 1])
        >>> from graphsum.io import from_code
        >>> from graphsum.transforms import NextToken
        >>> tree = TreeRelations(extra=[NextToken()])(from_code("-a", "python"))
        >>> tree.edge_index[:, tree.edge_type == 2].tolist(), tree.edge_distance[tree.edge_type == 2].tolist()
        ([[4, 3], [3, 4]], [-1, 1])
    """

    def __init__(
        self, max_ancestor_distance: int = 10, max_sibling_distance: int = 5, extra: Sequence[IndexRelation | str] = ()
    ) -> None:
        if min(max_ancestor_distance, max_sibling_distance) < 0:
            raise InputError("distance limits cannot be negative")
        self.max_ancestor_distance = max_ancestor_distance
        self.max_sibling_distance = max_sibling_distance
        if not isinstance(extra, list | tuple):
            raise InputError(f"extra must be a list of relations, not {extra!r}")
        self.extra = [_as_relation(entry) for entry in extra]

    def forward(self, data: Data) -> Data:
        """Replace the edges of a forest or a batch by `edge_index`, `edge_type` and `edge_distance`."""
        edges = tree_relations(parents_of(data), self.max_ancestor_distance, self.max_sibling_distance)
        if self.extra:
            limits = [relation.max_distance for relation in self.extra]
            further = list(zip(indices_of(data, self.extra), limits, strict=True))
            edges = with_further_relations(edges, further, data.num_nodes)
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
        extra = f", extra={self.extra}" if self.extra else ""
        return (
            f"{type(self).__name__}(max_ancestor_distance={self.max_ancestor_distance}, "
            f"max_sibling_distance={self.max_sibling_distance}{extra})"
        )


def _as_relation(entry: object) -> IndexRelation:
    if isinstance(entry, str):
        return named_relation(entry) if entry in FIELD_OF else IndexRelation(entry)
    if not isinstance(entry, IndexRelation):
        raise InputError(f"extra takes relations such as SameName(), and names of attributes, not {entry!r}")
    return entry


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
