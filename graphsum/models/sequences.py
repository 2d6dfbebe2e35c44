"""Sequences of different lengths."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch_geometric.utils import scatter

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
    def of(cls, lengths: Tensor, spare_rows: bool = False) -> "Packing":
        """The grid may be longer than the longest sequence, and with `spare_rows` may end in empty rows."""
        row = torch.repeat_interleave(lengths)
        position = torch.arange(len(row), device=row.device) - (lengths.cumsum(0) - lengths)[row]
        rows = rounded(len(lengths), min_step=1) if spare_rows else len(lengths)
        length = rounded(int(lengths.max()))
        return cls(rows, length, position, slot=row * length + position)

    def pad(self, packed: Tensor) -> Tensor:
        """[items, ...] to [B, L, ...], with zeros."""
        grid = packed.new_zeros(self.rows * self.length, *packed.shape[1:])
        return grid.index_copy_(0, self.slot, packed).unflatten(0, (self.rows, self.length))

    def unpad(self, padded: Tensor) -> Tensor:
        """[B, L, ...] to [items, ...]."""
        return padded.flatten(0, 1).index_select(0, self.slot)


class Memory(NamedTuple):
    """What the decoder sees of B graphs: their S pieces."""

    states: Tensor  # [B, S, width]
    ids: Tensor  # [B, S]; 0 for a piece that cannot be copied
    is_piece: Tensor  # [B, S]; false for padding
    start: Tensor  # [B, width]; added to the decoder's first input


def shifted(ids: Tensor, lengths: Tensor) -> tuple[Tensor, Packing]:
    """What a decoder reads to predict some packed texts, and its packing."""
    packing = Packing.of(lengths)
    return ids.roll(1).masked_fill(packing.position == 0, START), packing


def sum_by_sequence(values: Tensor, lengths: Tensor) -> Tensor:
    """The sum over each of B packed sequences: [..., items] to [..., B]."""
    sequence = torch.repeat_interleave(lengths, output_size=values.size(-1))
    return scatter(values, sequence, dim=-1, dim_size=len(lengths))


def sinusoids(position: Tensor, width: int) -> Tensor:
    """The Transformer's position encoding, with all sines before the cosines. [..., width]"""
    frequency = 10_000 ** -(torch.arange(0, width, 2, device=position.device) / width)
    angle = position.unsqueeze(-1) * frequency
    return torch.cat([angle.sin(), angle.cos()], -1)[..., :width]
