"""The name of the class around a function, as nodes."""

from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform

from graphsum.graph.trees import add_enclosing_name
from graphsum.transforms.graph_transform import transformed


class AddEnclosingName(BaseTransform):
    """Give a function's tree the name of the class or function around it, as its root's last subtree.

    The name comes from `qualified_name`. A tree that has none around it stays as it is. The two new nodes
    belong to the signature, and have empty spans at the function's start.

    Examples:
        >>> from graphsum.io import from_code
        >>> AddEnclosingName()(from_code("int Stack::size() { return n; }", "cpp")).node_token[-2:]
        ['enclosing_name', 'Stack']
    """

    def forward(self, data: Data) -> Data:
        """Add the enclosing name to a tree, or to each tree of a batch."""
        return transformed(data, add_enclosing_name, adds=("preprocessed",))
