"""Cutting trees to a size."""

from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform

from graphsum.errors import InputError
from graphsum.graph.trees import truncate
from graphsum.transforms.graph_transform import transformed


class Truncate(BaseTransform):
    """Cut a tree to `max_nodes`: the signature with its ancestors, and then the first of the other nodes.

    The nodes in `signature_mask` always stay, so a signature that is larger than `max_nodes` is kept whole.
    `truncated` says whether a node was dropped. Every node attribute is cut too, and attributes named
    `*_index` are renumbered and lose their entries for dropped nodes.

    Examples:
        >>> from graphsum.io import from_code
        >>> tree = Truncate(4)(from_code("a + b + c", "python"))
        >>> tree.num_nodes, tree.truncated
        (4, True)
    """

    def __init__(self, max_nodes: int = 200) -> None:
        if max_nodes < 1:
            raise InputError(f"max_nodes must be at least 1, not {max_nodes}")
        self.max_nodes = max_nodes

    def forward(self, data: Data) -> Data:
        """Cut a tree, or each tree of a batch."""
        return transformed(data, lambda graph: truncate(graph, self.max_nodes), adds=("truncated",))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(max_nodes={self.max_nodes})"
