"""An algorithm on `Graph` as a PyG transform."""

from collections.abc import Callable

import torch
from torch_geometric.data import Batch, Data

from graphsum.graph.graph import Graph
from graphsum.transforms.attributes import each_graph, edges_of
from graphsum.transforms.conversion import declared_attributes, to_graph


def transformed(data: Data, algorithm: Callable[[Graph], Graph], adds: str | None = None) -> Data:
    """Put an algorithm's result into `data`, which keeps its type and its device, and gains only `adds`."""
    if isinstance(data, Batch):
        return each_graph(lambda graph: transformed(graph, algorithm, adds), data)
    device = edges_of(data).device
    after = algorithm(to_graph(data))
    for name, value in declared_attributes(after).items():
        if (name in data and name not in after.fields) or name in ("num_nodes", "edge_index", adds):
            data[name] = value.to(device) if torch.is_tensor(value) else value
    for name, (value, level) in after.fields.items():
        is_index = level == name and torch.is_tensor(data[name])
        data[name] = torch.as_tensor(value, device=data[name].device) if is_index else value
    return data
