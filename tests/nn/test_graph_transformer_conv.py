import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch_geometric.data import Batch
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.utils import to_torch_coo_tensor

from graphsum.nn import GraphTransformerConv, GraphTransformerEncoder, RelationEncoder
from graphsum.ops import Relations
from graphsum.ops.edges import Edges
from graphsum.transforms import ShortestPaths
from tests.reference import dense_graph_transformer, labelled_graph, labelled_graphs


def inputs(graphs=((4, [(0, 1, 0), (1, 2, 1), (3, 1, 2)]), (1, []))):
    torch.manual_seed(0)
    batch = Batch.from_data_list([ShortestPaths(global_node=True)(labelled_graph(*graph)) for graph in graphs])
    relation, pair_relation = RelationEncoder(3, 6)(batch.pair_labels)
    x = torch.randn(batch.num_nodes, 10, requires_grad=True)
    return batch, (x, batch.pair_index, pair_relation, relation.detach().requires_grad_())


@pytest.mark.parametrize("backend", ["fused", "scatter"])
@given(graphs=st.lists(labelled_graphs, min_size=1, max_size=3), width=st.sampled_from([8, 24]), concat=st.booleans())
def test_output_and_gradients_equal_the_dense_formula(backend, graphs, width, concat):
    batch, (x, pair_index, pair_relation, relation) = inputs(graphs)
    conv = GraphTransformerConv(10, width, 6, heads=3, concat=concat, backend=backend)
    nn.init.normal_(conv.lin_qkv.bias)
    order = torch.randperm(len(pair_relation))
    found = conv(x, pair_index[:, order], pair_relation[order], relation)

    r = x.new_zeros(len(x), len(x), 6).index_put((pair_index[1], pair_index[0]), relation[pair_relation])
    spans = map(slice, batch.ptr[:-1], batch.ptr[1:])
    expected = torch.cat([dense_graph_transformer(conv, x[span], r[span, span]) for span in spans])
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-5)
    upstream = torch.randn_like(found) / len(x) ** 0.5
    gradients = (torch.autograd.grad(out, [x, relation, *conv.parameters()], upstream) for out in (found, expected))
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-5)


def test_it_behaves_like_a_pyg_layer():
    _, arguments = inputs()
    conv = GraphTransformerConv(-1, 8, 6, heads=2)
    out, (pair_index, weight) = conv(*arguments, return_attention_weights=True)
    assert repr(conv) == "GraphTransformerConv(-1, 8, 6, heads=2)"
    torch.testing.assert_close(torch.zeros(7, 2).index_add(0, pair_index[1], weight), torch.ones(7, 2))
    torch.testing.assert_close(conv(*arguments), out)
    torch.testing.assert_close(torch.compile(conv, fullgraph=True, backend="aot_eager")(*arguments), out)
    x, *rest = arguments
    torch.testing.assert_close(torch.func.grad(lambda x: conv(x, *rest).sum())(x), *torch.autograd.grad(out.sum(), x))
    torch.testing.assert_close(conv(x, rest[0].int(), rest[1].int(), rest[2], True)[0], out)
    conv.reset_parameters()
    assert not conv(*arguments).allclose(out)


@pytest.mark.parametrize("layout", ["torch", "torch_sparse"])
def test_a_sparse_adjacency_may_stand_for_the_pairs(layout):
    _, (x, pair_index, pair_relation, relation) = inputs()
    order = (pair_index[1] * len(x) + pair_index[0]).argsort()
    if layout == "torch":
        adj_t = to_torch_coo_tensor(pair_index.flip(0))
    else:
        adj_t = pytest.importorskip(layout).SparseTensor.from_edge_index(pair_index.flip(0))
    conv = GraphTransformerConv(10, 8, 6)
    out = conv(x, adj_t, pair_relation[order], relation)
    torch.testing.assert_close(out, conv(x, pair_index, pair_relation, relation))


def test_the_explainer_marks_the_pairs_that_reach_a_node():
    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.conv = GraphTransformerConv(10, 8, 6, heads=1)

        def forward(self, x, edge_index, pair_relation, relation):
            return self.conv(x, edge_index, pair_relation, relation)

    _, (x, pair_index, pair_relation, relation) = inputs()
    task = {"mode": "regression", "task_level": "node", "return_type": "raw"}
    explainer = Explainer(Model(), GNNExplainer(epochs=2), "model", task, edge_mask_type="object")
    mask = explainer(x.detach(), pair_index, index=2, pair_relation=pair_relation, relation=relation.detach()).edge_mask
    assert (mask > 0).equal(pair_index[1] == 2)


@pytest.mark.parametrize("return_weights", [False, True])
def test_half_precision_gradients_are_summed_in_float32(return_weights):
    torch.manual_seed(0)
    conv = GraphTransformerConv(4, 8, 4, heads=1, backend="scatter")
    pair_index = torch.randint(5, (2, 4000))
    edges = Edges(pair_index, torch.randint(2, (4000,)))
    halves = [torch.randn(shape).bfloat16().requires_grad_() for shape in [(5, 3, 1, 8), (2, 1, 8), (2, 1, 8)]]

    def gradients(qkv, *tables):
        out = conv.attend(qkv, edges, Relations(*tables), 0.3, return_weights)
        return torch.autograd.grad((out[0] if return_weights else out).sum(), [qkv, *tables])

    exact = [gradient.bfloat16() for gradient in gradients(*(tensor.double() for tensor in halves))]
    torch.testing.assert_close(list(gradients(*halves)), exact, atol=1e-4, rtol=2**-7)


@pytest.mark.parametrize("backend", ["fused", "scatter"])
def test_no_tensor_of_pairs_times_width_is_kept(backend):
    chain = ShortestPaths()(labelled_graph(100, [(node, node + 1, 0) for node in range(99)]))
    encoder, sizes = GraphTransformerEncoder(3, 64, 1, 64, heads=2, relation_channels=16, backend=backend), []
    with torch.autograd.graph.saved_tensors_hooks(lambda saved: sizes.append(saved.numel()) or saved, lambda x: x):
        encoder(torch.randn(100, 64), chain.pair_index, chain.pair_labels)
    assert max(sizes) <= 2 * 100**2
