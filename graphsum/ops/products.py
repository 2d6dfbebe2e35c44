"""Two products over a list of pairs of rows, which never hold the gathered rows in memory.

Each one's derivatives are made of the two again, so they have derivatives of any order. Both run on torch's kernels
for `embedding_bag`.
"""

from functools import cached_property
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.index import index2ptr

from graphsum.ops.edges import is_traced

DEVICES = ("cpu", "cuda")  # which have those kernels in every torch that is supported
_PAIRS_PER_BAG = 64  # on average. A bag is summed serially, and a tree's few relations have very many pairs each.


class _Bags(NamedTuple):
    order: Tensor  # the pairs, sorted by their bag
    offsets: Tensor  # where each bag starts in that order
    per_row: int


class End:
    """One end of P pairs: each pair's row, `index`, in a matrix that has `rows` rows."""

    def __init__(self, index: Tensor, rows: int) -> None:
        self.index = index
        self.rows = rows

    @cached_property
    def bags(self) -> _Bags:
        """The pairs, grouped by their row."""
        pairs = len(self.index)
        per_row = max(1, pairs // (_PAIRS_PER_BAG * max(1, self.rows)))
        bag = self.index
        if per_row > 1:
            bag = bag * per_row + torch.arange(pairs, device=bag.device) % per_row
        sorted_bag, order = bag.sort(stable=True)
        offsets = index2ptr(sorted_bag, self.rows * per_row)[:-1]
        return _Bags(order, offsets, per_row)

    def for_heads(self, heads: int) -> "End":
        """This end, where each pair and each row stands for one of each head. That needs no new sort."""
        head = torch.arange(heads, device=self.index.device)
        end = End((self.index.unsqueeze(1) * heads + head).flatten(), self.rows * heads)
        if self.bags.per_row == 1:
            order, offsets, _ = self.bags
            count = torch.bincount(self.index, minlength=self.rows)
            row = self.index.index_select(0, order)
            head_offsets = offsets.unsqueeze(1) * heads + count.unsqueeze(1) * head  # [rows, heads]
            rank = torch.arange(len(order), device=order.device) - offsets.index_select(0, row)
            place = head_offsets.index_select(0, row) + rank.unsqueeze(1)
            pairs = order.unsqueeze(1) * heads + head
            head_order = torch.empty_like(end.index).scatter_(0, place.flatten(), pairs.flatten())
            end.bags = _Bags(head_order, head_offsets.flatten(), per_row=1)
        return end


def dots(left: Tensor, right: Tensor, left_end: End, right_end: End) -> Tensor:
    """For each pair, the dot product of its row of `left` and its row of `right`. [P]"""
    if _needs_gathers(left, right, left_end):
        return (left.index_select(0, left_end.index) * right.index_select(0, right_end.index)).sum(1)
    return _Dots.apply(left, right, left_end, right_end)


def weighted_sums(weight: Tensor, matrix: Tensor, source: End, target: End) -> Tensor:
    """For each target row, the sum over its pairs of `weight` times the source's row of `matrix`. [rows, width]"""
    if _needs_gathers(weight, matrix, source):
        terms = weight.unsqueeze(1) * matrix.index_select(0, source.index)
        return terms.new_zeros(target.rows, matrix.size(1)).index_add(0, target.index, terms)
    return _WeightedSums.apply(weight, matrix, source, target)


def _needs_gathers(first: Tensor, second: Tensor, end: End) -> bool:
    """The kernels need a pair, and take no batch of gradients, which `vmap` or `is_grads_batched` can send back."""
    is_batched = torch._C._functorch.is_legacy_batchedtensor
    lacks_kernels = not len(end.index) or first.device.type not in DEVICES
    return lacks_kernels or is_traced() or is_batched(first) or is_batched(second)


class _Product(torch.autograd.Function):
    """A function that is linear in each of two tensors, and also takes two ends."""

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.save_for_backward(*inputs[:2])
        ctx.save_for_forward(*inputs[:2])
        ctx.ends = inputs[2:]

    @classmethod
    def jvp(cls, ctx: Any, *tangents: Any) -> Tensor:
        first, second = ctx.saved_tensors
        return cls.apply(tangents[0], second, *ctx.ends) + cls.apply(first, tangents[1], *ctx.ends)


class _Dots(_Product):
    @staticmethod
    def forward(left: Tensor, right: Tensor, left_end: End, right_end: End) -> Tensor:
        # This is the gradient of `embedding_bag`'s weights. Given each pair's bag, it does not read the offsets.
        return torch.ops.aten._embedding_bag_per_sample_weights_backward(
            left.contiguous(), right, right_end.index, offsets=left_end.index[:0], offset2bag=left_end.index, mode=0
        )

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        (grad,) = grads
        left, right = ctx.saved_tensors
        left_end, right_end = ctx.ends
        grad_left = weighted_sums(grad, right, right_end, left_end) if ctx.needs_input_grad[0] else None
        grad_right = weighted_sums(grad, left, left_end, right_end) if ctx.needs_input_grad[1] else None
        return grad_left, grad_right, None, None


class _WeightedSums(_Product):
    @staticmethod
    def forward(weight: Tensor, matrix: Tensor, source: End, target: End) -> Tensor:
        order, offsets, per_row = target.bags
        rows = source.index.index_select(0, order)
        weight = weight.index_select(0, order)
        sums = F.embedding_bag(rows, matrix.contiguous(), offsets, mode="sum", per_sample_weights=weight)
        return sums if per_row == 1 else sums.view(target.rows, per_row, -1).sum(1)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        (grad,) = grads
        weight, matrix = ctx.saved_tensors
        source, target = ctx.ends
        grad_weight = dots(grad, matrix, target, source) if ctx.needs_input_grad[0] else None
        grad_matrix = weighted_sums(weight, grad, target, source) if ctx.needs_input_grad[1] else None
        return grad_weight, grad_matrix, None, None
