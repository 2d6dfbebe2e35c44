"""CPU kernels for a search. What each gives for a row depends on that row alone, to the last bit."""

from functools import partial

import numpy as np
from numpy.typing import NDArray as Array

from graphsum.graph.compiling import compiled
from graphsum.ops.cpu.lanes import Shape, exp, load, maximum, spread, store, totals

FEW_ROWS = 4  # up to here, reading a weight takes longer than multiplying by it


@compiled
def attend_to_rows(
    query: Array, rows: Array, pool: Array, heads: int, wide: Shape, factor: float, bias: Array | None, out: Array
) -> None:
    """As in `ops.cached_attention`. `wide` is the shape of some heads, whose number divides `heads`."""
    groups, queries, size = query.shape
    narrow = ((0,), wide[0])
    scale = spread(np.float32(factor), narrow)
    scores = np.empty((rows.shape[1], len(wide[0])), np.float32)
    for group in range(groups):
        own = rows[group]
        count = len(own)
        while count and own[count - 1] < 0:
            count -= 1
        for head in range(0, heads, len(wide[0])):
            lane = head * len(wide[1])
            for number in range(group * queries, (group + 1) * queries):
                q = load(query, number * size + lane, wide)
                highest = spread(np.float32(-np.inf), narrow)
                for place in range(count):
                    score = totals(q * load(pool, 2 * own[place] * size + lane, wide)) * scale
                    if bias is not None:
                        score = score + load(bias, place * heads + head, narrow)
                    store(scores, place * len(wide[0]), score)
                    highest = maximum(score, highest)
                total = spread(np.float32(0), narrow)
                result = spread(np.float32(0), wide)
                for place in range(count):
                    weight = exp(load(scores, place * len(wide[0]), narrow) - highest)
                    total = total + weight
                    result = result + spread(weight, wide) * load(pool, (2 * own[place] + 1) * size + lane, wide)
                store(out, number * size + lane, result / spread(total, wide))


@partial(compiled, fastmath={"reassoc", "contract"})
def multiply_few_rows(x: Array, weight: Array) -> Array:
    """`x @ weight.T` in float32, reading the weight only once. It may hold whole numbers."""
    out = np.empty((len(x), len(weight)), np.float32)
    half = (len(weight) + 1) // 2
    for left in range(half):  # two rows by two columns, so that each number that is loaded serves twice
        right = min(left + half, len(weight) - 1)  # each half is read in order, which is faster than in alternation
        for upper in range(0, len(x), 2):
            lower = min(upper + 1, len(x) - 1)
            upper_left = upper_right = lower_left = lower_right = np.float32(0)
            for inner in range(x.shape[1]):
                upper_left += x[upper, inner] * np.float32(weight[left, inner])
                upper_right += x[upper, inner] * np.float32(weight[right, inner])
                lower_left += x[lower, inner] * np.float32(weight[left, inner])
                lower_right += x[lower, inner] * np.float32(weight[right, inner])
            out[lower, left] = lower_left
            out[lower, right] = lower_right
            out[upper, left] = upper_left
            out[upper, right] = upper_right
    return out


@compiled
def quantize(x: Array, levels: Array, zero_point: int) -> Array:
    """Round each row to whole numbers within ±127, which go into `levels` plus `zero_point`. Gives each row's unit."""
    units = np.empty(len(x), np.float32)
    bits = x.view(np.int32)
    largest = np.empty(1, np.int32)
    for row in range(len(x)):
        # Without their signs, floats are ordered as their bits are, and a maximum of integers is vectorized.
        highest = np.int32(0)
        for column in range(x.shape[1]):
            highest = max(highest, np.int32(bits[row, column] & 0x7FFFFFFF))
        largest[0] = highest
        units[row] = max(largest.view(np.float32)[0], np.float32(1e-30)) / np.float32(127)
        inverse = np.float32(1) / units[row]
        for column in range(x.shape[1]):
            levels[row, column] = np.int32(np.rint(x[row, column] * inverse)) + zero_point
    return units


@compiled
def dequantize(out: Array, row_units: Array, column_units: Array, bias: Array) -> None:
    """In place, turn a product of whole numbers into that of the numbers which they stand for, plus a bias."""
    for row in range(len(out)):
        unit = row_units[row]
        for column in range(out.shape[1]):
            out[row, column] = out[row, column] * unit * column_units[column] + bias[column]


@compiled
def multiply_few_rounded_rows(x: Array, levels: Array, units: Array, bias: Array) -> Array:
    """Quantize, multiply by a weight of these levels and units, and dequantize, in one call."""
    own_levels = np.empty_like(x)
    own_units = quantize(x, own_levels, 0)
    out = multiply_few_rows(own_levels, levels)
    dequantize(out, own_units, units, bias)
    return out
