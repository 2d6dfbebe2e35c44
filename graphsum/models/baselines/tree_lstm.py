"""A child-sum Tree-LSTM (Tai et al., 2015), over leaves that an LSTM has read in order (Eriguchi et al., 2016)."""

from typing import Literal

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch_geometric.utils import scatter

from graphsum.models.baselines.tree_paths import depths
from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings, TreeEncoder
from graphsum.models.stacks import BiLSTM
from graphsum.models.views import tokens
from graphsum.nn.blocks import dropout
from graphsum.text.pieces import VocabularySizes
from graphsum.transforms.attributes import parents_of


class TreeLSTMConfig(EncoderSettings):
    name: Literal["tree-lstm"] = "tree-lstm"
    leaf_layers: NonNegativeInt = 1
    hidden: PositiveInt = 160

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return TreeLSTM(self, width, dropout)


class TreeLSTM(TreeEncoder):
    """Each node's state follows from its children's. The root's starts the decoder."""

    def __init__(self, config: TreeLSTMConfig, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.leaves = BiLSTM(width, config.hidden, config.leaf_layers, dropout)
        self.from_input = nn.Linear(width, 4 * width)  # the forget gate, and then the other three
        self.from_child = nn.Linear(width, width, bias=False)
        self.from_children = nn.Linear(width, 3 * width, bias=False)
        self.norm = nn.LayerNorm(width)

    def transform(self, batch: GraphBatch) -> GraphBatch:
        parent = parents_of(batch)
        batch.tokens = tokens(batch)
        batch.parent = torch.from_numpy(parent)
        batch.depth = torch.from_numpy(depths(parent))
        return batch

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        leaves = batch.tokens.node
        leaf_states = self.leaves(x.index_select(0, leaves), torch.bincount(batch.batch[leaves]))
        x = x.index_copy(0, leaves, leaf_states)
        states = self.compose(x, batch.parent, batch.depth)
        roots = scatter(states[batch.parent < 0], batch.batch[batch.parent < 0], reduce="mean")
        return Encoded(self.norm(dropout(states, self.dropout, self.training, add_to=x)), graphs=roots)

    def compose(self, x: Tensor, parent: Tensor, depth: Tensor) -> Tensor:
        """Every node's state, a level at a time from the deepest."""
        order = depth.argsort(stable=True)
        sizes = torch.bincount(depth)
        width = x.size(1)
        rank = order.argsort()
        parent_in_level = (rank - (sizes.cumsum(0) - sizes)[depth])[parent]
        inputs = self.from_input(x.index_select(0, order)).float()
        levels = zip(inputs.split(sizes.tolist()), parent_in_level[order].split(sizes.tolist()), strict=True)

        states: list[Tensor] = []
        # The states and cells of the level below, whose nodes have their parents in `owner`.
        state = x.new_zeros(0, width)
        cell = x.new_zeros(0, width)
        owner = order[:0]
        for from_input, level_parent in reversed(list(levels)):
            count = len(from_input)
            forget_gate = (from_input[:, :width].index_select(0, owner) + self.from_child(state)).sigmoid()
            from_children = self.from_children(scatter(state, owner, dim_size=count))
            input_gate, output_gate, candidate = (from_input[:, width:] + from_children).chunk(3, 1)
            cell = input_gate.sigmoid() * candidate.tanh() + scatter(forget_gate * cell, owner, dim_size=count)
            state = output_gate.sigmoid() * cell.tanh()
            owner = level_parent
            states.append(state)
        return torch.cat(states[::-1]).index_select(0, rank)
