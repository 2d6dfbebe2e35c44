"""Edge labels as nodes."""

from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform

from graphsum.graph.levi import levi_graph
from graphsum.transforms.graph_transform import transformed


class LeviGraph(BaseTransform):
    """Make each labelled edge a node, so that a model reads its label as text and can copy from it.

    The new nodes follow the old ones, in the edges' order, and have their source's `node_position`. An edge
    labelled `source` leads into each, and one labelled `target` out of it. Both have the old edge's attributes.
    A graph without labels stays as it is.

    Examples:
        >>> from graphsum.io import from_triples
        >>> LeviGraph()(from_triples([("Oslo", "in", "Norway")])).node_token
        ['Oslo', 'Norway', 'in']
    """

    def forward(self, data: Data) -> Data:
        """Make the Levi graph of a graph, or of each graph of a batch."""
        return transformed(data, levi_graph, adds=("preprocessed",))
