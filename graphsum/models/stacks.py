"""Layers over sequences that are laid end to end: x [items, width] with their `lengths`, to states of that shape."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.sequences import Packing
from graphsum.models.stored_names import use_stored_names
from graphsum.nn.blocks import EncoderStack, dropout

MAX_LENGTH = 2400  # under full attention, where one such sequence takes about a gigabyte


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


class FullAttention(nn.Module):
    """Attention among all items of a sequence. A subclass says what their `relation` adds."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)

    def forward(self, x: Tensor, packing: Packing, mask: Tensor, relation: Tensor) -> Tensor:
        query, key, value = packing.pad(self.qkv(x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = self.attend(query, key, value, mask, relation)
        return packing.unpad(attended.transpose(1, 2).flatten(2))

    def attend(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, relation: Tensor) -> Tensor:
        """Attention with queries, keys, values and a result of [B, heads, L, d]. `mask` is added to the scores."""
        raise NotImplementedError


class RelativeAttention(FullAttention):
    """`ASTTransConv`'s three terms, over the distance in the sequence, which is clamped."""

    def __init__(self, width: int, heads: int, max_distance: int) -> None:
        super().__init__(width, heads)
        self.max_distance = max_distance
        self.tables = nn.Parameter(0.5 * torch.randn(3, 2 * max_distance + 1, width // heads))  # Qp, Kp, Vp

    def attend(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, relation: Tensor) -> Tensor:
        """`relation` is i − j, [L, L]."""
        row = relation.clamp(-self.max_distance, self.max_distance) + self.max_distance
        # Products with one-hot rows are several times faster than gathers, above all backwards.
        one_hot = torch.eye(self.tables.size(1), dtype=query.dtype, device=query.device)[row]
        scale = (3 * query.size(-1)) ** -0.5
        query_table, key_table, value_table = self.tables
        scores = query @ key.mT + torch.einsum("bhir,ijr->bhij", query @ key_table.T, one_hot)
        scores = scores + torch.einsum("bhjr,jir->bhij", key @ query_table.T, one_hot)
        weights = torch.add(mask.to(scores.dtype), scores, alpha=scale).softmax(-1)
        return weights @ value + torch.einsum("bhij,ijr->bhir", weights, one_hot) @ value_table


class Transformer(EncoderStack):
    """AST-Trans's blocks around full attention."""

    def forward(self, x: Tensor, lengths: Tensor, relation: Tensor | None = None) -> Tensor:
        """By default the relation of two items is their distance in the sequence."""
        packing = Packing.of(lengths, spare_rows=True)
        lengths = F.pad(lengths, (0, packing.rows - len(lengths)), value=1)  # a softmax over nothing gives NaN
        place = torch.arange(packing.length, device=x.device)
        mask = torch.where(place < lengths[:, None, None, None], 0.0, -torch.inf)
        return self.run(x, packing, mask, place.unsqueeze(1) - place if relation is None else relation)


def sequences_per_batch(length: int) -> int:
    """How many sequences of this length keep full attention's scores to some hundred megabytes."""
    return max(1, 4_000_000 // length**2)
