"""The fused CUDA kernels. Sums are float32 whatever the input is.

A program owns one target, one source or a part of one relation, and writes only what belongs to it. Its tiles are
[edges, heads, width]. Each of `rows` holds an edge's number, source, target, relation and range of heads.
"""

import triton
import triton.language as tl
from triton.language import constexpr
from triton.language import tensor as Tile


@triton.jit
def _layout(
    HEADS: constexpr, WIDTH: constexpr, HEAD_BLOCK: constexpr, WIDTH_BLOCK: constexpr
) -> tuple[Tile, Tile, Tile]:
    """Each head's number, each number's offset in a row of all heads, and whether that offset is a real one."""
    head = tl.arange(0, HEAD_BLOCK)[None, :, None]
    lane = tl.arange(0, WIDTH_BLOCK)[None, None, :]
    return head, head * WIDTH + lane, (head < HEADS) & (lane < WIDTH)


@triton.jit
def _edges(
    rows: Tile, first: Tile, end: Tile, head: Tile, HEADS: constexpr, EDGE_BLOCK: constexpr
) -> tuple[Tile, Tile, Tile, Tile, Tile]:
    """A block of edges: their slots in `weight`, sources, targets, relations, and which heads attend along them."""
    place = first + tl.arange(0, EDGE_BLOCK)[:, None, None]
    row = rows + place * 6
    exists = place < end
    attends = (tl.load(row + 4, exists, 0) <= head) & (head < tl.load(row + 5, exists, 0))
    slot = tl.load(row, exists, 0) * HEADS + head
    return slot, tl.load(row + 1, exists, 0), tl.load(row + 2, exists, 0), tl.load(row + 3, exists, 0), attends


@triton.jit
def _load(pointer: Tile, mask: Tile) -> Tile:
    return tl.load(pointer, mask, 0.0).to(tl.float32)


@triton.jit
def _over_edges(tile: Tile) -> Tile:
    return tl.sum(tile, 0, keep_dims=True)


@triton.jit(do_not_specialize=["seed"])
def forward(
    start: Tile, rows: Tile, qkv: Tile, query: Tile, key: Tile, value: Tile, bias: Tile, weight: Tile, out: Tile,
    scale: float, dropout: float, seed: int,
    HEADS: constexpr, WIDTH: constexpr, EDGE_BLOCK: constexpr, HEAD_BLOCK: constexpr, WIDTH_BLOCK: constexpr,
) -> None:  # fmt: skip
    i = tl.program_id(0).to(tl.int64)
    size = HEADS * WIDTH
    head, offset, is_real = _layout(HEADS, WIDTH, HEAD_BLOCK, WIDTH_BLOCK)
    q = _load(qkv + 3 * i * size + offset, is_real)
    highest = tl.full((1, HEAD_BLOCK, 1), -3e38, tl.float32)
    total = tl.zeros((1, HEAD_BLOCK, 1), tl.float32)
    first = tl.load(start + i)
    end = tl.load(start + i + 1)
    while first < end:
        slot, j, _, r, attends = _edges(rows, first, end, head, HEADS, EDGE_BLOCK)
        mask = attends & is_real
        k = _load(qkv + (3 * j + 1) * size + offset, mask) + _load(key + r * size + offset, mask)
        score = tl.sum((q + _load(query + r * size + offset, mask)) * k, 2, keep_dims=True)
        if bias is not None:
            score += _load(bias + r * HEADS + head, attends)
        score = tl.where(attends, score * scale, -float("inf"))
        tl.store(weight + slot, score, attends)
        raised = tl.maximum(highest, tl.max(score, 0, keep_dims=True))
        total = total * tl.exp(highest - raised) + _over_edges(tl.exp(score - raised))
        highest = raised
        first += EDGE_BLOCK

    tl.debug_barrier()  # other threads of this program wrote the scores
    result = tl.zeros((1, HEAD_BLOCK, WIDTH_BLOCK), tl.float32)
    first = tl.load(start + i)
    while first < end:
        slot, j, _, r, attends = _edges(rows, first, end, head, HEADS, EDGE_BLOCK)
        mask = attends & is_real
        attention = tl.exp(tl.load(weight + slot, attends, -float("inf")) - highest) / tl.maximum(total, 1.0)
        if dropout > 0:
            attention = tl.where(tl.rand(seed, slot) < dropout, -attention, attention)
        tl.debug_barrier()  # several threads read each score, and one replaces it
        tl.store(weight + slot, attention, attends)
        v = _load(qkv + (3 * j + 2) * size + offset, mask)
        if value is not None:
            v += _load(value + r * size + offset, mask)
        result += _over_edges(tl.maximum(attention, 0.0) * v)
        first += EDGE_BLOCK
    tl.store(out + i * size + offset, result / (1 - dropout), is_real)


