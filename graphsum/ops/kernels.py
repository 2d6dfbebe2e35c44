"""The fused CPU kernels.

Heads that attend along the same relations form a band. Edges are grouped by an owner (their target, source or
relation) and by band, so that a head's sums over a group stay in registers.

Each kernel is serial, takes a range of groups, and writes only what belongs to them. So threads never meet, and
the result does not depend on how the ranges are cut. Callers check all indices.

Shapes: `qkv` is [N, 3 · heads, width], the tables are [R, heads, width], and `weight` is [E, heads].
`weight` holds the softmax, negated where dropout removed it, so no mask is stored.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray as Array

from graphsum.ops.lanes import load, spread, store, total

Width = tuple[int, ...]

EDGE, SOURCE, TARGET, RELATION = range(4)  # the columns of `rows`
_BLOCK = 32

_kernel = njit(nogil=True, cache=True, error_model="numpy")


@_kernel
def group_edges(
    owner: Array, owners: int, source: Array, target: Array, relation: Array, band_range: Array, bands: int
) -> tuple[Array, Array]:
    """A stable counting sort. The edges of owner o in band b are `rows[start[g] : start[g + 1]]`, g = o · bands + b.

    All is unsigned, since Numba checks each signed index for a minus sign.
    """
    start = np.zeros(owners * bands + 2, np.uint32)
    for edge in range(len(owner)):
        for band in range(band_range[relation[edge], 0], band_range[relation[edge], 1]):
            start[owner[edge] * bands + band + 2] += 1
    for group in range(2, len(start)):
        start[group] += start[group - 1]
    rows = np.empty((start[-1], 4), np.uint32)
    for edge in range(len(owner)):
        for band in range(band_range[relation[edge], 0], band_range[relation[edge], 1]):
            group = owner[edge] * bands + band + 1
            p = start[group]
            rows[p, EDGE], rows[p, SOURCE], rows[p, TARGET] = edge, source[edge], target[edge]
            rows[p, RELATION] = relation[edge]
            start[group] += 1
    return start[:-1], rows


@_kernel
def _uniform(seed: int, counter: int) -> float:
    """SplitMix64: random, yet the same for an edge and head whichever thread asks."""
    bits = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64(bits >> np.uint64(40))) / (1 << 24)


@_kernel
def forward(
    first: int, last: int, start: Array, rows: Array, band_start: Array, width: Width,
    qkv: Array, query: Array, key: Array, value: Array | None, bias: Array | None,
    scale: float, dropout: float, seed: int, out: Array, weight: Array,
) -> None:  # fmt: skip
    """Owners are targets."""
    real = weight.dtype.type
    heads, boost = weight.shape[1], real(1.0 / (1.0 - dropout))
    for group in range(first, last):
        i, band = divmod(group, len(band_start) - 1)
        low, high = start[group], start[group + 1]
        for h in range(band_start[band], band_start[band + 1]):
            q = load(qkv, i, h, width)
            highest, mass, result = real(-np.inf), real(0), spread(real(0), width)
            for p in range(low, high):
                r = rows[p, RELATION]
                k = load(qkv, rows[p, SOURCE], heads + h, width) + load(key, r, h, width)
                score = total((q + load(query, r, h, width)) * k)
                if bias is not None:
                    score += bias[r, h]
                score *= real(scale)
                weight[rows[p, EDGE], h] = score
                highest = max(highest, score)
            for p in range(low, high):
                share = math.exp(weight[rows[p, EDGE], h] - highest)
                weight[rows[p, EDGE], h] = share
                mass += share
            inverse = real(1) / mass
            for p in range(low, high):
                share = weight[rows[p, EDGE], h] * inverse
                if dropout > 0:
                    share = real(math.copysign(share, _uniform(seed, rows[p, EDGE] * heads + h) - dropout))
                weight[rows[p, EDGE], h] = share
                v = load(qkv, rows[p, SOURCE], 2 * heads + h, width)
                if value is not None:
                    v = v + load(value, rows[p, RELATION], h, width)
                result = result + spread(max(share, real(0)), width) * v
            store(out, i, h, result * spread(boost, width))


@_kernel
def backward_targets(
    first: int, last: int, start: Array, rows: Array, band_start: Array, width: Width,
    qkv: Array, key: Array, value: Array | None, weight: Array, grad_out: Array,
    scale: float, dropout: float, grad_score: Array, grad_qkv: Array,
) -> None:  # fmt: skip
    """The gradients of the queries, and of the unscaled scores, which the other two kernels need."""
    real = weight.dtype.type
    heads, boost = weight.shape[1], real(1.0 / (1.0 - dropout))
    for group in range(first, last):
        i, band = divmod(group, len(band_start) - 1)
        low, high = start[group], start[group + 1]
        for h in range(band_start[band], band_start[band + 1]):
            upstream = load(grad_out, i, h, width) * spread(boost, width)
            mean, result = real(0), spread(real(0), width)
            for p in range(low, high):
                v = load(qkv, rows[p, SOURCE], 2 * heads + h, width)
                if value is not None:
                    v = v + load(value, rows[p, RELATION], h, width)
                weighted = total(upstream * v) * max(weight[rows[p, EDGE], h], real(0))
                grad_score[rows[p, EDGE], h] = weighted
                mean += weighted
            for p in range(low, high):
                e = rows[p, EDGE]
                slope = (grad_score[e, h] - abs(weight[e, h]) * mean) * real(scale)
                k = load(qkv, rows[p, SOURCE], heads + h, width) + load(key, rows[p, RELATION], h, width)
                result = result + spread(slope, width) * k
                grad_score[e, h] = slope
            store(grad_qkv, i, h, result)


@_kernel
def backward_sources(
    first: int, last: int, start: Array, rows: Array, band_start: Array, width: Width,
    qkv: Array, query: Array, weight: Array, grad_out: Array, grad_score: Array, dropout: float, grad_qkv: Array,
) -> None:  # fmt: skip
    """The gradients of the keys and values."""
    real = weight.dtype.type
    heads, boost = weight.shape[1], real(1.0 / (1.0 - dropout))
    for group in range(first, last):
        j, band = divmod(group, len(band_start) - 1)
        for h in range(band_start[band], band_start[band + 1]):
            to_key = to_value = spread(real(0), width)
            for p in range(start[group], start[group + 1]):
                e, i = rows[p, EDGE], rows[p, TARGET]
                q = load(qkv, i, h, width) + load(query, rows[p, RELATION], h, width)
                to_key = to_key + spread(grad_score[e, h], width) * q
                to_value = to_value + spread(max(weight[e, h], real(0)), width) * load(grad_out, i, h, width)
            store(grad_qkv, j, heads + h, to_key)
            store(grad_qkv, j, 2 * heads + h, to_value * spread(boost, width))


@_kernel
def backward_relations(
    first: int, last: int, start: Array, rows: Array, band_start: Array, width: Width,
    qkv: Array, query: Array, key: Array, weight: Array, grad_out: Array, grad_score: Array, dropout: float,
    grad_query: Array, grad_key: Array, grad_value: Array | None, grad_bias: Array | None,
) -> None:  # fmt: skip
    """Adds to the tables' gradients. With a pass of its own, no thread needs a copy of them."""
    real = weight.dtype.type
    heads, boost = weight.shape[1], real(1.0 / (1.0 - dropout))
    for group in range(first, last):
        r, band = divmod(group, len(band_start) - 1)
        # A block's nodes stay in the cache from one head to the next, and short sums round less.
        for block in range(start[group], start[group + 1], _BLOCK):
            for h in range(band_start[band], band_start[band + 1]):
                keys = queries = upstream = spread(real(0), width)
                slopes = real(0)
                for p in range(np.uint32(block), np.uint32(min(block + _BLOCK, start[group + 1]))):
                    e, i = rows[p, EDGE], rows[p, TARGET]
                    slope = spread(grad_score[e, h], width)
                    slopes += grad_score[e, h]
                    keys = keys + slope * load(qkv, rows[p, SOURCE], heads + h, width)
                    queries = queries + slope * load(qkv, i, h, width)
                    if grad_value is not None:
                        upstream = upstream + spread(max(weight[e, h], real(0)), width) * load(grad_out, i, h, width)
                keys = keys + spread(slopes, width) * load(key, r, h, width)
                queries = queries + spread(slopes, width) * load(query, r, h, width)
                store(grad_query, r, h, load(grad_query, r, h, width) + keys)
                store(grad_key, r, h, load(grad_key, r, h, width) + queries)
                if grad_value is not None:
                    store(grad_value, r, h, load(grad_value, r, h, width) + upstream * spread(boost, width))
                if grad_bias is not None:
                    grad_bias[r, h] += slopes
