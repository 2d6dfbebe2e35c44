"""Sequences of different lengths."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from graphsum.nn.shapes import rounded
from graphsum.text.pieces import START


@dataclass
class Packing:
    """Where the items of B sequences, laid end to end, stand in a padded [B, L] grid."""

    rows: int
    length: int
    position: Tensor  # each item's place in its sequence
    slot: Tensor  # and in the flat grid

    @classmethod
    def of(cls, lengths: Tensor) -> "Packing":
        row = torch.repeat_interleave(lengths)
        position = torch.arange(len(row), device=row.device) - (lengths.cumsum(0) - lengths)[row]
        length = rounded(int(lengths.max()))
        return cls(len(lengths), length, position, row * length + position)

    def filled(self) -> "Packing":
        """With as many more items as round their number. They come last, and take empty places of the grid."""
        count = rounded(len(self.slot))
        if count == len(self.slot):
            return self
        is_empty = torch.ones(self.rows * self.length, dtype=torch.bool, device=self.slot.device)
        slot = torch.cat([self.slot, is_empty.index_fill_(0, self.slot, False).nonzero().squeeze(1)])[:count]
        return Packing(self.rows, self.length, slot % self.length, slot)

    def pad(self, packed: Tensor) -> Tensor:
        """[items, ...] to [B, L, ...], with zeros."""
        grid = packed.new_zeros(self.rows * self.length, *packed.shape[1:])
        return grid.index_copy_(0, self.slot, packed).unflatten(0, (self.rows, self.length))

    def unpad(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.slot)


class Memory(NamedTuple):
    """What the decoder sees of B graphs: their S pieces."""

    states: Tensor  # [B, S, width]
    ids: Tensor  # [B, S]; 0 for a piece that cannot be copied
    is_piece: Tensor  # [B, S]; false for padding
    start: Tensor  # [B, width]; added to the decoder's first input


def shifted(ids: Tensor, lengths: Tensor) -> tuple[Tensor, Packing]:
    """What a decoder reads to predict some packed texts, filled to a round number, and its packing."""
    packing = Packing.of(lengths).filled()
    previous = F.pad(ids.roll(1), (0, len(packing.slot) - len(ids)))
    return previous.masked_fill(packing.position == 0, START), packing


def sinusoids(position: Tensor, width: int) -> Tensor:
    frequency = 10_000 ** -(torch.arange(0, width, 2, device=position.device) / width)
    angle = position.unsqueeze(-1) * frequency
    return torch.cat([angle.sin(), angle.cos()], -1)[..., :width]
