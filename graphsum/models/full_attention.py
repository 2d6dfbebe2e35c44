"""Transformers over sequences that are laid end to end."""

from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.sequences import Packing
from graphsum.nn.blocks import EncoderStack
from graphsum.ops.edges import Edges


class Sequences:
    """A batch's sequences, with what attention derives from them. That is worked out once, for all layers.

    Args:
        lengths: The number of items in each.
        relation: What relates two items in the padded grid. By default it is their distance, i − j.
        edges: The related pairs of items, for attention that has `RelatedPairs`.
    """

    def __init__(self, lengths: Tensor, relation: Tensor | None = None, edges: Edges | None = None) -> None:
        self.lengths = lengths
        self.edges = edges
        self.packing = Packing.of(lengths, spare_rows=True)
        self._place = torch.arange(self.packing.length, device=lengths.device)
        self._relation = relation

    @cached_property
    def relation(self) -> Tensor:
        return self._place.unsqueeze(1) - self._place if self._relation is None else self._relation

    @cached_property
    def mask(self) -> Tensor:
        """What is added to the scores in the padded grid. [B, 1, 1, L]"""
        spare_rows = self.packing.rows - len(self.lengths)
        lengths = F.pad(self.lengths, (0, spare_rows), value=1)  # a softmax over nothing gives NaN
        return torch.where(self._place < lengths[:, None, None, None], 0.0, -torch.inf)


class FullAttention(nn.Module):
    """Attention among all items of a sequence. A subclass says what their `relation` adds."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)

    def forward(self, x: Tensor, sequences: Sequences) -> Tensor:
        return self.in_grid(self.project(x), sequences).flatten(1)

    def project(self, x: Tensor) -> Tensor:
        """The queries, keys and values. [items, 3, heads, d]"""
        return self.qkv(x).unflatten(-1, (3, self.heads, -1))

    def in_grid(self, qkv: Tensor, sequences: Sequences) -> Tensor:
        """`attend` on the padded sequences. [items, heads, d]"""
        query, key, value = sequences.packing.pad(qkv).permute(2, 0, 3, 1, 4)
        attended = self.attend(query, key, value, sequences.mask, sequences.relation)
        return sequences.packing.unpad(attended.transpose(1, 2))

    def attend(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, relation: Tensor) -> Tensor:
        """Attention with queries, keys, values and a result of [B, heads, L, d]. `mask` is added to the scores."""
        raise NotImplementedError


class Transformer(EncoderStack):
    """AST-Trans's blocks around full attention."""

    def forward(self, x: Tensor, lengths: Tensor, relation: Tensor | None = None, edges: Edges | None = None) -> Tensor:
        """The arguments after x are those of `Sequences`."""
        return self.run(x, Sequences(lengths, relation, edges))
