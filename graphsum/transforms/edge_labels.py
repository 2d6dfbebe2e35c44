"""Edge labels that are given as tensors, as PyG's data sets give them."""

import torch
from torch import Tensor
from torch_geometric.data import Data

from graphsum.errors import InputError
from graphsum.transforms.attributes import edges_of

_ADVICE = "set edge_role to one integer, from 0, for each edge"


def label_attributes(data: Data) -> list[str]:
    """Which of `edge_type` and `edge_attr` a graph with edges has."""
    names = [name for name in ("edge_type", "edge_attr") if data.get(name) is not None]
    return names if edges_of(data).numel() else []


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
