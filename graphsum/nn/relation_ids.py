"""How `ASTTransConv` numbers its edges for the operator."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from graphsum.nn.relation import Relation


class RelationIds(nn.Module):
    """The operator's relations: each signed distance of each edge type in turn, the node itself, and "ignored".

    Attributes:
        self_loop: The id of a node's relation to itself.
        head_range: The first head that attends along each id, and the one after the last. [ids, 2]
        table_row: Which row of Qp, Kp and Vp, laid end to end, each head reads for each id. [3 · ids · heads]
    """

    head_range: Tensor
    table_row: Tensor
    _id_by_cell: Tensor

    def __init__(self, relations: Sequence[Relation]) -> None:
        super().__init__()
        self.layout = tuple((relation.heads, relation.max_distance) for relation in relations)
        self.self_loop = sum(2 * relation.max_distance + 1 for relation in relations)
        self._too_far = max(relation.max_distance for relation in relations) + 1
        ignored = self.self_loop + 1

        # A row for each edge type and a column for each distance, within a border for all other values.
        # An unknown type becomes an id that the operator refuses, since a check here would not compile.
        id_by_cell = torch.full((len(relations) + 2, 2 * self._too_far + 1), -1)
        id_by_cell[1:-1] = ignored
        head_range: list[tuple[int, int]] = []
        mirrored: list[int] = []  # the id of the opposite distance
        zero_by_head: list[int] = []
        for edge_type, (heads, limit) in enumerate(self.layout):
            ids = range(len(mirrored), len(mirrored) + 2 * limit + 1)
            id_by_cell[edge_type + 1, self._too_far - limit : self._too_far + limit + 1] = torch.tensor(ids)
            first_head = len(zero_by_head)
            head_range += [(first_head, first_head + heads)] * len(ids)
            mirrored += reversed(ids)
            zero_by_head += [ids[limit]] * heads
        head_range += [(0, len(zero_by_head)), (0, 0)]
        self.register_buffer("head_range", torch.tensor(head_range), persistent=False)
        self.register_buffer("table_row", _table_rows(mirrored, zero_by_head), persistent=False)
        self.register_buffer("_id_by_cell", id_by_cell.flatten(), persistent=False)

    def of_edges(self, edge_type: Tensor, edge_distance: Tensor, is_ignored: Tensor) -> Tensor:
        """Each edge's id. [E]"""
        columns = 2 * self._too_far + 1
        row = edge_type.long().clamp(-1, len(self.layout))
        column = edge_distance.long().clamp(-self._too_far, self._too_far).masked_fill_(is_ignored, self._too_far)
        return self._id_by_cell.index_select(0, column.add_(row, alpha=columns).add_(columns + self._too_far))


def _table_rows(mirrored: list[int], zero_by_head: list[int]) -> Tensor:
    rows = torch.arange(len(mirrored))
    by_distance = torch.stack([torch.tensor(mirrored), rows, rows])  # Qp is read at −r
    by_distance = by_distance.unsqueeze(2).expand(-1, -1, len(zero_by_head))
    # For the node itself, a head reads the distance 0 of its own type. "Ignored" may read anything.
    last_two = torch.tensor(zero_by_head).expand(3, 2, -1)
    table_start = len(rows) * torch.arange(3).view(3, 1, 1)
    return (table_start + torch.cat([by_distance, last_two], dim=1)).flatten()
