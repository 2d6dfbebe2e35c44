"""Edge labels that are given as tensors, as PyG's data sets give them."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from graphsum.errors import InputError
from graphsum.graph.graph import Graph
from graphsum.transforms.attributes import edges_of

_ADVICE = "set edge_role to one integer, from 0, for each edge"


def label_attributes(data: Data) -> list[str]:
    """Which of `edge_type` and `edge_attr` a graph with edges has."""
    names = [name for name in ("edge_type", "edge_attr") if data.get(name) is not None]
    return names if edges_of(data).numel() else []


def refuse_labels_in_tensors(graphs: Iterable[Graph]) -> None:
    """A trained model knows labels by their text, so it would ignore any others."""
    for graph in graphs:
        ignored: list[str] = [name for name in ("edge_type", "edge_attr") if name in graph.fields]
        if "edge_role" in graph.fields and len(np.unique(graph.fields["edge_role"].value)) > 1:
            ignored.append("edge_role")  # `TokenIds` gives unlabelled edges one and the same
        if ignored and graph.num_edges and not any(graph.edge_token or ()):
            cause = f"a model does not read {ignored[0]}: delete it, or set edge_token to each edge's label as text"
            raise InputError(cause, graph.origin)


def edge_roles(data: Data) -> Tensor | None:
    """Each edge's role, [E]: `edge_role`, or else an integer `edge_type` or `edge_attr`. None without labels."""
    if not edges_of(data).numel():
        return None
    if data.get("edge_role") is not None:
        return _as_roles(data, "edge_role")
    if any(data.get("edge_token", ())):
        raise InputError("the edges have labels but no edge_role: apply TokenIds before ShortestPaths")
    found = [_as_roles(data, name) for name in label_attributes(data)]
    if len(found) == 2 and not torch.equal(*found):
        raise InputError(f"edge_type and edge_attr label the edges differently: {_ADVICE}")
    return found[0] if found else None


def _as_roles(data: Data, name: str) -> Tensor:
    labels = data[name]
    count = edges_of(data).size(1)
    if not isinstance(labels, Tensor):
        raise InputError(f"{name} is a {type(labels).__name__}, not a tensor: {_ADVICE}")
    if labels.is_floating_point() or labels.shape not in ((count,), (count, 1)):
        raise InputError(f"{name} is {labels.dtype} of the shape {list(labels.shape)} for {count} edges: {_ADVICE}")
    if (labels < 0).any():
        raise InputError(f"{name} holds {int(labels.min())}: {_ADVICE}")
    return labels.flatten().long()
