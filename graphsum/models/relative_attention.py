"""Full attention with `ASTTransConv`'s three terms, over the distance in a sequence, which is clamped at D.

Short sequences are padded to one grid. For long ones, each item's keys are taken in three parts:

- The near ones, less than D away, as a band of scores.
- The far ones before it, and those after it. Within either part all keys have the same position terms, so it is plain
  causal attention, for which torch has kernels that keep no scores.

The result is the same, memory grows only with the number of items, and no sequence is padded.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.full_attention import FullAttention, Sequences
from graphsum.models.related_pairs import RelatedPairs
from graphsum.models.sequences import Packing

_GRID_LENGTH = 128  # past this, the parts are faster than the grid
_BLOCK = 16  # queries whose near keys are multiplied together
_ALIGNMENT = 4  # of the heads' width, which CUDA's kernels need
_LEAST_SHARE = 1e-30


class RelativeAttention(FullAttention):
    """`ASTTransConv`'s three terms, over the distance in the sequence, which is clamped.

    With `num_labels` it also attends along the sequences' `edges`. `attend` and `in_parts` then give one more column,
    the log of the softmax's sum.
    """

    def __init__(self, width: int, heads: int, max_distance: int, num_labels: int = 0) -> None:
        super().__init__(width, heads)
        self.max_distance = max_distance
        self.scale = (3 * width // heads) ** -0.5
        self.tables = nn.Parameter(0.5 * torch.randn(3, 2 * max_distance + 1, width // heads))  # Qp, Kp, Vp
        self.pairs = RelatedPairs(num_labels, heads, width // heads) if num_labels else None

    def forward(self, x: Tensor, sequences: Sequences) -> Tensor:
        qkv = self.project(x)
        is_short = sequences.packing.length <= max(_GRID_LENGTH, 4 * self.max_distance)
        out = self.in_grid(qkv, sequences) if is_short else self.in_parts(qkv, sequences.lengths)
        if self.pairs is not None:
            length = sequences.lengths.repeat_interleave(sequences.lengths, output_size=len(x))
            log_mean = out[..., -1:] - length.log()[:, None, None]
            out = self.pairs(qkv, out[..., :-1], log_mean, sequences.edges, self.scale)
        return out.flatten(1)

    def attend(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, relation: Tensor) -> Tensor:
        """`relation` is i − j, [L, L]."""
        row = relation.clamp(-self.max_distance, self.max_distance) + self.max_distance
        # Products with one-hot rows are several times faster than gathers, above all backwards.
        one_hot = torch.eye(self.tables.size(1), dtype=query.dtype, device=query.device)[row]
        query_table, key_table, value_table = self.tables
        scores = query @ key.mT + torch.einsum("bhir,ijr->bhij", query @ key_table.T, one_hot)
        scores = scores + torch.einsum("bhjr,jir->bhij", key @ query_table.T, one_hot)
        scores = torch.add(mask.to(scores.dtype), scores, alpha=self.scale)
        weights = scores.softmax(-1)
        out = weights @ value + torch.einsum("bhij,ijr->bhir", weights, one_hot) @ value_table
        if self.pairs is None:
            return out
        return torch.cat([out.to(self.tables.dtype), scores.to(self.tables.dtype).logsumexp(-1, keepdim=True)], -1)

    def in_parts(self, qkv: Tensor, lengths: Tensor) -> Tensor:
        """What `in_grid` gives, from the near and the far keys. Some sequence must be longer than `max_distance`."""
        qkv = qkv.to(self.tables.dtype)
        with torch.autocast(qkv.device.type, enabled=False):  # the parts are joined by exponentials of sums of scores
            near, log_total = self._near(qkv, lengths)
            (before, after), (against_before, against_after) = self._far(qkv, log_total, lengths)
        # With s the near keys' share against one far part, that part weighs (1 − s) / s times as much as they do.
        both = against_before * against_after
        either = against_before + against_after - both
        out = (against_after * before + against_before * after + both * near) / either
        if self.pairs is None:
            return out
        return torch.cat([out, log_total + either.log() - against_before.log() - against_after.log()], -1)

    def _near(self, qkv: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Attention over the near keys, [items, heads, d], and the log of its softmax's sum, [items, heads, 1].

        Scores are a band, [heads, items, 2D − 1], in whose column c item i meets the key i + c − (D − 1).
        """
        count = len(qkv)
        margin = self.max_distance - 1
        spare = -count % _BLOCK
        query, key, value = qkv.permute(1, 2, 0, 3)
        query = F.pad(query, (0, 0, 0, spare))
        key, value = (F.pad(part, (0, 0, margin, spare + margin)) for part in (key, value))
        query_table = self.tables[0, 1:-1]
        key_table, value_table = self.tables[1:, 1:-1].flip(1)

        item = torch.arange(-margin, count + spare + margin, device=qkv.device)
        sequence = torch.searchsorted(F.pad(lengths.cumsum(0), (1, 0)), item, right=True).unfold(0, 2 * margin + 1, 1)
        mask = torch.where(sequence == sequence[:, margin, None], 0.0, -torch.inf)
        window = torch.arange(len(item), device=qkv.device).unfold(0, _BLOCK + 2 * margin, _BLOCK)

        def by_block(part: Tensor) -> Tensor:
            return part.index_select(1, window.flatten()).unflatten(1, window.shape)

        content = _band(query.unflatten(1, (-1, _BLOCK)) @ by_block(key).mT).flatten(1, 2)
        scores = torch.add(mask, content + query @ key_table.T + _band(query_table @ key.mT).mT, alpha=self.scale)
        highest = scores.detach().amax(-1, keepdim=True)
        powers = (scores - highest).exp()
        total = powers.sum(-1, keepdim=True)
        out = (_matrix(powers.unflatten(1, (-1, _BLOCK))) @ by_block(value)).flatten(1, 2) + powers @ value_table
        return (out / total).transpose(0, 1)[:count], (highest + total.log()).transpose(0, 1)[:count]

    def _far(self, qkv: Tensor, log_total: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Attention over the far keys before each item, and over those after it, each against the near keys.

        A stand-in for the near keys comes first. It lives in one more dimension, in which a query gives it the score
        `log_total`, and its value shows its weight.

        Returns:
            The far keys' weighted values, [2, items, heads, d], and the stand-in's weight, [2, items, heads, 1].
        """
        count, _, heads, width = qkv.shape
        query, key, value = qkv.unbind(1)
        ends = self.tables[:, [-1, 0], None, None]  # at the distances D and −D
        query_term = ends[0].flip(0)
        key_term = (query * ends[1]).sum(-1, keepdim=True)  # the same for all far keys, so the stand-in gives it up
        query = torch.cat([self.scale * (query + query_term), log_total - self.scale * key_term], -1)
        padding = -(width + 1) % _ALIGNMENT
        stand_in = F.pad(qkv.new_ones(1, heads, 1), (width, padding))
        key, value = (torch.cat([F.pad(part, (0, 1 + padding)), stand_in]) for part in (key, value))

        query_item, key_item, sizes = _far_items(lengths, self.max_distance)
        query_row = torch.cat([query_item[0], query_item[1] + count])

        def by_sequence(rows: Tensor, index: Tensor) -> tuple[Tensor, ...]:
            return rows.index_select(0, index.flatten()).unflatten(0, (2, -1)).split(sizes, dim=1)

        queries = by_sequence(F.pad(query, (0, padding)).flatten(0, 1), query_row)
        results = []
        for parts in zip(queries, by_sequence(key, key_item), by_sequence(value, key_item), strict=True):
            by_head = [part.transpose(1, 2) for part in parts]
            attended = F.scaled_dot_product_attention(by_head[0], by_head[1], by_head[2], is_causal=True, scale=1.0)
            results.append(attended.transpose(1, 2))
        out = stand_in.expand(2 * count, -1, -1).index_copy(0, query_row, torch.cat(results, 1).flatten(0, 1))
        far, share, _ = out.unflatten(0, (2, count)).split([width, 1, padding], -1)
        return far + (1 - share) * ends[2], share.clamp(min=_LEAST_SHARE)


def _band(matrix: Tensor) -> Tensor:
    """Row r of a wide matrix from its column r on, as far as the last row reaches."""
    rows, columns = matrix.shape[-2:]
    return F.pad(matrix.flatten(-2), (0, rows)).unflatten(-1, (rows, columns + 1))[..., : columns - rows + 1]


def _matrix(band: Tensor) -> Tensor:
    """The inverse of `_band`, with zeros outside it."""
    rows = band.size(-2)
    return F.pad(band, (0, rows)).flatten(-2)[..., :-rows].unflatten(-1, (rows, -1))


def _far_items(lengths: Tensor, distance: int) -> tuple[Tensor, Tensor, list[int]]:
    """The queries and keys of causal attention, from each sequence's start and from its end, [2, M], and how many
    each sequence has. Query t is the item t + distance − 1. It sees the stand-in, and the first t items."""
    is_long = lengths > distance
    sizes = lengths[is_long] - distance + 1
    place = Packing.of(sizes).position
    end = lengths.cumsum(0)[is_long].repeat_interleave(sizes)
    start = end - lengths[is_long].repeat_interleave(sizes)

    def from_both_ends(offset: Tensor) -> Tensor:
        return torch.stack([start + offset, end - 1 - offset])

    key_item = from_both_ends(place - 1).masked_fill(place == 0, lengths.sum())
    return from_both_ends(place + distance - 1), key_item, sizes.tolist()
