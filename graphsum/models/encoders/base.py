import sys
from typing import NamedTuple

from torch import Tensor, nn
from torch_geometric.data import Data


class Encoded(NamedTuple):
    nodes: Tensor  # [N, width]
    graphs: Tensor | None = None  # [B, width], which starts the decoder


class Encoder(nn.Module):
    """Maps the node features of a packed batch, [N, width], to node states of the same shape."""

    def check(self, graph: Data) -> None:
        """Raise an `InputError` if the encoder cannot read this graph, whose labels are in `edge_role`."""

    def needs_check(self, num_nodes: int, is_syntax_tree: bool) -> bool:
        """Whether `check` could refuse such a graph."""
        return False

    def graphs_per_batch(self, num_nodes: int) -> int:
        """How many graphs of this size may be encoded together for generation."""
        return sys.maxsize

    def transform(self, batch: Data) -> Data:
        """Add what `forward` needs to a batch's graph structure. This runs on the CPU, once per batch."""
        return batch

    def forward(self, x: Tensor, batch: Data) -> Encoded:
        raise NotImplementedError
