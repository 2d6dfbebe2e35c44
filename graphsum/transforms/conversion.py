"""Between PyG's `Data`, which users hold, and `Graph`, which graphsum works on."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data

from graphsum.errors import InputError
from graphsum.graph.fields import Field, as_fields, length_of
from graphsum.graph.graph import GRAMMAR_FIELDS, TEXT, Graph
from graphsum.transforms.attributes import edges_of

Graphs: TypeAlias = Data | Iterable[Data]

DECLARED = [field.name for field in dataclasses.fields(Graph) if field.name not in ("kind", "fields")]
_TEXTS = ("name", "origin", "preprocessed", "qualified_name")
_SCALARS = ("all_tokens", "input_hash", "syntax_error", "truncated")
_ONLY_OF_CODE = ("node_kind", "qualified_name", "syntax_error", "truncated")
_ONLY_IF_SET = ("all_tokens", "origin")


def to_graph(data: Data) -> Graph:
    """What a `Data` lacks gets its default. A user's own tensors stay tensors, unless they hold node numbers."""
    count = data.num_nodes
    values = {name: value for name, value in data.to_dict().items() if name != "num_nodes"}
    is_sentence = values.pop("is_sentence", False)
    kind = "syntax-tree" if "node_kind" in values else "sentence" if is_sentence else "other"
    edges = edges_of(data)
    declared: dict[str, Any] = {
        "node_token": [""] * count,
        "edge_index": _array(edges),
        "node_position": np.zeros(count, np.int64),
        "node_kind": np.full(count, TEXT),
        "edge_token": None if kind == "syntax-tree" else [""] * edges.size(1),
    }
    for name in DECLARED:
        if name in values and not _is_own(name, values[name], kind, count):
            declared[name] = _declared(name, values.pop(name))
    if len(declared["node_token"]) != count:
        raise InputError(f"the graph has {count} nodes, but {len(declared['node_token'])} strings in node_token")
    own = {name: _array(value) if name.endswith("_index") else value for name, value in values.items()}
    return Graph(kind=kind, fields=as_fields(own, count, edges.size(1)), **declared)  # type: ignore[arg-type]


def to_graphs(graphs: Graphs) -> list[Graph]:
    """One `Data`, a `Batch` or several of those, for a model to read: without tensors, and each with an origin."""
    return [_checked_graph(data, f"graph {number}") for number, data in enumerate(unbatched(graphs))]


def unbatched(graphs: Graphs) -> Iterator[Data]:
    """Each graph of one `Data`, a `Batch` or several of those."""
    for item in [graphs] if isinstance(graphs, Data) else graphs:
        yield from item.to_data_list() if isinstance(item, Batch) else [item]


def _checked_graph(data: Data, place: str) -> Graph:
    if not isinstance(data, Data) or not 0 < len(getattr(data, "node_token", ())) == data.num_nodes:
        is_uncounted = isinstance(data, Data) and "node_token" in data and "num_nodes" not in data
        hint = ": set its num_nodes" if is_uncounted else ""
        raise InputError(f"{place} is not a Data with one node_token for each node, as graphsum.io makes{hint}")
    graph = to_graph(data)
    graph.origin = graph.origin or graph.name or place
    if not all(isinstance(token, str) for token in (*graph.node_token, *(graph.edge_token or ()))):
        raise InputError("node_token and edge_token must be lists of strings", graph.origin)
    if graph.num_edges and not 0 <= graph.edge_index.min() <= graph.edge_index.max() < graph.num_nodes:
        cause = f"edge_index is out of range: the nodes are numbered from 0 to {graph.num_nodes - 1}"
        raise InputError(cause, graph.origin)
    if graph.edge_token is not None and len(graph.edge_token) != graph.num_edges:
        cause = f"has {graph.num_edges} edges, but {len(graph.edge_token)} labels in edge_token"
        raise InputError(cause, graph.origin)
    graph.fields = {name: Field(_plain(value), level) for name, (value, level) in graph.fields.items()}
    return graph


def to_data(graph: Graph) -> Data:
    """The graphs of one reader get the same attributes, so that PyG can batch them."""
    values = declared_attributes(graph)
    unused = [*(() if graph.is_code else _ONLY_OF_CODE), *(name for name in _ONLY_IF_SET if not values[name])]
    values = {name: value for name, value in values.items() if name not in unused}
    if not graph.is_code:
        values["is_sentence"] = graph.kind == "sentence"
    own = {name: as_tensor(value) for name, (value, _) in graph.fields.items()}
    return Data().update(values | own)


def declared_attributes(graph: Graph, names: list[str] = DECLARED) -> dict[str, Any]:
    """`num_nodes`, and these of the graph's declared fields, as a `Data` holds them."""
    values = {name: as_tensor(value) for name in names if (value := getattr(graph, name)) is not None}
    if "preprocessed" in values:
        values["preprocessed"] = " ".join(graph.preprocessed)
    return values | {"num_nodes": graph.num_nodes}


def as_tensor(value: Any) -> Any:
    """An array of numbers as a tensor, and anything else as it is."""
    return torch.from_numpy(value) if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" else value


def _is_own(name: str, value: Any, kind: str, num_nodes: int) -> bool:
    """Whether a user gave one of `Graph`'s names to something else, such as a `name` for each node."""
    if name in GRAMMAR_FIELDS:
        is_strings = isinstance(value, list) and len(value) == num_nodes > 0 and isinstance(value[0], str)
        return kind != "syntax-tree" or not is_strings
    return not isinstance(value, str) if name in _TEXTS else name in _SCALARS and (length_of(value) or 1) > 1


def _declared(name: str, value: Any) -> Any:
    if name == "preprocessed":
        return tuple(value.split())
    if name in ("node_token", "edge_token", "references", *GRAMMAR_FIELDS):
        return [value] if isinstance(value, str) else list(value)
    return value.item() if name in _SCALARS and isinstance(value, Tensor) else _array(value)  # as PyG unbatches them


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else _array(value)


def _array(value: Any) -> Any:
    if not isinstance(value, Tensor) or value.layout != torch.strided:
        return value
    return (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
