"""Adding nodes to a graph."""

import torch
from torch import Tensor
from torch_geometric.data import Data

from graphsum.transforms.attributes import is_about_graph


def append_nodes(data: Data, tokens: list[str]) -> None:
    """Add nodes at the end. In every other node attribute they get zeros, or empty strings."""
    count = data.num_nodes
    for name, value in list(data.items()):
        # With one node, a value for the whole graph, such as `y`, has a node attribute's length too.
        is_ambiguous = count == 1 and not name.startswith("node_") and name not in ("x", "pos", "signature_mask")
        if is_ambiguous or is_about_graph(name) or name.startswith(("edge_", "pair_")) or name.endswith("_index"):
            continue
        if isinstance(value, Tensor) and value.dim() and len(value) == count:
            data[name] = torch.cat([value, value.new_zeros(len(tokens), *value.shape[1:])])
        elif isinstance(value, list) and len(value) == count:
            data[name] = value + (tokens if name == "node_token" else [type(value[0])() for _ in tokens])
    data.num_nodes = count + len(tokens)
