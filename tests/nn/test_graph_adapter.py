import pytest
import torch
from torch_geometric.nn import GATConv, GCNConv

from graphsum import InputError
from graphsum.io import from_code, to_text
from graphsum.nn import ASTTransConv, GraphAdapter
from graphsum.transforms import TreeRelations

EDGE = torch.tensor([[0], [1]])


def trained(adapter):
    torch.nn.init.normal_(adapter.up.weight)
    return adapter


@pytest.mark.parametrize("conv", [None, GCNConv(4, 4), GATConv(4, 2, heads=2)])
def test_it_starts_as_the_identity_and_can_learn(conv):
    adapter = GraphAdapter(8, 4, conv)
    x = torch.randn(2, 3, 8) * torch.tensor([0.0, 1.0, 1e4]).view(3, 1)
    out = adapter(x, torch.tensor([[0, 1, -1], [1, 1, 0]]), EDGE)
    assert out.equal(x)
    out.sum().backward()
    assert adapter.up.weight.grad.isfinite().all()
    assert adapter.up.weight.grad.any()
    trained(adapter).reset_parameters()
    assert not adapter.up.weight.any()


def test_a_token_is_reached_only_along_the_graph():
    adapter = trained(GraphAdapter(8, 4, GCNConv(4, 4)))
    x = torch.randn(5, 8, requires_grad=True)
    out = adapter(x, torch.tensor([0, 0, 1, 2, -1]), EDGE)
    sources = [torch.autograd.grad(row.sum(), x, retain_graph=True)[0].any(1).nonzero().flatten() for row in out]
    assert [each.tolist() for each in sources] == [[0, 1], [0, 1], [0, 1, 2], [3], [4]]


def test_padded_and_packed_tokens_agree_at_any_scale():
    adapter = trained(GraphAdapter(8, 4, GCNConv(4, 4)))
    x = torch.randn(2, 3, 8)
    node = torch.tensor([[0, 0, -1], [1, -1, -1]])
    torch.testing.assert_close(
        adapter(x, node, EDGE)[node >= 0], adapter(1e3 * x[node >= 0], node[node >= 0], EDGE) / 1e3
    )


def test_it_reads_a_tree_whose_inner_nodes_have_no_token():
    tree = from_code("f(a)", "python")
    node = torch.from_numpy(to_text(tree).token_nodes([(0, 1), (2, 3)]))
    data = TreeRelations()(tree)
    adapter = trained(GraphAdapter(8, 4, ASTTransConv(4, 2, ancestor_heads=1, sibling_heads=1)))
    types = torch.randn(data.num_nodes, 4, requires_grad=True)
    adapter(torch.randn(2, 8), node, data.edge_index, data.edge_type, data.edge_distance, node_x=types).sum().backward()
    assert types.grad.any(1).all()


def test_bad_input_is_named():
    adapter = GraphAdapter(8, 4, GCNConv(4, 4))
    x = torch.randn(2, 8)
    with pytest.raises(InputError, match="one integer for each token"):
        adapter(x, torch.tensor([0]), EDGE)
    with pytest.raises(InputError, match="token_node 2 is out of range"):
        adapter(x, torch.tensor([0, 2]), EDGE, num_nodes=2)
    with pytest.raises(InputError, match="conv must give hidden_channels, 4, not 3"):
        GraphAdapter(8, 4, GCNConv(4, 3))(x, torch.tensor([0, 1]), EDGE)
