"""The fused CPU kernels.

Each is serial, works on a range of groups of edges, and writes only to what belongs to those groups. So
threads never meet, and the result does not depend on how the ranges are cut. Callers check all indices.

Shapes: `qkv` is [N, 3 · heads, width], the tables are [R, 1 or heads, width], `weight` is [E, heads].
`weight` holds the softmax, negated where dropout removed it, so no mask is stored.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray as Array

from graphsum.ops.lanes import load, spread, store, total

Width = tuple[int, ...]

_kernel = njit(nogil=True, cache=True, error_model="numpy")


@_kernel
def group_edges(key: Array, groups: int) -> tuple[Array, Array]:
    """A stable counting sort: the edges of group g are `order[start[g] : start[g + 1]]`."""
    start = np.zeros(groups + 2, np.int64)
    for group in key:
        start[group + 2] += 1
    for group in range(groups):
        start[group + 2] += start[group + 1]
    order = np.empty(len(key), np.int64)
    for edge, group in enumerate(key):
        order[start[group + 1]] = edge
        start[group + 1] += 1
    return start[:-1], order


@_kernel
def _uniform(seed: int, counter: int) -> float:
    """SplitMix64: random, yet the same for an edge and head whichever thread asks."""
    bits = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64(bits >> np.uint64(40))) / (1 << 24)


@_kernel
def forward(
    first: int, last: int, start: Array, order: Array, width: Width,
    source: Array, relation: Array, head_range: Array,
    qkv: Array, query: Array, key: Array, value: Array | None, bias: Array | None,
    scale: float, dropout: float, seed: int, out: Array, weight: Array,
) -> None:  # fmt: skip
    """Groups are targets."""
    real = qkv.dtype.type
    heads, per_head = out.shape[1], int(query.shape[1] > 1)
    boost = real(1.0 / (1.0 - dropout))
    highest, mass = np.empty(heads, qkv.dtype), np.empty(heads, qkv.dtype)
    for i in range(first, last):
        for h in range(heads):
            highest[h], mass[h] = -np.inf, 0
            store(out, i, h, spread(real(0), width))
        for position in range(start[i], start[i + 1]):
            e = order[position]
            j, r = source[e], relation[e]
            for h in range(head_range[r, 0], head_range[r, 1]):
                q = load(qkv, i, h, width) + load(query, r, h * per_head, width)
                k = load(qkv, j, heads + h, width) + load(key, r, h * per_head, width)
                score = total(q * k)
                if bias is not None:
                    score += bias[r, h * per_head]
                score *= real(scale)
                weight[e, h] = score
                highest[h] = max(highest[h], score)
        for position in range(start[i], start[i + 1]):
            e = order[position]
            r = relation[e]
            for h in range(head_range[r, 0], head_range[r, 1]):
                weight[e, h] = math.exp(weight[e, h] - highest[h])
                mass[h] += weight[e, h]
        for h in range(heads):
            mass[h] = real(1) / mass[h]
        for position in range(start[i], start[i + 1]):
            e = order[position]
            j, r = source[e], relation[e]
            for h in range(head_range[r, 0], head_range[r, 1]):
                share = weight[e, h] * mass[h]
                if dropout > 0:
                    share = real(math.copysign(share, _uniform(seed, e * heads + h) - dropout))
                weight[e, h] = share
                v = load(qkv, j, 2 * heads + h, width)
                if value is not None:
                    v = v + load(value, r, h * per_head, width)
                store(out, i, h, load(out, i, h, width) + spread(max(share, real(0)) * boost, width) * v)


@_kernel
def backward_targets(
    first: int, last: int, start: Array, order: Array, width: Width,
    source: Array, relation: Array, head_range: Array,
    qkv: Array, key: Array, value: Array | None, weight: Array, grad_out: Array,
    scale: float, dropout: float, grad_score: Array, grad_qkv: Array,
) -> None:  # fmt: skip
    """The gradients of the unscaled scores, which the other two kernels need, and of the queries."""
    real = qkv.dtype.type
    heads, per_head = grad_out.shape[1], int(key.shape[1] > 1)
    boost = real(1.0 / (1.0 - dropout))
    mean = np.empty(heads, qkv.dtype)
    for i in range(first, last):
        for h in range(heads):
            mean[h] = 0
            store(grad_qkv, i, h, spread(real(0), width))
        for position in range(start[i], start[i + 1]):
            e = order[position]
            j, r = source[e], relation[e]
            for h in range(head_range[r, 0], head_range[r, 1]):
                v = load(qkv, j, 2 * heads + h, width)
                if value is not None:
                    v = v + load(value, r, h * per_head, width)
                weighted = total(load(grad_out, i, h, width) * v) * max(weight[e, h], real(0)) * boost
                grad_score[e, h] = weighted
                mean[h] += weighted
        for position in range(start[i], start[i + 1]):
            e = order[position]
            j, r = source[e], relation[e]
            for h in range(head_range[r, 0], head_range[r, 1]):
                slope = (grad_score[e, h] - abs(weight[e, h]) * mean[h]) * real(scale)
                grad_score[e, h] = slope
                k = load(qkv, j, heads + h, width) + load(key, r, h * per_head, width)
                store(grad_qkv, i, h, load(grad_qkv, i, h, width) + spread(slope, width) * k)


@_kernel
def backward_sources(
    first: int, last: int, start: Array, order: Array, width: Width,
    target: Array, relation: Array, head_range: Array,
    qkv: Array, query: Array, weight: Array, grad_out: Array, grad_score: Array,
    dropout: float, grad_qkv: Array,
) -> None:  # fmt: skip
    """The gradients of the keys and values."""
    real = qkv.dtype.type
    heads, per_head = grad_out.shape[1], int(query.shape[1] > 1)
    boost = real(1.0 / (1.0 - dropout))
    for j in range(first, last):
        for h in range(heads, 3 * heads):
            store(grad_qkv, j, h, spread(real(0), width))
        for position in range(start[j], start[j + 1]):
            e = order[position]
            i, r = target[e], relation[e]
            for h in range(head_range[r, 0], head_range[r, 1]):
                q = load(qkv, i, h, width) + load(query, r, h * per_head, width)
                to_key = spread(grad_score[e, h], width) * q
                to_value = spread(max(weight[e, h], real(0)) * boost, width) * load(grad_out, i, h, width)
                store(grad_qkv, j, heads + h, load(grad_qkv, j, heads + h, width) + to_key)
                store(grad_qkv, j, 2 * heads + h, load(grad_qkv, j, 2 * heads + h, width) + to_value)


@_kernel
def backward_relations(
    first: int, last: int, start: Array, order: Array, width: Width,
    source: Array, target: Array, head_range: Array,
    qkv: Array, query: Array, key: Array, weight: Array, grad_out: Array, grad_score: Array,
    dropout: float, grad_query: Array, grad_key: Array, grad_value: Array | None, grad_bias: Array | None,
) -> None:  # fmt: skip
    """The gradients of the tables. A pass of its own needs no copy of them per thread, and they can be large."""
    real = qkv.dtype.type
    heads, per_head = grad_out.shape[1], int(query.shape[1] > 1)
    boost = real(1.0 / (1.0 - dropout))
    zeros = spread(real(0), width)
    for r in range(first, last):
        for t in range(query.shape[1]):
            store(grad_query, r, t, zeros)
            store(grad_key, r, t, zeros)
            if grad_value is not None:
                store(grad_value, r, t, zeros)
            if grad_bias is not None:
                grad_bias[r, t] = 0
        # A block's sums stay in registers, and its nodes stay in the cache from one head to the next.
        for block in range(start[r], start[r + 1], 32):
            for h in range(head_range[r, 0], head_range[r, 1]):
                keys, queries, outputs, slopes = zeros, zeros, zeros, real(0)
                for position in range(block, min(block + 32, start[r + 1])):
                    e = order[position]
                    slope = spread(grad_score[e, h], width)
                    slopes += grad_score[e, h]
                    keys = keys + slope * load(qkv, source[e], heads + h, width)
                    queries = queries + slope * load(qkv, target[e], h, width)
                    if grad_value is not None:
                        kept = spread(max(weight[e, h], real(0)) * boost, width)
                        outputs = outputs + kept * load(grad_out, target[e], h, width)
                t = h * per_head
                keys = keys + spread(slopes, width) * load(key, r, t, width)
                queries = queries + spread(slopes, width) * load(query, r, t, width)
                store(grad_query, r, t, load(grad_query, r, t, width) + keys)
                store(grad_key, r, t, load(grad_key, r, t, width) + queries)
                if grad_value is not None:
                    store(grad_value, r, t, load(grad_value, r, t, width) + outputs)
                if grad_bias is not None:
                    grad_bias[r, t] += slopes
