from collections.abc import Sequence
from typing import Any

from torch import Tensor
from torch_geometric.typing import Adj

from graphsum.nn.arguments import check_edges, check_features
from graphsum.nn.ast_trans_conv import ASTTransConv
from graphsum.nn.blocks import EncoderStack, head_width
from graphsum.nn.relation import Relation, checked_relations
from graphsum.ops import Backend


class ASTTransEncoder(EncoderStack):
    """The encoder of "AST-Trans: Code Summarization with Efficient Tree-Structured Attention" (Tang et al.,
    ICSE 2022): pre-norm Transformer blocks around `ASTTransConv`, and a final norm. Each block computes

        x = x + dropout(linear(conv(norm(x))))
        x = x + dropout(linear(gelu(linear(norm(x)))))

    The defaults are the paper's. A batch stays packed, so nothing is padded.

    Args:
        channels: The width of the input and of the output. The heads divide it among them. With
            `extra_relations` they need not divide it evenly: each head's width is rounded up.
        num_layers: The number of blocks.
        feed_forward_channels: The width inside each feed-forward layer.
        ancestor_heads: How many heads attend to ancestors and descendants.
        sibling_heads: How many heads attend to siblings.
        max_ancestor_distance: The greatest difference in depth.
        max_sibling_distance: The greatest difference in position among a parent's children.
        dropout: The dropout probability for what each sublayer adds.
        attention_dropout: The dropout probability for attention weights.
        backend: `"fused"`, `"scatter"`, or `"auto"` for the fastest that applies.
        extra_relations: A `Relation` for each `edge_type` from 2 on. Their heads follow the sibling heads, in order.

    Shapes:
        - **input:** `x` [N, channels], `edge_index` [2, E], `edge_type` [E], `edge_distance` [E]
        - **output:** [N, channels]

    Examples:
        >>> import torch
        >>> from torch_geometric.data import Data
        >>> from graphsum.transforms import TreeRelations
        >>> data = TreeRelations()(Data(edge_index=torch.tensor([[0, 0], [1, 2]]), num_nodes=3))
        >>> encoder = ASTTransEncoder(channels=24, num_layers=2, sibling_heads=2)
        >>> encoder(torch.randn(3, 24), data.edge_index, data.edge_type, data.edge_distance).shape
        torch.Size([3, 24])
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
        extra_relations: Sequence[Relation] = (),
    ) -> None:
        heads = ancestor_heads + sibling_heads + sum(each.heads for each in checked_relations(extra_relations))
        out_channels = head_width(channels, heads, round_up=bool(extra_relations))
        convs = (
            ASTTransConv(
                channels,
                out_channels,
                ancestor_heads=ancestor_heads,
                sibling_heads=sibling_heads,
                max_ancestor_distance=max_ancestor_distance,
                max_sibling_distance=max_sibling_distance,
                dropout=attention_dropout,
                backend=backend,
                extra_relations=extra_relations,
            )
            for _ in range(num_layers)
        )
        super().__init__(convs, channels, feed_forward_channels, dropout, conv_channels=heads * out_channels)

    def forward(self, x: Tensor, edge_index: Adj, edge_type: Tensor, edge_distance: Tensor) -> Tensor:
        """Encode the nodes of a forest.

        Args:
            x: The node features. [N, channels]
            edge_index: The related pairs, as `TreeRelations` gives them, or a sparse `adj_t`. [2, E]
            edge_type: 0 for an ancestor or descendant, 1 for a sibling, and from 2 on an extra relation. [E]
            edge_distance: The target's depth, or place among its siblings, minus the source's. For an extra
                relation, the number of steps along it, which is negative against it. [E]

        Returns:
            Each node's state. [N, channels]
        """
        check_features(x, self.channels)
        check_edges(edge_index, "edge_index")
        convs: list[Any] = [block.conv for block in self.blocks]
        # A caller may have replaced a layer.
        if convs and all(isinstance(conv, ASTTransConv) and conv.layout == convs[0].layout for conv in convs):
            edge_index = convs[0].edges(edge_index, edge_type, edge_distance, x.size(0))
        return self.run(x, edge_index, edge_type, edge_distance)
