"""Finding the nearest of many decoder states, by cosine distance."""

import math
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray as Array
from torch import Tensor

from graphsum.graph.compiling import compiled

_PROBES = 16  # the cells that a query reads
_CELLS_PER_ROOT = 2  # N states are divided into this many times √N cells
_SAMPLES_PER_CELL = 32
_K_MEANS_ROUNDS = 6
_ROWS_AT_ONCE = 4096
_FAST_SUMS = {"reassoc", "contract"}  # lets a sum use vectors, and still allows for infinity


class Neighbours(NamedTuple):
    """The k nearest states of each query, nearest first. Each is [queries, k].

    Attributes:
        distance: 1 − cosine. It is infinite where fewer than k were found.
        piece: The piece that followed the state.
    """

    distance: Tensor
    piece: Tensor


class Index(NamedTuple):
    """N states in 8 bits, each with the piece that followed it. They are sorted into cells around k-means centres.

    A query reads only the nearest cells, so it can miss a neighbour. The index stays on the CPU.
    """

    keys: Tensor  # [N, width]
    scales: Tensor  # what makes each key a unit vector, [N]
    pieces: Tensor  # [N]
    centres: Tensor  # [cells, width]
    offsets: Tensor  # where each cell starts, [cells + 1]

    @classmethod
    def of(cls, keys: Tensor, pieces: Tensor) -> Self:
        """Index some states that `as_keys` has rounded."""
        centres = _k_means(keys, math.ceil(_CELLS_PER_ROOT * math.sqrt(len(keys))))
        used, cells, sizes = _nearest_centres(keys, centres).unique(return_inverse=True, return_counts=True)
        order = cells.argsort(stable=True)
        lengths = torch.cat([part.float().norm(dim=1) for part in keys.split(_ROWS_AT_ONCE)]).clamp_min(1)
        return cls(keys[order], 1 / lengths[order], pieces[order].int(), centres[used], F.pad(sizes.cumsum(0), (1, 0)))

    def nearest(self, states: Tensor, count: int) -> Neighbours:
        """The neighbours of some states [queries, width], on their device. Each query's depend on it alone."""
        queries = F.normalize(states.float().cpu()).contiguous().numpy()
        arrays = (tensor.numpy() for tensor in (self.keys, self.scales, self.centres, self.offsets))
        cosines, rows = _nearest(queries, *arrays, min(_PROBES, len(self.centres)), count)
        distance = (1 - torch.from_numpy(cosines)).clamp_min(0)
        return Neighbours(distance.to(states.device), self.pieces[rows].long().to(states.device))


def as_keys(states: Tensor) -> Tensor:
    """The directions of some states [N, width], in 8 bits."""
    states = states.float().cpu()
    return (127 * states / states.abs().amax(1, keepdim=True).clamp_min(1e-30)).round().to(torch.int8)


def _k_means(keys: Tensor, count: int) -> Tensor:
    drawn = np.random.default_rng(0).permutation(len(keys))[: count * _SAMPLES_PER_CELL]
    sample = F.normalize(keys[drawn].float())
    centres = sample[:count]
    for _ in range(_K_MEANS_ROUNDS):
        centres = F.normalize(centres.index_add(0, _nearest_centres(sample, centres), sample))
    return centres


def _nearest_centres(keys: Tensor, centres: Tensor) -> Tensor:
    return torch.cat([(part.float() @ centres.T).max(1).indices for part in keys.split(_ROWS_AT_ONCE)])


@compiled
def _keep_if_high(values: Array, rows: Array, value: float, row: int) -> None:
    """Insert into a list of the highest values so far, which is in descending order."""
    place = len(values) - 1
    if not value > values[place]:
        return
    while place and value > values[place - 1]:
        values[place] = values[place - 1]
        rows[place] = rows[place - 1]
        place -= 1
    values[place] = value
    rows[place] = row


def _dot(query: Array, matrix: Array, row: int) -> np.float32:
    total = np.float32(0)
    for column in range(len(query)):
        total += query[column] * np.float32(matrix[row, column])
    return total


_fast_dot = compiled(_dot, fastmath=_FAST_SUMS)


@compiled
def _nearest(
    queries: Array, keys: Array, scales: Array, centres: Array, offsets: Array, probes: int, count: int
) -> tuple[Array, Array]:
    """The cosines and rows of each query's nearest keys, [queries, count]."""
    cosines = np.full((len(queries), count), -np.inf, np.float32)
    rows = np.zeros((len(queries), count), np.int64)
    for number in range(len(queries)):
        query = queries[number]
        cell_cosines = np.full(probes, -np.inf, np.float32)
        cells = np.zeros(probes, np.int64)
        for cell in range(len(centres)):
            _keep_if_high(cell_cosines, cells, _fast_dot(query, centres, cell), cell)
        best, best_rows = cosines[number], rows[number]
        for probed in cells:
            for row in range(offsets[probed], offsets[probed + 1]):
                cosine = _fast_dot(query, keys, row) * scales[row]
                if cosine > best[-1]:
                    _keep_if_high(best, best_rows, cosine, row)
    return cosines, rows
