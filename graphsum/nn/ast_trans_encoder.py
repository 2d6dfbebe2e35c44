from torch import Tensor
from torch_geometric.typing import Adj

from graphsum.nn.arguments import check_edges, check_features
from graphsum.nn.ast_trans_conv import ASTTransConv
from graphsum.nn.blocks import EncoderStack, head_width
from graphsum.ops import Backend


class ASTTransEncoder(EncoderStack):
    """AST-Trans's encoder: pre-norm Transformer blocks around `ASTTransConv`, and a final norm.

    The defaults are the paper's. A batch stays packed, so nothing is padded.

    Args:
        channels: The width of the input and of the output. The heads divide it among them.
        feed_forward_channels: The width inside each feed-forward layer.
        dropout: Applied to what each sublayer adds.
        attention_dropout: Applied to attention weights.

    The other arguments are `ASTTransConv`'s.

    Shapes:
        x [N, channels], edge_index [2, E], edge_type [E], edge_distance [E], to [N, channels].
    """

    def __init__(
        self,
        channels: int = 256,
        num_layers: int = 4,
        feed_forward_channels: int = 2048,
        ancestor_heads: int = 1,
        sibling_heads: int = 7,
        max_ancestor_distance: int = 10,
        max_sibling_distance: int = 5,
        dropout: float = 0.2,
        attention_dropout: float = 0.0,
        backend: Backend = "auto",
    ) -> None:
        sizes = channels, head_width(channels, ancestor_heads + sibling_heads), ancestor_heads, sibling_heads
        limits = max_ancestor_distance, max_sibling_distance
        convs = (ASTTransConv(*sizes, *limits, dropout=attention_dropout, backend=backend) for _ in range(num_layers))
        super().__init__(convs, channels, feed_forward_channels, dropout)

    def forward(self, x: Tensor, edge_index: Adj, edge_type: Tensor, edge_distance: Tensor) -> Tensor:
        check_features(x, self.channels)
        check_edges(edge_index, "edge_index")
        return self.run(x, edge_index, edge_type, edge_distance)
