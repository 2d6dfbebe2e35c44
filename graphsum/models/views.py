"""Graphs as sequences, for the encoders that read text. Each view takes a batch that has `batch`."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.graph.forest import leaves_of
from graphsum.graph.graph import SYNTAX
from graphsum.models.batch import GraphBatch
from graphsum.transforms.attributes import parents_of

View = Literal["tokens", "calls", "pot", "sbt", "linearized"]
LABEL, OPEN, CLOSE, LAST_LABEL, INVERSE_LABEL = range(MARKS := 5)


class Items(NamedTuple):
    """The sequences of all graphs, laid end to end. None is empty."""

    node: Tensor  # the node that an item belongs to
    mark: Tensor  # whether it is that node's label or one of its brackets


class ItemEmbedding(nn.Module):
    """A label has its node's features, and a bracket only those of its mark."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.marks = nn.Parameter(0.5 * torch.randn(MARKS, width))

    def forward(self, x: Tensor, items: Items) -> Tensor:
        is_label = (items.mark != OPEN) & (items.mark != CLOSE)
        return torch.addcmul(F.embedding(items.mark, self.marks), x.index_select(0, items.node), is_label.unsqueeze(1))


def pre_order(batch: GraphBatch) -> Items:
    """Every node in the order of its number, which in a syntax tree is pre-order."""
    return _labels(np.arange(batch.num_nodes))


def tokens(batch: GraphBatch) -> Items:
    """A syntax tree's leaves."""
    return _labels(leaves_of(parents_of(batch)))


def calls(batch: GraphBatch) -> Items:
    """The root, and then the names before each list of arguments. The tree must hold all tokens."""
    parent = parents_of(batch)
    kinds = batch.node_kind.tolist()
    texts = batch.node_token
    found = np.flatnonzero(parent < 0).tolist()
    name: list[int] = []
    for leaf in leaves_of(parent).tolist():
        if kinds[leaf] != SYNTAX:
            name = [*name, leaf] if name and name[-1] == leaf - 1 else [leaf]  # sub-tokens stand side by side
            continue
        if texts[leaf] == "(" and "argument" in texts[parent[leaf]]:
            found += name
        name = []
    return _labels(np.unique(found))


def structure_based(batch: GraphBatch) -> Items:
    """SBT (Hu et al., 2018): `( label children… ) label` for each node."""
    parent = parents_of(batch)
    return _traverse(batch, np.flatnonzero(parent < 0).tolist(), (CLOSE, LAST_LABEL))


def linearized(batch: GraphBatch) -> Items:
    """`( label neighbours… )`, depth first, from a forest's roots or else from the first node.

    An edge may be followed backwards, which the mark of its source says. A node that was seen is named again.
    """
    incoming = torch.bincount(batch.edge_index[1], minlength=batch.num_nodes)
    is_not_forest = torch.isin(batch.batch, batch.batch[incoming > 1])
    starts = torch.argsort(2 * batch.batch + (is_not_forest | (incoming > 0)), stable=True)
    return _traverse(batch, starts.tolist(), (CLOSE,))


VIEWS: dict[View, Callable[[GraphBatch], Items]] = {
    "tokens": tokens,
    "calls": calls,
    "pot": pre_order,
    "sbt": structure_based,
    "linearized": linearized,
}


def _labels(nodes: np.ndarray) -> Items:
    return Items(torch.from_numpy(nodes), torch.full((len(nodes),), LABEL))


def _traverse(batch: GraphBatch, starts: list[int], closing: tuple[int, ...]) -> Items:
    """Depth first from each start that is still unseen. A node's last items have the marks in `closing`."""
    edges = list(enumerate(zip(*batch.edge_index.tolist(), strict=True)))
    neighbours: list[list[tuple[int, int, int]]] = [[] for _ in range(batch.num_nodes)]  # node, mark, edge
    for edge, (source, target) in edges:
        neighbours[source].append((target, LABEL, edge))
    for edge, (source, target) in edges:
        neighbours[target].append((source, INVERSE_LABEL, edge))

    items: list[tuple[int, int]] = []
    seen = set[int]()
    followed = set[int]()
    for start in starts:
        pending = [] if start in seen else [(start, LABEL, -1 - start)]
        while pending:
            node, mark, edge = pending.pop()
            if mark in closing:
                items.append((node, mark))
            elif edge not in followed:
                followed.add(edge)
                items += [(node, mark)] if node in seen else [(node, OPEN), (node, mark)]
                if node not in seen:
                    seen.add(node)
                    pending += [*((node, last, 0) for last in reversed(closing)), *reversed(neighbours[node])]
    nodes, marks = torch.from_numpy(np.array(items).T.copy())
    return Items(nodes, marks)
