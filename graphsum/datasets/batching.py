"""Choosing batches, and packing their graphs into tensors."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch_geometric.data import Data

from graphsum.datasets.vocabulary import Piece, Vocabulary
from graphsum.models.sequences import MAX_PIECES
from graphsum.transforms.attributes import edges_of, node_kinds

_BATCHES_PER_POOL = 16
# A training batch stays whole unless its padded pieces are both this many, and this many times its real ones.
_MAX_TRAINING_PIECES = 65_536
_MAX_TRAINING_PADDING = 4


def batches_by_size(sizes: np.ndarray, batch_size: int, random: np.random.Generator | None = None) -> list[np.ndarray]:
    """The indices of `sizes` in batches of similar size, so that the decoder's view needs little padding.

    With `random`, examples are sorted only within random pools, and the batches are shuffled.
    """
    order = np.arange(len(sizes)) if random is None else random.permutation(len(sizes))
    pool_size = max(1, len(sizes)) if random is None else batch_size * _BATCHES_PER_POOL
    batches = []
    for start in range(0, len(order), pool_size):
        pool = order[start : start + pool_size]
        batches += np.split(pool[np.argsort(sizes[pool], kind="stable")], range(batch_size, len(pool), batch_size))
    return batches if random is None else [batches[index] for index in random.permutation(len(batches))]


def parts_by_pieces(batch: Data, max_pieces: int) -> list[np.ndarray]:
    """The graphs of a collated batch, by index, in parts that have at most `max_pieces` once they are padded to
    their longest, as the decoder's view is. A longer graph is a part by itself."""
    counts = _piece_counts(batch)
    if len(counts) * counts.max() <= max_pieces:
        return [np.arange(len(counts))]
    parts: list[list[int]] = [[]]
    for index in np.argsort(counts, kind="stable").tolist():
        if parts[-1] and (len(parts[-1]) + 1) * counts[index] > max_pieces:
            parts.append([])
        parts[-1].append(index)
    return [np.array(part) for part in parts]


def training_parts(rows: np.ndarray, collate_rows: Callable[[np.ndarray], Data]) -> Iterator[Data]:
    """Some examples as one batch, or as several where a few long graphs would make it mostly padding."""
    batch = collate_rows(rows)
    max_pieces = max(_MAX_TRAINING_PIECES, _MAX_TRAINING_PADDING * len(batch.piece_id))
    if len(parts_by_pieces(batch, max_pieces)) == 1:
        yield batch
    else:
        yield from (collate_rows(rows[part]) for part in parts_by_pieces(batch, _MAX_TRAINING_PIECES))


def _piece_counts(batch: Data) -> np.ndarray:
    return torch.bincount(batch.batch[batch.piece_node]).numpy()


def collate(graphs: Sequence[Data], vocabulary: Vocabulary, targets: Sequence[Sequence[int]] = ()) -> Data:
    """Preprocessed graphs as one graph, with the pieces of all nodes, and of all targets, laid end to end.

    Nodes have `batch`, `node_token`, `node_kind` and `node_position`, and edges `edge_role`. Pieces have
    `piece_id`, `piece_style`, `piece_rank` and `piece_node`. Graphs have `is_sentence`. Targets have `target_id`
    and `target_length`.
    """
    sizes = torch.tensor([graph.num_nodes for graph in graphs])
    first_nodes = (sizes.cumsum(0) - sizes).tolist()
    kinds: list[int] = []
    pieces: list[Piece] = []
    for graph in graphs:
        own_kinds, limit = node_kinds(graph), itertools.repeat(None if graph.get("node_kind") is None else MAX_PIECES)
        kinds += own_kinds
        pieces += itertools.chain.from_iterable(map(vocabulary.node_pieces, graph.node_token, own_kinds, limit))
    roles = itertools.chain.from_iterable(map(vocabulary.edge_roles, graphs))
    ids, styles, ranks = torch.from_numpy(
        np.fromiter(itertools.chain.from_iterable(pieces), np.int64).reshape(-1, 3).T.copy()
    )
    batch = Data(
        num_nodes=len(kinds),
        edge_index=torch.cat(
            [edges_of(graph).cpu() + first for graph, first in zip(graphs, first_nodes, strict=True)], 1
        ),
        batch=torch.repeat_interleave(sizes),
        edge_role=torch.from_numpy(np.fromiter(roles, np.int64)),
        node_token=np.array([token for graph in graphs for token in graph.node_token], object),
        node_kind=torch.from_numpy(np.array(kinds)),
        node_position=torch.cat([_positions(graph) for graph in graphs]),
        is_sentence=torch.tensor([bool(graph.get("is_sentence", False)) for graph in graphs]),
        piece_id=ids,
        piece_style=styles,
        piece_rank=ranks,
        piece_node=(ranks == 0).cumsum(0) - 1,
    )
    if targets:
        batch.target_id = torch.tensor(list(itertools.chain.from_iterable(targets)))
        batch.target_length = torch.tensor([len(target) for target in targets])
    return batch


def _positions(graph: Data) -> torch.Tensor:
    return (
        torch.zeros(graph.num_nodes, dtype=torch.long) if (found := graph.get("node_position")) is None else found.cpu()
    )
