from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.errors import InputError
from graphsum.nn.blocks import Linear

_EPSILON = 1e-6


class GraphAdapter(nn.Module):
    """A bottleneck that lets the tokens of a pretrained Transformer exchange messages along a graph, after
    "Structural Adapters in Pretrained Language Models for AMR-to-Text Generation" (Ribeiro, Zhang and Gurevych,
    EMNLP 2021). Put one after each encoder layer. With s_t the root mean square of token t's state, and n(t) its node:

        h_t   = W_down x_t / s_t
        g     = conv(the mean of h over each node's tokens, edges)
        out_t = x_t + s_t · W_up gelu(h_t + g_n(t))

    W_up starts at zero, so the model is at first exactly the pretrained one. The factor s_t makes the adapter fit
    states of any size: T5's grow to thousands. The graph layer runs on nodes, however many tokens spell each.

    Args:
        channels: The width of the tokens' states.
        hidden_channels: The width of the bottleneck.
        conv: `GraphTransformerConv`, `ASTTransConv` or any PyG layer from `hidden_channels` to as many. Without one,
            this is a plain adapter (Houlsby et al., 2019).

    Shapes:
        - **input:** `x` [..., channels], `token_node` [...], and the arguments of `conv`
        - **output:** [..., channels]

    Examples:
        >>> import torch
        >>> from torch_geometric.nn import GCNConv
        >>> adapter = GraphAdapter(32, 8, GCNConv(8, 8))
        >>> x = torch.randn(1, 4, 32)
        >>> token_node = torch.tensor([[0, 0, 1, -1]])
        >>> adapter(x, token_node, torch.tensor([[0], [1]]), num_nodes=2).equal(x)
        True
    """

    def __init__(self, channels: int, hidden_channels: int = 64, conv: nn.Module | None = None) -> None:
        super().__init__()
        self.channels = channels
        self.hidden_channels = hidden_channels
        self.down = Linear(channels, hidden_channels)
        self.conv = conv
        self.up = Linear(hidden_channels, channels, bias=False)
        nn.init.zeros_(self.up.weight)

    def reset_parameters(self) -> None:
        """Draw all learnable parameters anew, which makes the adapter the identity again."""
        self.down.reset_parameters()
        nn.init.zeros_(self.up.weight)
        if reset := getattr(self.conv, "reset_parameters", None):
            reset()

    def forward(
        self,
        x: Tensor,
        token_node: Tensor | None = None,
        *edges: Any,
        num_nodes: int | None = None,
        node_x: Tensor | None = None,
        **options: Any,
    ) -> Tensor:
        """Adapt the states of some tokens, which may be packed or padded.

        Args:
            x: The tokens' states. [..., channels]
            token_node: Each token's node in the batch's graph, or -1 for padding and other tokens without one. [...]
            *edges: What `conv` takes after the node features, such as `edge_index`.
            num_nodes: The number of nodes. It is needed if the last ones have no token and there is no `node_x`.
            node_x: Features that are added to the nodes', such as the types of those that have no token.
                [N, hidden_channels]
            **options: What `conv` takes by name, such as `edge_attr`.

        Returns:
            The new states. [..., channels]
        """
        if x.size(-1) != self.channels:
            raise InputError(f"x must have {self.channels} channels in its last dimension, not {x.size(-1)}")
        norm = torch.linalg.vector_norm(x, dim=-1, keepdim=True, dtype=torch.promote_types(x.dtype, torch.float32))
        size = (norm * self.channels**-0.5 + _EPSILON).to(x.dtype)
        hidden = self.down(x / size)
        if self.conv is not None:
            if token_node is None or token_node.shape != x.shape[:-1] or token_node.is_floating_point():
                raise InputError(f"token_node must hold one integer for each token, in the shape {list(x.shape[:-1])}")
            row = token_node.flatten().long().clamp_min(-1) + 1  # row 0 is for the tokens without a node
            nodes = _mean_by_node(hidden.flatten(0, -2), row, num_nodes if node_x is None else len(node_x))
            nodes = self.conv(nodes if node_x is None else nodes + node_x, *edges, **options)
            if nodes.size(-1) != self.hidden_channels:
                raise InputError(f"conv must give hidden_channels, {self.hidden_channels}, not {nodes.size(-1)}")
            hidden = hidden + F.pad(nodes, (0, 0, 1, 0)).index_select(0, row).view_as(hidden)
        return x + self.up(F.gelu(hidden) * size)


def _mean_by_node(tokens: Tensor, row: Tensor, num_nodes: int | None) -> Tensor:
    counts = torch.bincount(row, minlength=(num_nodes or 0) + 1)
    if num_nodes is not None and len(counts) > num_nodes + 1:
        raise InputError(f"token_node {len(counts) - 2} is out of range: there are {num_nodes} nodes")
    sums = tokens.new_zeros(len(counts), tokens.size(1)).index_add_(0, row, tokens)
    return (sums / counts.clamp_min(1).unsqueeze(1))[1:]
