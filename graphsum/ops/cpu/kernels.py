"""The fused CPU kernels.

A call serves a range of nodes, and up to eight heads from `head` on that attend along the same edges. `wide` is the
shape of those heads' rows, and `narrow` that of one number for each.
A call writes only what belongs to its nodes and heads, so threads never meet. Callers check all indices.

Arrays are C-contiguous and are read by flat offsets: `qkv` is [N, 3, heads, width], the tables are
[R, heads, width], and `weight` is [E, heads].
"""

import numpy as np
from numpy.typing import NDArray as Array

from graphsum.graph.compiling import compiled
from graphsum.ops.cpu.lanes import Shape, exp, load, maximum, negate_some, prefetch, spread, store, totals

MAX_HEADS = 8  # two random numbers have 16 bits for each
_AHEAD = 8  # nodes. Their rows lie too far apart for the processor to fetch them early by itself.
# Unsigned, since Numba checks each signed index for a minus sign.
_ROW = np.dtype([("edge", np.uint32), ("other", np.uint32), ("relation", np.uint32)])


@compiled
def group_edges(owner: Array, other: Array, relation: Array, is_attended: Array, nodes: int) -> tuple[Array, Array]:
    """A stable counting sort of the edges that are attended along. Node n owns `rows[start[n] : start[n + 1]]`."""
    start = np.zeros(nodes + 2, np.uint32)
    kept = np.empty(len(owner) + 1, np.uint32)
    count = np.uint64(0)
    for edge in range(len(owner)):  # without a branch, which would often be mispredicted
        kept[count] = edge
        count += np.uint64(is_attended[np.uint64(relation[edge])])
    for edge in kept[:count]:
        start[np.uint64(owner[edge] + 2)] += 1
    for node in range(2, len(start)):
        start[node] += start[node - 1]
    rows = np.empty(count, _ROW)
    for edge in kept[:count]:
        group = np.uint64(owner[edge] + 1)
        row = rows[start[group]]
        row.edge = edge
        row.other = other[edge]
        row.relation = relation[edge]
        start[group] += 1
    return start[:-1], rows


@compiled
def _random_bits(seed: int, counter: int) -> np.uint64:
    """SplitMix64: random, yet the same for an edge and head whichever thread asks."""
    bits = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def forward(
    first: int, last: int, start: Array, rows: Array, head: int, wide: Shape,
    qkv: Array, query: Array, key: Array, value: Array | None, bias: Array | None,
    scale: float, dropout: float, seed: int, out: Array, weight: Array,
) -> None:  # fmt: skip
    """The result and the attention weights. Edges are grouped by target."""
    real = weight.dtype.type
    heads = weight.shape[1]
    narrow = ((0,), wide[0])
    size = heads * len(wide[1])
    lane = head * len(wide[1])
    zero = spread(real(0), narrow)
    threshold = np.uint16(dropout * 65536)
    scales = spread(real(scale), narrow)
    rescale = spread(real(1 / (1 - dropout)), wide)
    for i in range(np.uint32(first), np.uint32(last)):
        edges = range(start[i], start[i + np.uint32(1)])
        for part in range(3):
            prefetch(qkv, (3 * (i + _AHEAD) + part) * size + lane, wide)
        prefetch(out, (i + _AHEAD) * size + lane, wide)
        q = load(qkv, 3 * i * size + lane, wide)
        highest = spread(real(-np.inf), narrow)
        total = zero
        result = spread(real(0), wide)
        for p in edges:
            row = rows[p]
            table = row.relation * size + lane
            k = load(qkv, (3 * row.other + 1) * size + lane, wide) + load(key, table, wide)
            score = totals((q + load(query, table, wide)) * k)
            if bias is not None:
                score = score + load(bias, row.relation * heads + head, narrow)
            store(weight, row.edge * heads + head, score * scales)
            highest = maximum(highest, score * scales)
        for p in edges:
            slot = rows[p].edge * heads + head
            attention = exp(load(weight, slot, narrow) - highest)
            store(weight, slot, attention)
            total = total + attention
        inverse = spread(real(1), narrow) / total
        for p in edges:
            row = rows[p]
            slot = row.edge * heads + head
            attention = load(weight, slot, narrow) * inverse
            if threshold:
                attention = negate_some(
                    attention, _random_bits(seed, 2 * slot), _random_bits(seed, 2 * slot + 1), threshold
                )
            store(weight, slot, attention)
            v = load(qkv, (3 * row.other + 2) * size + lane, wide)
            if value is not None:
                v = v + load(value, row.relation * size + lane, wide)
            result = result + spread(maximum(attention, zero), wide) * v
        store(out, i * size + lane, result * rescale)