@triton.jit
def backward_targets(
    start: Tile, rows: Tile, qkv: Tile, key: Tile, value: Tile,
    weight: Tile, grad_out: Tile, grad_score: Tile, rescale: float, scale: float, grad_qkv: Tile,
    HEADS: constexpr, WIDTH: constexpr, EDGE_BLOCK: constexpr, HEAD_BLOCK: constexpr, WIDTH_BLOCK: constexpr,
) -> None:  # fmt: skip
    """The gradients of the queries, and of the unscaled scores, which the other two kernels need."""
    i = tl.program_id(0).to(tl.int64)
    size = HEADS * WIDTH
    head, offset, is_real = _layout(HEADS, WIDTH, HEAD_BLOCK, WIDTH_BLOCK)
    grad_result = _load(grad_out + i * size + offset, is_real) * rescale
    mean = tl.zeros((1, HEAD_BLOCK, 1), tl.float32)
    first = tl.load(start + i)
    end = tl.load(start + i + 1)
    while first < end:
        slot, j, _, r, attends = _edges(rows, first, end, head, HEADS, EDGE_BLOCK)
        v = _load(qkv + (3 * j + 2) * size + offset, attends & is_real)
        if value is not None:
            v += _load(value + r * size + offset, attends & is_real)
        weighted = tl.sum(grad_result * v, 2, keep_dims=True) * tl.maximum(_load(weight + slot, attends), 0.0)
        tl.store(grad_score + slot, weighted, attends)
        mean += _over_edges(weighted)
        first += EDGE_BLOCK

    tl.debug_barrier()
    result = tl.zeros((1, HEAD_BLOCK, WIDTH_BLOCK), tl.float32)
    first = tl.load(start + i)
    while first < end:
        slot, j, _, r, attends = _edges(rows, first, end, head, HEADS, EDGE_BLOCK)
        mask = attends & is_real
        grad = (_load(grad_score + slot, attends) - tl.abs(_load(weight + slot, attends)) * mean) * scale
        tl.debug_barrier()
        tl.store(grad_score + slot, grad, attends)
        k = _load(qkv + (3 * j + 1) * size + offset, mask) + _load(key + r * size + offset, mask)
        result += _over_edges(grad * k)
        first += EDGE_BLOCK
    tl.store(grad_qkv + 3 * i * size + offset, result, is_real)


@triton.jit
def backward_sources(
    start: Tile, rows: Tile, qkv: Tile, query: Tile,
    weight: Tile, grad_out: Tile, grad_score: Tile, rescale: float, grad_qkv: Tile,
    HEADS: constexpr, WIDTH: constexpr, EDGE_BLOCK: constexpr, HEAD_BLOCK: constexpr, WIDTH_BLOCK: constexpr,
) -> None:  # fmt: skip
    """The gradients of the keys and values."""
    j = tl.program_id(0).to(tl.int64)
    size = HEADS * WIDTH
    head, offset, is_real = _layout(HEADS, WIDTH, HEAD_BLOCK, WIDTH_BLOCK)
    grad_k = tl.zeros((1, HEAD_BLOCK, WIDTH_BLOCK), tl.float32)
    grad_v = tl.zeros((1, HEAD_BLOCK, WIDTH_BLOCK), tl.float32)
    first = tl.load(start + j)
    end = tl.load(start + j + 1)
    while first < end:
        slot, _, i, r, attends = _edges(rows, first, end, head, HEADS, EDGE_BLOCK)
        mask = attends & is_real
        q = _load(qkv + 3 * i * size + offset, mask) + _load(query + r * size + offset, mask)
        grad_k += _over_edges(_load(grad_score + slot, attends) * q)
        attention = tl.maximum(_load(weight + slot, attends), 0.0)
        grad_v += _over_edges(attention * _load(grad_out + i * size + offset, mask))
        first += EDGE_BLOCK
    tl.store(grad_qkv + (3 * j + 1) * size + offset, grad_k, is_real)
    tl.store(grad_qkv + (3 * j + 2) * size + offset, grad_v * rescale, is_real)


@triton.jit
def backward_relations(
    start: Tile, rows: Tile, qkv: Tile, query: Tile, key: Tile,
    weight: Tile, grad_out: Tile, grad_score: Tile, rescale: float,
    grad_query: Tile, grad_key: Tile, grad_value: Tile, grad_bias: Tile,
    HEADS: constexpr, WIDTH: constexpr, EDGE_BLOCK: constexpr, HEAD_BLOCK: constexpr, WIDTH_BLOCK: constexpr,
) -> None:  # fmt: skip
    """One part of the tables' gradients, each of which is [parts, R, ...]."""
    r = tl.program_id(0).to(tl.int64)
    part = tl.program_id(1).to(tl.int64)
    size = HEADS * WIDTH
    head, offset, is_real = _layout(HEADS, WIDTH, HEAD_BLOCK, WIDTH_BLOCK)
    keys = tl.zeros((1, HEAD_BLOCK, WIDTH_BLOCK), tl.float32)
    queries = tl.zeros((1, HEAD_BLOCK, WIDTH_BLOCK), tl.float32)
    grad_result = tl.zeros((1, HEAD_BLOCK, WIDTH_BLOCK), tl.float32)
    grads = tl.zeros((1, HEAD_BLOCK, 1), tl.float32)
    first = tl.load(start + r) + part * EDGE_BLOCK
    end = tl.load(start + r + 1)
    while first < end:
        slot, j, i, _, attends = _edges(rows, first, end, head, HEADS, EDGE_BLOCK)
        mask = attends & is_real
        grad = _load(grad_score + slot, attends)
        grads += _over_edges(grad)
        keys += _over_edges(grad * _load(qkv + (3 * j + 1) * size + offset, mask))
        queries += _over_edges(grad * _load(qkv + 3 * i * size + offset, mask))
        if grad_value is not None:
            attention = tl.maximum(_load(weight + slot, attends), 0.0)
            grad_result += _over_edges(attention * _load(grad_out + i * size + offset, mask))
        first += tl.num_programs(1) * EDGE_BLOCK
    row = part * tl.num_programs(0) + r
    tl.store(grad_query + row * size + offset, keys + grads * _load(key + r * size + offset, is_real), is_real)
    tl.store(grad_key + row * size + offset, queries + grads * _load(query + r * size + offset, is_real), is_real)
    if grad_value is not None:
        tl.store(grad_value + row * size + offset, grad_result * rescale, is_real)
    if grad_bias is not None:
        tl.store(grad_bias + row * HEADS + head, grads, head < HEADS)
