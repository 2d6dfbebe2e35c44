import numpy as np
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.errors import InputError
from graphsum.transforms.attributes import each_graph
from graphsum.transforms.forest import parents, take_nodes


class Truncate(BaseTransform):
    """Cut a tree to `max_nodes`: the signature with its ancestors, and then the first of the other nodes.

    The nodes in `signature_mask` always stay, so a signature that is larger than `max_nodes` is kept whole.
    `truncated` says whether a node was dropped. Every node attribute is cut too, and attributes named
    `*_index` are renumbered and lose their entries for dropped nodes.
    """

    def __init__(self, max_nodes: int = 200) -> None:
        if max_nodes < 1:
            raise InputError(f"max_nodes must be at least 1, not {max_nodes}")
        self.max_nodes = max_nodes

    def forward(self, data: Data) -> Data:
        if isinstance(data, Batch):
            return each_graph(self, data)
        was_truncated, count = bool(getattr(data, "truncated", False)), data.num_nodes
        if count > self.max_nodes:
            parent = parents(data)
            if (parent >= np.arange(count)).any():
                raise InputError("Truncate needs each parent numbered before its children, as in pre-order")
            keep = np.zeros(count, bool)
            nodes = np.flatnonzero(data.signature_mask.cpu().numpy() if "signature_mask" in data else keep)
            while len(nodes):
                keep[nodes] = True
                nodes = parent[nodes]
                nodes = nodes[(nodes >= 0) & ~keep[nodes]]
            keep[np.flatnonzero(~keep)[: max(0, self.max_nodes - np.count_nonzero(keep))]] = True
            data = take_nodes(data, parent, np.flatnonzero(keep))
        data.truncated = was_truncated or data.num_nodes < count
        return data

    def __repr__(self) -> str:
        return f"{type(self).__name__}(max_nodes={self.max_nodes})"
