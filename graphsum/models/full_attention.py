"""Transformers over sequences that are laid end to end."""

from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.sequences import Packing
from graphsum.nn.blocks import EncoderStack


class Sequences:
    """A batch's sequences, with what attention derives from them. That is worked out once, for all layers.

    Args:
        lengths: The number of items in each.
        relation: What relates two items in the padded grid. By default it is their distance, i − j.
    """

    def __init__(self, lengths: Tensor, relation: Tensor | None = None) -> None:
        self.lengths = lengths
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
        packing = sequences.packing
        query, key, value = packing.pad(self.qkv(x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = self.attend(query, key, value, sequences.mask, sequences.relation)
        return packing.unpad(attended.transpose(1, 2).flatten(2))

    def attend(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, relation: Tensor) -> Tensor:
        """Attention with queries, keys, values and a result of [B, heads, L, d]. `mask` is added to the scores."""
        raise NotImplementedError


class Transformer(EncoderStack):
    """AST-Trans's blocks around full attention."""

    def forward(self, x: Tensor, lengths: Tensor, relation: Tensor | None = None) -> Tensor:
        """By default the relation of two items is their distance in the sequence."""
        return self.run(x, Sequences(lengths, relation))
