"""Telling each node the labels of its own edges."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.graph.path_labels import FIRST_ROLE

ROLE_STD = 0.5


def role_table(num_roles: int, width: int) -> nn.Parameter:
    """An embedding of each edge label for the edge's source, and one for its target. [2, num_roles, width]"""
    return nn.Parameter(ROLE_STD * torch.randn(2, num_roles, width))


def with_edge_roles(x: Tensor, table: Tensor, edge_index: Tensor, edge_role: Tensor) -> Tensor:
    """x plus the labels out of and into each node, summed and divided by the root of their number."""
    rows = torch.cat([edge_role, edge_role + table.size(1)])
    return _with_rows(x, table, edge_index.flatten(), rows)


def with_path_roles(x: Tensor, table: Tensor, pair_index: Tensor, pair_labels: Tensor) -> Tensor:
    """The same from the paths of one step, which show one edge for each neighbour."""
    is_step = (pair_labels[:, 0] >= FIRST_ROLE) & ~pair_labels[:, 1:2].bool().any(1)
    label = pair_labels[is_step, 0].long() - FIRST_ROLE
    return _with_rows(x, table, pair_index[1, is_step], label % 2 * table.size(1) + label // 2)


def _with_rows(x: Tensor, table: Tensor, nodes: Tensor, rows: Tensor) -> Tensor:
    nodes = nodes.long()
    degree = torch.bincount(nodes)[nodes]
    features = F.embedding(rows.long(), table.flatten(0, 1)) * degree.rsqrt().unsqueeze(1)
    return x.index_add(0, nodes, features.to(x.dtype))
