"""What may be assumed about any graph's attributes."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data

from graphsum.errors import InputError
from graphsum.graph.fields import length_of
from graphsum.graph.forest import parents


def edges_of(data: Data) -> Tensor:
    """`edge_index`, which a graph without edges may lack."""
    return torch.zeros(2, 0, dtype=torch.long) if (edge_index := data.edge_index) is None else edge_index


def parents_of(data: Data) -> np.ndarray:
    """Each node's parent in a forest, or -1 for a root."""
    return parents(edges_of(data).numpy(force=True), data.num_nodes)


def each_graph(transform: Callable[[Data], Data], batch: Batch) -> Batch:
    graphs = batch.to_data_list()
    unsplit = {}
    # PyG forgets what was set after batching.
    for name, value in batch.to_dict().items():
        if name in batch._slice_dict or name in ("batch", "ptr", "num_nodes") or name.endswith(("_batch", "_ptr")):
            continue
        if name.startswith("edge_") and length_of(value) == edges_of(batch).size(1) and not name.endswith("_index"):
            _split_among_edges(name, value, graphs)
        elif isinstance(value, Tensor) and value.shape[:1] == (batch.num_nodes,) and not _is_about_graph(name):
            for graph, part in zip(graphs, value.split(batch.ptr.diff().tolist()), strict=True):
                graph[name] = part
        elif name in ("edge_role", "edge_type", "edge_attr", "edge_token"):
            raise InputError(f"{name} must have one entry for each of the batch's {edges_of(batch).size(1)} edges")
        else:
            unsplit[name] = value
    return Batch.from_data_list([transform(graph) for graph in graphs]).update(unsplit)


def _is_about_graph(name: str) -> bool:
    return name == "is_sentence" or name.startswith("graph_")


def _split_among_edges(name: str, values: Tensor | list[object], graphs: list[Data]) -> None:
    ends = np.cumsum([edges_of(graph).size(1) for graph in graphs]).tolist()
    for graph, start, end in zip(graphs, [0, *ends[:-1]], ends, strict=True):
        graph[name] = values[start:end]
