"""What may be assumed about any graph's attributes."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data

from graphsum.errors import InputError


def is_about_graph(name: str) -> bool:
    """Whether an attribute is known not to be the nodes', whatever its length."""
    return name in ("edge_index", "num_nodes", "references", "is_sentence") or name.startswith("graph_")


def edges_of(data: Data) -> Tensor:
    """`edge_index`, which a graph without edges may lack."""
    return torch.zeros(2, 0, dtype=torch.long) if (edge_index := data.edge_index) is None else edge_index


def check_node_numbers(edges: np.ndarray, count: int) -> None:
    if edges.size and not 0 <= edges.min() <= edges.max() < count:
        raise InputError(f"edge_index holds a node number out of range: the graph has {count} nodes")


def node_kinds(graph: Data) -> list[int]:
    """Outside syntax trees, every node is text."""
    return [1] * graph.num_nodes if (kinds := graph.get("node_kind")) is None else kinds.tolist()


def each_graph(transform: Callable[[Data], Data], batch: Batch) -> Batch:
    graphs, unsplit = batch.to_data_list(), {}
    # PyG forgets what was set after batching.
    for name, value in batch.to_dict().items():
        if name in batch._slice_dict or name in ("batch", "ptr", "num_nodes") or name.endswith(("_batch", "_ptr")):
            continue
        if name.startswith("edge_") and _length(value) == edges_of(batch).size(1) and not name.endswith("_index"):
            _split_among_edges(name, value, graphs)
        elif isinstance(value, Tensor) and value.shape[:1] == (batch.num_nodes,) and not is_about_graph(name):
            for graph, part in zip(graphs, value.split(batch.ptr.diff().tolist()), strict=True):
                graph[name] = part
        elif name in ("edge_role", "edge_type", "edge_attr", "edge_token"):
            raise InputError(f"{name} must have one entry for each of the batch's {edges_of(batch).size(1)} edges")
        else:
            unsplit[name] = value
    return Batch.from_data_list([transform(graph) for graph in graphs]).update(unsplit)


def _length(value: object) -> int | None:
    return len(value) if isinstance(value, list) or (isinstance(value, Tensor) and value.dim()) else None


def _split_among_edges(name: str, values: Tensor | list[object], graphs: list[Data]) -> None:
    ends = np.cumsum([edges_of(graph).size(1) for graph in graphs]).tolist()
    for graph, start, end in zip(graphs, [0, *ends[:-1]], ends, strict=True):
        graph[name] = values[start:end]
