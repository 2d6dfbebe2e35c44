from torch import Tensor, nn
from torch_geometric.data import Data


class Encoder(nn.Module):
    """Maps the node features of a packed batch, [N, width], to node states of the same shape."""

    def transform(self, batch: Data) -> Data:
        """Add what `forward` needs to a batch's graph structure. This runs on the CPU, once per batch."""
        return batch

    def forward(self, x: Tensor, batch: Data) -> Tensor:
        raise NotImplementedError
