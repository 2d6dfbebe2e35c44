"""From a batch's pieces to node features, and from node states back to pieces."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded
from graphsum.models.sequences import Memory, Packing
from graphsum.text.pieces import MAX_PIECES, STYLES

_KINDS = 3  # the values of node_kind


class Embedded(NamedTuple):
    """A batch's input, as vectors."""

    nodes: Tensor  # [N, width], what the encoder reads
    pieces: Tensor  # [pieces, width], what each piece adds to its node's state for the decoder


class VisiblePieces(NamedTuple):
    """The pieces that the decoder attends to, in order."""

    piece: Tensor  # each one's number in the batch
    state: Tensor  # and its row in the encoder's states


class PieceEmbedding(nn.Module):
    """Subwords are not nodes: a node pools its pieces, and the decoder sees each piece with its node's state."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(size, width) * width**-0.5)
        # A gain for each rank in the node. Added instead, it would leave the sum blind to the order.
        self.rank_gain = nn.Parameter(1 + 0.5 * torch.randn(MAX_PIECES, width))
        self.role = nn.Parameter(0.3 * torch.randn(_KINDS * STYLES, width))
        self.previous_gain = nn.Parameter(0.5 * torch.randn(width))
        self.norm = nn.LayerNorm(width)

    def forward(self, batch: GraphBatch) -> Embedded:
        plain = F.embedding(batch.piece_id, self.table) * self.table.size(1) ** 0.5
        role = batch.node_kind[batch.piece_node] * STYLES + batch.piece_style
        gain = F.embedding(batch.piece_rank % MAX_PIECES, self.rank_gain)
        pieces = torch.addcmul(F.embedding(role, self.role), plain, gain)
        nodes = pieces.new_zeros(batch.num_nodes, pieces.size(1)).index_add_(0, batch.piece_node, pieces)
        nodes = nodes * torch.bincount(batch.piece_node).rsqrt().unsqueeze(1)
        # A piece shows the one before it, which is how the decoder finds the next piece of a word that it copies.
        follows = batch.piece_rank.nonzero().squeeze(1)
        previous = plain.index_select(0, follows - 1) * self.previous_gain
        return Embedded(nodes, pieces.index_add(0, follows, previous))

    def memory(self, encoded: Encoded, pieces: Tensor, batch: GraphBatch) -> Memory:
        """What the decoder attends to: each visible piece's embedding plus its node's state, padded by graph."""
        piece, state = pieces_in_view(encoded, batch)
        node = batch.piece_node[piece]
        packing = Packing.of(torch.bincount(batch.batch[node]))
        is_text = batch.node_kind[node] > 0
        pieces = pieces if encoded.node is None else pieces.index_select(0, piece)
        return Memory(
            states=packing.pad(self.norm(encoded.states.index_select(0, state) + pieces)),
            ids=packing.pad(batch.piece_id[piece] * is_text),
            is_piece=packing.pad(torch.ones_like(is_text)),
            start=pieces.new_zeros(packing.rows, pieces.size(1)) if encoded.graphs is None else encoded.graphs,
        )


def pieces_in_view(encoded: Encoded, batch: GraphBatch) -> VisiblePieces:
    """The pieces that the decoder sees, in order, and the row of each in the encoder's states."""
    if encoded.node is None:
        return VisiblePieces(torch.arange(len(batch.piece_node), device=batch.piece_node.device), batch.piece_node)
    counts = torch.bincount(batch.piece_node)
    first_piece = counts.cumsum(0) - counts
    state = torch.repeat_interleave(counts[encoded.node])
    rank = Packing.of(counts[encoded.node]).position
    return VisiblePieces(first_piece[encoded.node][state] + rank, state)
