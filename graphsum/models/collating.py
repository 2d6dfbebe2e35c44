"""Packing graphs into the tensors of one batch."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from graphsum.graph.fields import GRAPH
from graphsum.graph.graph import Graph
from graphsum.models.batch import GraphBatch
from graphsum.text.vocabulary import Vocabulary
from graphsum.transforms.conversion import as_tensor


def collate(graphs: Sequence[Graph], vocabulary: Vocabulary, targets: Sequence[Sequence[int]] = ()) -> GraphBatch:
    """Preprocessed graphs, and optionally the ids of a text for each, as one `GraphBatch`."""
    ids, styles, ranks = vocabulary.pieces(graphs)
    from_vocabulary = {
        "edge_role": np.concatenate([vocabulary.edge_roles(graph) for graph in graphs]),
        "piece_id": ids,
        "piece_style": styles,
        "piece_rank": ranks,
        "piece_node": (ranks == 0).cumsum() - 1,
    }
    return collate_with(from_vocabulary, graphs, targets)


def collate_with(given: dict[str, Any], graphs: Sequence[Graph], targets: Sequence[Sequence[int]]) -> GraphBatch:
    """A batch of some given values, and of all that needs no vocabulary."""
    sizes = np.array([graph.num_nodes for graph in graphs])
    first_nodes = sizes.cumsum() - sizes
    edges = [graph.edge_index + first for graph, first in zip(graphs, first_nodes, strict=True)]

    names = dict.fromkeys(name for graph in graphs for name in graph.fields)
    values = {name: _joined(name, graphs, first_nodes) for name in names}
    values |= {
        "num_nodes": int(sizes.sum()),
        "edge_index": np.concatenate(edges, axis=1, dtype=np.int64),
        "batch": np.repeat(np.arange(len(graphs)), sizes),
        "node_token": np.fromiter(itertools.chain.from_iterable(graph.node_token for graph in graphs), object),
        "node_kind": np.concatenate([graph.node_kind for graph in graphs], dtype=np.int64),
        "node_position": np.concatenate([graph.node_position for graph in graphs]),
        "is_sentence": np.array([graph.kind == "sentence" for graph in graphs]),
        **given,
    }
    if targets:
        values["target_id"] = torch.tensor(list(itertools.chain.from_iterable(targets)))
        values["target_length"] = torch.tensor([len(target) for target in targets])
    return GraphBatch().update({name: as_tensor(value) for name, value in values.items()})


def _joined(name: str, graphs: Sequence[Graph], first_nodes: np.ndarray) -> Any:
    """One field of all graphs. Where some lack it or its shapes differ, a list with each graph's own or None."""
    fields = [graph.fields.get(name) for graph in graphs]
    values = [field and field.value for field in fields]
    levels = {field and field.level for field in fields}
    if all(isinstance(value, bool | int | float) for value in values):
        numbers = np.array(values)
        return numbers.astype(np.float32) if numbers.dtype.kind == "f" else numbers
    # With one node, a graph cannot tell its node's value from its own.
    sure_levels = {field and field.level for field, graph in zip(fields, graphs, strict=True) if graph.num_nodes > 1}
    if (sure_levels or levels).isdisjoint((None, GRAPH)) and all(isinstance(value, list) for value in values):
        return list(itertools.chain.from_iterable(values))  # type: ignore[arg-type]
    arrays = [np.atleast_1d(value) for value in values if isinstance(value, np.ndarray)]
    if len(arrays) == len(graphs):
        axis = -1 if name in levels else 0
        if name in levels:
            arrays = [index + first for index, first in zip(arrays, first_nodes, strict=True)]
        # JSON's empty list has neither the others' shape nor their type.
        filled = [array for array in arrays if array.size] or arrays[:1]
        if len({tuple(np.delete(array.shape, axis)) for array in filled}) == 1:
            return torch.cat([torch.from_numpy(array) for array in filled], axis)
    return [as_tensor(value) for value in values]
