"""Reading a graph as a forest, and rebuilding it on other nodes."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from graphsum.errors import InputError
from graphsum.transforms.attributes import check_node_numbers, edges_of, is_about_graph


def parents(data: Data) -> np.ndarray:
    """Each node's parent, or -1 for a root."""
    count = data.num_nodes
    edges = edges_of(data).cpu().numpy()
    check_node_numbers(edges, count)
    source, target = edges
    parent = np.full(count, -1)
    parent[target] = source
    if np.count_nonzero(parent >= 0) < len(target):
        node = np.bincount(target).argmax()
        raise InputError(f"the graph is not a forest: node {node} has more than one parent")
    if not (source < target).all():  # otherwise there can be no cycle
        ancestor = np.append(parent, -1)  # so that the parent of -1 is -1
        for _ in range(count.bit_length()):
            ancestor = ancestor[ancestor]
        if ancestor.max() >= 0:
            raise InputError(f"the graph is not a forest: node {ancestor.max()} is on a cycle")
    return parent


def leaves_of(parent: np.ndarray) -> np.ndarray:
    return np.setdiff1d(np.arange(len(parent)), parent)


def take_nodes(data: Data, parent: np.ndarray, origin: np.ndarray) -> Data:
    """The forest whose node n is a copy of node `origin[n]`, with all its attributes.

    `origin` is sorted, holds the parent of each node in it, and repeats only leaves. An attribute named
    `*_index` is renumbered to each node's first copy. Its entries for dropped nodes go, and with them those of
    attributes with the same prefix, such as `flow_weight` beside `flow_index`.
    """
    count, device, targets = len(parent), edges_of(data).device, edges_of(data).cpu().numpy()[1]
    renumbered = np.full(count, -1)
    renumbered[origin[::-1]] = np.arange(len(origin))[::-1]
    children = np.flatnonzero(parent[origin] >= 0)
    edge_into = np.zeros(count, np.int64)
    edge_into[targets] = np.arange(len(targets))

    result = copy.copy(data)
    result.num_nodes = len(origin)
    result.edge_index = torch.from_numpy(np.stack([renumbered[parent[origin[children]]], children])).to(device)
    attributes = {name: value for name, value in data.to_dict().items() if not is_about_graph(name)}
    # For each prefix, how many entries its attributes have and which of them stay.
    entries = {"edge_": (len(targets), edge_into[origin[children]])}
    for name in [name for name, value in attributes.items() if name.endswith("_index") and torch.is_tensor(value)]:
        old = attributes.pop(name)
        new = torch.from_numpy(renumbered).to(old.device)[old]
        if old.dim():
            stays = (torch.atleast_2d(new) >= 0).flatten(0, -2).all(dim=0)
            entries[name.removesuffix("index")] = (len(stays), np.flatnonzero(stays.cpu().numpy()))
        result[name] = new[..., stays] if old.dim() else new
    prefixes = sorted(entries.keys() - {"node_"}, key=len, reverse=True)
    for name, value in attributes.items():
        if isinstance(value, list | tuple) or (isinstance(value, Tensor | np.ndarray) and value.ndim):
            size = value.size(0) if isinstance(value, Tensor) else len(value)
            options = [entries[prefix] for prefix in prefixes if f"{name}_".startswith(prefix)] + [(count, origin)]
            rows = next((rows for length, rows in options if length == size), None)
            if rows is not None:
                result[name] = _take(value, rows)
    return result


def _take(values: Any, rows: np.ndarray) -> Any:
    if isinstance(values, Tensor):
        return values.index_select(0, torch.from_numpy(rows).to(values.device))
    return values[rows] if isinstance(values, np.ndarray) else [values[row] for row in rows.tolist()]