@compiled
def backward_targets(
    first: int, last: int, start: Array, rows: Array, head: int, wide: Shape,
    qkv: Array, query: Array, key: Array, value: Array | None, weight: Array, grad_out: Array,
    scale: float, dropout: float, grad_score: Array, grad_qkv: Array,
    grad_query: Array, grad_key: Array, grad_value: Array | None, grad_bias: Array | None,
) -> None:  # fmt: skip
    """The gradients of the queries and of the unscaled scores. It adds to those of the tables, so each range of
    nodes needs its own copy of them."""
    real = weight.dtype.type
    heads = weight.shape[1]
    narrow = ((0,), wide[0])
    size = heads * len(wide[1])
    lane = head * len(wide[1])
    zero = spread(real(0), narrow)
    scales = spread(real(scale), narrow)
    rescale = spread(real(1 / (1 - dropout)), wide)
    for i in range(np.uint32(first), np.uint32(last)):
        edges = range(start[i], start[i + np.uint32(1)])
        for part in range(3):
            prefetch(qkv, (3 * (i + _AHEAD) + part) * size + lane, wide)
        prefetch(grad_out, (i + _AHEAD) * size + lane, wide)
        prefetch(grad_qkv, 3 * (i + _AHEAD) * size + lane, wide)
        grad_result = load(grad_out, i * size + lane, wide) * rescale
        mean = zero
        for p in edges:
            row = rows[p]
            slot = row.edge * heads + head
            table = row.relation * size + lane
            attention = maximum(load(weight, slot, narrow), zero)
            v = load(qkv, (3 * row.other + 2) * size + lane, wide)
            if value is not None:
                v = v + load(value, table, wide)
            if grad_value is not None:
                store(grad_value, table, load(grad_value, table, wide) + spread(attention, wide) * grad_result)
            weighted = totals(grad_result * v) * attention
            store(grad_score, slot, weighted)
            mean = mean + weighted
        q = load(qkv, 3 * i * size + lane, wide)
        result = spread(real(0), wide)
        for p in edges:
            row = rows[p]
            slot = row.edge * heads + head
            table = row.relation * size + lane
            signed = load(weight, slot, narrow)
            grad = (load(grad_score, slot, narrow) - maximum(signed, zero - signed) * mean) * scales
            store(grad_score, slot, grad)
            grads = spread(grad, wide)
            grad_q = grads * (load(qkv, (3 * row.other + 1) * size + lane, wide) + load(key, table, wide))
            result = result + grad_q
            store(grad_query, table, load(grad_query, table, wide) + grad_q)
            store(grad_key, table, load(grad_key, table, wide) + grads * (q + load(query, table, wide)))
            if grad_bias is not None:
                place = row.relation * heads + head
                store(grad_bias, place, load(grad_bias, place, narrow) + grad)
        store(grad_qkv, 3 * i * size + lane, result)


@compiled
def backward_sources(
    first: int, last: int, start: Array, rows: Array, head: int, wide: Shape,
    qkv: Array, query: Array, weight: Array, grad_out: Array, grad_score: Array, dropout: float, grad_qkv: Array,
) -> None:  # fmt: skip
    """The gradients of the keys and values. Edges are grouped by source."""
    real = weight.dtype.type
    heads = weight.shape[1]
    narrow = ((0,), wide[0])
    size = heads * len(wide[1])
    lane = head * len(wide[1])
    zero = spread(real(0), narrow)
    rescale = spread(real(1 / (1 - dropout)), wide)
    for j in range(np.uint32(first), np.uint32(last)):
        prefetch(qkv, 3 * (j + _AHEAD) * size + lane, wide)
        prefetch(grad_out, (j + _AHEAD) * size + lane, wide)
        for part in range(1, 3):
            prefetch(grad_qkv, (3 * (j + _AHEAD) + part) * size + lane, wide)
        grad_k = grad_v = spread(real(0), wide)
        for p in range(start[j], start[j + np.uint32(1)]):
            row = rows[p]
            slot = row.edge * heads + head
            node = row.other * size
            q = load(qkv, 3 * node + lane, wide) + load(query, row.relation * size + lane, wide)
            grad_k = grad_k + spread(load(grad_score, slot, narrow), wide) * q
            attention = maximum(load(weight, slot, narrow), zero)
            grad_v = grad_v + spread(attention, wide) * load(grad_out, node + lane, wide)
        store(grad_qkv, (3 * j + 1) * size + lane, grad_k)
        store(grad_qkv, (3 * j + 2) * size + lane, grad_v * rescale)
