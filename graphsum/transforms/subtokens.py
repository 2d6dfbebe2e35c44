"""Names as their words."""

from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform

from graphsum.graph.subtokens import split_leaves
from graphsum.transforms.graph_transform import transformed


class SplitSubtokens(BaseTransform):
    """Split a tree's camelCase and snake_case leaves into sub-tokens, which take the leaf's place in order.

    Syntax types (`node_kind` 0) stay whole. A sub-token has all its leaf's attributes, and a `node_span` of
    its own. Attributes named `*_index` are renumbered to a leaf's first sub-token. A tree with
    `node_type` gains `whole_token`, the names before the split, which `SameName` and `DataFlow` read.

    Examples:
        >>> from graphsum.io import from_code
        >>> SplitSubtokens()(from_code("maxDepth", "python")).node_token
        ['module', 'expression_statement', 'max', 'Depth']
    """

    def forward(self, data: Data) -> Data:
        """Split the leaves of a tree, or of each tree of a batch."""
        return transformed(data, split_leaves, adds=("preprocessed", "whole_token"))
