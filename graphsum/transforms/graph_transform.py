"""An algorithm on `Graph` as a PyG transform."""

from collections.abc import Callable

import torch
from torch_geometric.data import Batch, Data

from graphsum.graph.graph import Graph
from graphsum.transforms.attributes import each_graph, edges_of
from graphsum.transforms.conversion import DECLARED, declared_attributes, to_graph


def transformed(data: Data, algorithm: Callable[[Graph], Graph], adds: tuple[str, ...] = ()) -> Data:
    """Put an algorithm's result into `data`, which keeps its type and its device, and gains only `adds`."""
    if isinstance(data, Batch):
        return each_graph(lambda graph: transformed(graph, algorithm, adds), data)
    device = edges_of(data).device
    held = data.to_dict()
    before = to_graph(data)
    after = algorithm(before)
    # An assignment to a Data takes microseconds, so only what has changed gets one.
    changed = {name for name, value in vars(after).items() if value is not getattr(before, name)}
    written = (changed & held.keys()) - after.fields.keys() | {"edge_index", *adds}
    for name, value in declared_attributes(after, [name for name in DECLARED if name in written]).items():
        data[name] = value.to(device) if torch.is_tensor(value) else value
    for name, (value, level) in after.fields.items():
        if value is not held[name]:
            is_index = level == name and torch.is_tensor(held[name])
            data[name] = torch.as_tensor(value, device=held[name].device) if is_index else value
    return data
