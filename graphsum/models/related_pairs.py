"""Edges for full attention: each related pair is one more key in its target's softmax."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.ops import Relations
from graphsum.ops.attention import attend
from graphsum.ops.edges import Edges


def with_stand_ins(index: Tensor, label: Tensor, num_items: int) -> Edges:
    """The related pairs, with their labels from 1 on, and an edge with the label 0 from each item's stand-in."""
    items = torch.arange(num_items, device=index.device)
    index = torch.cat([index, torch.stack([items + num_items, items])], 1)
    return Edges(index, F.pad(label + 1, (0, num_items)))


class RelatedPairs(nn.Module):
    """Scores each pair by `ASTTransConv`'s three terms over its label, and a learned bias.

    The scores are raised by the log of the sequence's length, so that a pair counts as much in a long file as in a
    short one. A stand-in for all of the sequence's own keys joins the softmax. It lives in one more dimension, in which
    a query gives it their total score.
    """

    def __init__(self, num_labels: int, heads: int, head_width: int) -> None:
        super().__init__()
        self.tables = nn.Parameter(0.5 * torch.randn(3, num_labels, heads, head_width))  # Qp, Kp, Vp
        self.bias = nn.Parameter(torch.zeros(num_labels, heads))

    def forward(self, qkv: Tensor, attended: Tensor, log_mean: Tensor, edges: Edges, scale: float) -> Tensor:
        """Attention over the sequence and the pairs together. [items, heads, d]

        Args:
            qkv: The queries, keys and values. [items, 3, heads, d]
            attended: Attention over the sequence alone. [items, heads, d]
            log_mean: The log of the mean of that softmax's exponentials. [items, heads, 1]
            edges: What `with_stand_ins` gives.
        """
        count, _, heads, width = qkv.shape
        rows = attended.new_zeros(2, count, 3, heads, width + 1)  # the items, and their stand-ins
        rows[0, ..., :width] = qkv
        rows[0, :, 0, :, width:] = log_mean / scale
        rows[1, :, 1, :, width] = 1
        rows[1, :, 2, :, :width] = attended
        query, key, value = F.pad(self.tables, (0, 1, 0, 0, 1, 0))
        bias = F.pad(self.bias / scale, (0, 0, 1, 0)) - (query * key).sum(-1)
        out = attend(rows.flatten(0, 1), edges, Relations(query, key, value, bias), scale, dropout=0.0, backend="auto")
        return out[:count, :, :width]
