"""LSTMs over sequences that are laid end to end: x [items, width] with their `lengths`, to states of that shape."""

import torch
from torch import Tensor, nn

from graphsum.models.sequences import Packing
from graphsum.models.stored_names import use_stored_names
from graphsum.nn.blocks import dropout


class BiLSTM(nn.Module):
    """Bidirectional LSTM layers, each with a norm before it and a residual around it."""

    def __init__(self, width: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(BiLSTMLayer(width, hidden, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        packing = Packing.of(lengths, spare_rows=True)
        to_mirror = lengths.repeat_interleave(lengths) - 1 - 2 * packing.position
        mirror = torch.arange(len(x), device=x.device) + to_mirror  # the item as far from the sequence's other end
        for layer in self.layers:
            x = layer(x, packing, mirror)
        return self.norm(x)


class BiLSTMLayer(nn.Module):
    """Each sequence is mirrored before it is padded. A `PackedSequence` would leave the CPU's fast path."""

    def __init__(self, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.norm = nn.LayerNorm(width)
        self.forward_lstm = nn.LSTM(width, hidden, batch_first=True)
        self.backward_lstm = nn.LSTM(width, hidden, batch_first=True)
        self.output = nn.Linear(2 * hidden, width)
        use_stored_names(self)

    def forward(self, x: Tensor, packing: Packing, mirror: Tensor) -> Tensor:
        normed = self.norm(x)
        forward, _ = self.forward_lstm(packing.pad(normed))
        forward = packing.unpad(forward)
        backward, _ = self.backward_lstm(packing.pad(normed.index_select(0, mirror)))
        backward = packing.unpad(backward).index_select(0, mirror)
        return dropout(self.output(torch.cat([forward, backward], 1)), self.dropout, self.training, add_to=x)
