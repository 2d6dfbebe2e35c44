"""What may be assumed about any graph's attributes."""

import torch
from torch import Tensor
from torch_geometric.data import Data


def is_about_graph(name: str) -> bool:
    """Whether an attribute is known not to be the nodes', whatever its length."""
    return name in ("edge_index", "num_nodes", "references") or name.startswith("graph_")


def edges_of(data: Data) -> Tensor:
    """`edge_index`, which a graph without edges may lack."""
    return torch.zeros(2, 0, dtype=torch.long) if (edge_index := data.edge_index) is None else edge_index
