from typing import NamedTuple

import torch
from torch import Tensor, nn

from graphsum.errors import InputError
from graphsum.graph.path_labels import num_labels
from graphsum.nn.arguments import check_path_labels
from graphsum.ops.dense import linear

_CHUNK = 8192  # trie nodes whose gates are in memory at a time


class Trie(NamedTuple):
    """The distinct prefixes of some rows. Nodes are numbered within their level, whose first holds length 1."""

    labels: list[Tensor]  # for each level, each node's last label
    parents: list[Tensor]  # and its node in the level before; these are sorted
    ends: Tensor  # each row's node, counted through all levels

    @classmethod
    def of(cls, rows: Tensor, label_count: int) -> "Trie":
        """The trie of some rows of labels, which are padded with 0."""
        labels: list[Tensor] = []
        parents: list[Tensor] = []
        active = torch.arange(len(rows), device=rows.device)  # the rows that have not ended
        node = torch.zeros_like(active)
        ends = torch.zeros_like(active)
        level_start = 0
        for column in rows.t():
            label = column[active]
            if labels:
                (continuing,) = label.nonzero(as_tuple=True)
                if not len(continuing):
                    break
                active = active[continuing]
                node = node[continuing]
                label = label[continuing]
            keys, node = (node * label_count + label).unique(return_inverse=True)
            labels.append(keys % label_count)
            parents.append(keys // label_count)
            ends[active] = node + level_start
            level_start += len(keys)
        return cls(labels, parents, ends)


class EncodedPaths(NamedTuple):
    """The encodings of a batch's distinct paths, and which of them each pair of nodes has."""

    relation: Tensor  # [R, channels]
    pair_relation: Tensor  # [P]


class RelationEncoder(nn.Module):
    """Encodes each distinct path of a batch once, as in "Graph Transformer for Graph-to-Sequence Learning"
    (Cai and Lam, AAAI 2020): the two final states of a bidirectional GRU, concatenated.

        r_ij = [GRU(label_1 … label_n) ; GRU'(label_n … label_1)]

    The forward direction runs over the trie of the paths' prefixes and the backward one over that of their
    suffixes, so a path costs about one step each way. One layer is exactly `nn.GRU(bidirectional=True)`. More
    are two one-way stacks, whereas that module's later layers see both directions.

    Args:
        num_roles: The number of edge labels, such as `TokenIds.num_roles`. Each `edge_role` is less than it.
        channels: The width of the result. Each direction has half of it.
        num_layers: The depth of the GRU.
        label_channels: The width of a label's embedding.

    Shapes:
        - **input:** `pair_labels` [P, max_length]
        - **output:** `relation` [R, channels], `pair_relation` [P]

    Examples:
        >>> import torch
        >>> from torch_geometric.data import Data
        >>> from graphsum.transforms import ShortestPaths
        >>> graph = Data(edge_index=torch.tensor([[0, 1], [1, 2]]), edge_role=torch.tensor([0, 1]), num_nodes=3)
        >>> data = ShortestPaths()(graph)
        >>> relation, pair_relation = RelationEncoder(num_roles=2, channels=12)(data.pair_labels)
        >>> relation.shape, pair_relation.shape  # the three paths from a node to itself are one
        (torch.Size([7, 12]), torch.Size([9]))
    """

    def __init__(self, num_roles: int, channels: int, num_layers: int = 1, label_channels: int = 100) -> None:
        super().__init__()
        if channels < 2 or channels % 2 or num_layers < 1:
            raise InputError(f"needs an even number of channels and at least 1 layer, not {channels} and {num_layers}")
        self.num_roles = num_roles
        self.channels = channels
        self.num_layers = num_layers
        self.embedding = nn.Embedding(num_labels(num_roles), label_channels)
        widths = [label_channels] + [channels // 2] * (num_layers - 1)
        self.forward_cells = nn.ModuleList(nn.GRUCell(width, channels // 2) for width in widths)
        self.backward_cells = nn.ModuleList(nn.GRUCell(width, channels // 2) for width in widths)

    def reset_parameters(self) -> None:
        """Draw all learnable parameters anew."""
        for module in (self.embedding, *self.forward_cells, *self.backward_cells):
            module.reset_parameters()

    @torch.compiler.disable  # the shapes depend on the values
    def forward(self, pair_labels: Tensor) -> EncodedPaths:
        """Encode the paths of a batch. All layers can share the result.

        Args:
            pair_labels: The labels along each pair's shortest path, from `ShortestPaths`. [P, max_length]

        Returns:
            `relation`, with a row for each distinct path, and `pair_relation`, each pair's row in it.
        """
        label_count = self.embedding.num_embeddings
        check_path_labels(pair_labels)
        pair_labels = pair_labels.long()
        if pair_labels.numel() and not 0 <= int(pair_labels.min()) <= int(pair_labels.max()) < label_count:
            cause = f"each edge_role, or edge_type or edge_attr, must be less than num_roles, {self.num_roles}"
            raise InputError(f"a path label is out of range: {cause}")
        prefixes = Trie.of(pair_labels, label_count)
        ends, pair_relation = prefixes.ends.unique(return_inverse=True)
        pairs = torch.arange(len(pair_labels), device=ends.device)
        any_pair = torch.empty_like(ends).scatter_(0, pair_relation, pairs)  # of each distinct path
        suffixes = Trie.of(_reversed(pair_labels[any_pair]), label_count)
        forward = self._states(self.forward_cells, prefixes).index_select(0, ends)
        backward = self._states(self.backward_cells, suffixes).index_select(0, suffixes.ends)
        return EncodedPaths(torch.cat([forward, backward], dim=1), pair_relation)

    @torch.autocast("cpu", enabled=False)  # many small products, and bfloat16 would generate code for each
    def _states(self, cells: nn.ModuleList, trie: Trie) -> Tensor:
        """The last layer's state at each node of the trie."""
        first: nn.GRUCell = cells[0]  # type: ignore[assignment]
        label_gates = linear(self.embedding.weight, first.weight_ih, first.bias_ih)  # once for each label
        previous = [label_gates.new_zeros(1, self.channels // 2)] * len(cells)
        levels = []
        for level_labels, level_parents in zip(trie.labels, trie.parents, strict=True):
            chunks: list[list[Tensor]] = [[] for _ in cells]
            for labels, parents in zip(level_labels.split(_CHUNK), level_parents.split(_CHUNK), strict=True):
                distinct_parents, parent = parents.unique_consecutive(return_inverse=True)
                gates = label_gates.index_select(0, labels)
                for layer, cell in enumerate(cells):
                    if layer:
                        gates = linear(chunks[layer - 1][-1], cell.weight_ih, cell.bias_ih)  # type: ignore[arg-type]
                    parent_state = previous[layer].index_select(0, distinct_parents)
                    chunks[layer].append(_gru_step(cell, gates, parent_state, parent))
            previous = [parts[0] if len(parts) == 1 else torch.cat(parts) for parts in chunks]
            levels.append(previous[-1])
        return torch.cat(levels)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.num_roles}, {self.channels}, num_layers={self.num_layers})"


def _reversed(paths: Tensor) -> Tensor:
    """Each row's labels in reverse order, with the padding still at the end."""
    lengths = (paths > 0).sum(1, keepdim=True)
    mirrored = lengths - 1 - torch.arange(paths.size(1), device=paths.device)
    return paths.gather(1, mirrored.clamp(min=0)) * (mirrored >= 0)


def _gru_step(cell: nn.Module, from_input: Tensor, parent_state: Tensor, parent: Tensor) -> Tensor:
    """A GRU step. Children of one parent share its product with the recurrent weights."""
    sizes = [2 * parent_state.size(1), parent_state.size(1)]  # the reset and update gates, and the candidate
    from_state = linear(parent_state, cell.weight_hh, cell.bias_hh).split(sizes, 1)  # type: ignore[arg-type]
    input_gates, input_candidate = from_input.split(sizes, 1)
    state_gates, state_candidate = (part.index_select(0, parent) for part in from_state)
    reset, update = state_gates.add_(input_gates).sigmoid_().chunk(2, 1)
    candidate = torch.addcmul(input_candidate, reset, state_candidate).tanh_()
    return candidate.lerp(parent_state.index_select(0, parent), update)
