"""A search's attention to keys and values that stay where they were first written."""

from functools import cache, partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from graphsum.ops.cpu import decoding
from graphsum.ops.cpu.lanes import Shape, shape_of
from graphsum.ops.cpu.threads import run_all

_MAX_LANES = 256  # of the heads that a kernel takes together
_PAIRS_PER_PART = 2048  # at least; for fewer, starting a task costs more than it saves


def cached_attention(
    query: Tensor, pool: Tensor, rows: Tensor, heads: int, scale: float | None = None, bias: Tensor | None = None
) -> Tensor:
    """Scaled dot-product attention of each group of queries to its own rows of a pool.

    Args:
        query: G groups of Q queries. [G, Q, width]
        pool: A key and then a value in each row. [P, 2 · width]
        rows: Each group's rows of the pool, and then −1 as padding. They are not checked. [G, L]
        heads: How many heads divide the width.
        scale: Of the scores. By default it is one over the root of a head's width.
        bias: What is added to the score of each place in `rows`. [L, heads]

    Returns:
        Each query's result. [G, Q, width]
    """
    scale = scale or (query.size(-1) // heads) ** -0.5
    if is_plain_cpu(query) and is_plain_cpu(pool) and query.size(-1) <= heads * _MAX_LANES:
        return _by_kernel(query, pool, rows, heads, scale, bias)
    key, value = pool[rows.clamp_min(0)].unflatten(-1, (2, heads, -1)).permute(2, 0, 3, 1, 4)  # [G, heads, L, d]
    query = query.unflatten(-1, (heads, -1)).transpose(1, 2)
    mask = rows[:, None, None] >= 0
    if bias is not None:
        mask = torch.where(mask, bias.T.unsqueeze(1), -torch.inf).to(query.dtype)
    attended = F.scaled_dot_product_attention(query, key, value, attn_mask=mask, scale=scale)
    return attended.transpose(1, 2).flatten(2)


def is_plain_cpu(tensor: Tensor) -> bool:
    """Whether a Numba kernel can stand in for torch: in float32 on the CPU, with no gradients, autocast or tracing."""
    is_watched = torch.is_grad_enabled() or torch.is_autocast_enabled("cpu") or torch.compiler.is_compiling()
    return tensor.is_cpu and tensor.dtype == torch.float32 and not is_watched


def _by_kernel(query: Tensor, pool: Tensor, rows: Tensor, heads: int, scale: float, bias: Tensor | None) -> Tensor:
    queries = np.ascontiguousarray(query.numpy())
    own_rows = np.ascontiguousarray(rows.numpy())
    out = np.empty_like(queries)
    groups, size, width = queries.shape
    biases = None if bias is None else np.ascontiguousarray(bias.numpy())
    shared = np.ascontiguousarray(pool.numpy()), heads, _heads_at_once(heads, width // heads), scale, biases
    step = max(1, _PAIRS_PER_PART // (size * own_rows.shape[1]))
    if step >= groups:
        decoding.attend_to_rows(queries, own_rows, *shared, out)
        return torch.from_numpy(out)
    parts = [slice(first, first + step) for first in range(0, groups, step)]
    run_all([partial(decoding.attend_to_rows, queries[part], own_rows[part], *shared, out[part]) for part in parts])
    return torch.from_numpy(out)


@cache
def _heads_at_once(heads: int, width: int) -> Shape:
    fitting = [count for count in range(1, heads + 1) if heads % count == 0 and count * width <= _MAX_LANES]
    return shape_of(fitting[-1], width)
