import copy
import pickle
import subprocess
import sys

import pytest
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.transforms import ToSparseTensor

from graphsum import InputError
from graphsum.nn import ASTTransConv, ASTTransEncoder
from graphsum.transforms import TreeRelations
from tests.reference import dense_ast_trans, forest, random_parents

both_backends = pytest.mark.parametrize("backend", ["fused", "scatter"])


def problem(count=30, channels=12, seed=0):
    """Parents, features, and shuffled edges that reach past the layer's limits."""
    torch.manual_seed(seed)
    parents = random_parents(count, torch.default_generator)
    data = TreeRelations(12, 9)(forest(parents))
    order = torch.randperm(data.num_edges)
    edges = data.edge_index[:, order], data.edge_type[order], data.edge_distance[order]
    return parents, torch.randn(count, channels, requires_grad=True), edges


@pytest.fixture
def uninitialized_is_nan():
    torch.use_deterministic_algorithms(True)  # which fills torch.empty with NaN
    yield
    torch.use_deterministic_algorithms(False)


@both_backends
@pytest.mark.parametrize("width", [8, 24, 64])
@pytest.mark.parametrize("ancestor_heads", range(9))
def test_output_and_gradients_equal_the_formula(backend, width, ancestor_heads, uninitialized_is_nan):
    parents, x, edges = problem(seed=width + ancestor_heads)
    limits = [(10, 5), (3, 2), (0, 0), (1, 7)][ancestor_heads % 4]
    conv = ASTTransConv(12, width, ancestor_heads, 8 - ancestor_heads, *limits, ancestor_heads != 5, backend=backend)
    exact, exact_x = copy.deepcopy(conv).double(), x.detach().double().requires_grad_()
    out, expected = conv(x, *edges), dense_ast_trans(exact, exact_x, parents)
    upstream = torch.randn_like(out) / 4
    found = torch.autograd.grad(out, [x, *conv.parameters()], upstream)
    wanted = torch.autograd.grad(expected, [exact_x, *exact.parameters()], upstream.double(), materialize_grads=True)
    for actual, right in zip([out, *found], [expected, *wanted], strict=True):
        torch.testing.assert_close(actual.double(), right, atol=1e-5, rtol=0)


@both_backends
@pytest.mark.parametrize("dropout", [0.0, 0.3])
def test_gradcheck(backend, dropout):
    _, x, edges = problem(count=7, channels=3)
    conv = ASTTransConv(3, 3, 1, 1, 2, 1, dropout=dropout, backend=backend).double()
    names = [name for name, _ in conv.named_parameters()]

    def layer(x, *weights):
        torch.manual_seed(0)
        return torch.func.functional_call(conv, dict(zip(names, weights, strict=True)), (x, *edges))

    assert torch.autograd.gradcheck(layer, (x.double(), *conv.parameters()))


def test_second_derivatives_need_the_scatter_backend():
    _, x, edges = problem(count=5, channels=3)
    conv = ASTTransConv(3, 3, 1, 1, backend="scatter").double()
    assert torch.autograd.gradgradcheck(lambda x: conv(x, *edges), x.double())
    conv.backend = "auto"
    (gradient,) = torch.autograd.grad(conv(x.double(), *edges).square().sum(), x, create_graph=True)
    with pytest.raises(RuntimeError, match='backend="scatter"'):
        gradient.sum().backward()


@both_backends
def test_a_batch_gives_what_each_graph_gives_alone(backend):
    graphs = [forest([-1, 0, 1, 1, 0]), forest([-1, 0]), forest([-1])]
    conv, features = ASTTransConv(4, 8, backend=backend), [torch.randn(graph.num_nodes, 4) for graph in graphs]

    def run(x, graph):
        data = TreeRelations()(graph)
        return conv(x, data.edge_index, data.edge_type, data.edge_distance)

    alone = torch.cat([run(x, graph) for x, graph in zip(features, graphs, strict=True)])
    torch.testing.assert_close(run(torch.cat(features), Batch.from_data_list(graphs)), alone)
    assert run(torch.zeros(0, 4), forest([])).shape == (0, 64)


def with_self_loops(edge_index, edge_type, edge_distance):
    loops = torch.arange(3)
    return torch.cat([loops.expand(2, -1), edge_index], 1), *(
        torch.cat([0 * loops, t]) for t in (edge_type, edge_distance)
    )


@both_backends
def test_given_self_loops_are_ignored(backend):
    _, x, edges = problem()
    conv = ASTTransConv(12, 8, backend=backend)
    torch.testing.assert_close(conv(x, *with_self_loops(*edges)), conv(x, *edges))


@both_backends
@pytest.mark.parametrize(("tensor", "value"), [(0, 30), (0, -1), (1, 2), (1, -1)])
def test_ids_out_of_range_are_an_error(backend, tensor, value):
    _, x, edges = problem()
    edges[tensor].view(-1)[0] = value
    with pytest.raises(InputError, match="out of range"):
        ASTTransConv(12, 8, backend=backend)(x, *edges)


@both_backends
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_and_huge_scores_stay_finite(backend, dtype):
    _, x, edges = problem()
    conv = ASTTransConv(12, 8, backend=backend).to(dtype)
    out = conv((x * 300).to(dtype), *edges)
    assert out.dtype == dtype
    assert out.isfinite().all()


@both_backends
def test_autocast_is_close_to_full_precision(backend):
    _, x, edges = problem()
    conv = ASTTransConv(12, 8, backend=backend)
    with torch.autocast("cpu", torch.bfloat16):
        rough = conv(x, *edges)
    exact = conv(x, *edges)
    assert rough.dtype == torch.bfloat16
    torch.testing.assert_close(rough.float(), exact, atol=0.03, rtol=0.02)
    gradients = [torch.autograd.grad(out.float().square().sum(), x)[0] for out in (rough, exact)]
    torch.testing.assert_close(*gradients, atol=0.1, rtol=0.05)


def test_attention_weights():
    _, x, (edge_index, edge_type, edge_distance) = problem()
    conv = ASTTransConv(12, 8, max_ancestor_distance=2)
    out, (index, weight) = conv(x, edge_index, edge_type, edge_distance, return_attention_weights=True)
    torch.testing.assert_close(out, conv(x, edge_index, edge_type, edge_distance))
    assert index.equal(torch.cat([edge_index, torch.arange(30).expand(2, -1)], 1))
    torch.testing.assert_close(torch.zeros(30, 8).index_add(0, index[1], weight), torch.ones(30, 8))
    assert (weight[:-30, 0] > 0).equal((edge_type == 0) & (edge_distance.abs() <= 2))
    assert (weight[:-30, 1] > 0).equal((edge_type == 1) & (edge_distance.abs() <= 5))


def test_a_message_hook_sees_every_edge_and_loop():
    _, x, edges = problem()
    conv, seen = ASTTransConv(12, 8), []
    conv.register_message_forward_hook(lambda _module, _inputs, messages: seen.append(len(messages)))
    conv(x, *edges)
    assert seen == [edges[0].size(1) + 30]


@pytest.mark.parametrize("backend", ["auto", "scatter"])
def test_a_subclass_may_have_its_own_messages(backend):
    class Doubled(ASTTransConv):
        def message(self, value_j, alpha, relation, value_table):
            return 2 * super().message(value_j, alpha, relation, value_table)

    _, x, edges = problem()
    conv = ASTTransConv(12, 8)
    doubled = Doubled(12, 8, backend=backend)
    doubled.load_state_dict(conv.state_dict())
    torch.testing.assert_close(doubled(x, *edges), 2 * conv(x, *edges))


@both_backends
@pytest.mark.parametrize("is_replaced", [False, True])
def test_an_encoders_layers_share_the_edges_if_they_are_alike(backend, is_replaced, monkeypatch):
    _, x, edges = problem(channels=16)
    encoder = ASTTransEncoder(16, 3, 8, 1, 1, dropout=0.0, backend=backend)
    if is_replaced:
        encoder.blocks[1].conv = ASTTransConv(16, 8, 1, 1, 5, 10, backend=backend)  # tables of as many rows
    checks = []
    monkeypatch.setattr("graphsum.ops.edges.check_ranges", lambda *_: checks.append(True))
    out = encoder(x, *edges)
    gradient = torch.autograd.grad(out.sin().sum(), x)
    assert len(checks) == (3 if is_replaced else 1)
    unshared = encoder.run(x, *edges)
    torch.testing.assert_close([out, gradient], [unshared, torch.autograd.grad(unshared.sin().sum(), x)])


def test_sparse_adjacency():
    _, x, (edge_index, edge_type, edge_distance) = problem()
    order = (edge_index[1] * 30 + edge_index[0]).argsort()
    adj_t = torch.sparse_coo_tensor(edge_index.flip(0), torch.ones(len(order)), (30, 30), check_invariants=True)
    conv = ASTTransConv(12, 8)
    out = conv(x, adj_t.to_sparse_csr(), edge_type[order], edge_distance[order])
    torch.testing.assert_close(out, conv(x, edge_index, edge_type, edge_distance))


@both_backends
def test_a_sparse_tensor_from_pygs_transform(backend):
    torch_sparse = pytest.importorskip("torch_sparse")
    _, x, (edge_index, edge_type, edge_distance) = problem()
    data = ToSparseTensor()(Data(x, edge_index, edge_type=edge_type, edge_distance=edge_distance))
    conv = ASTTransConv(12, 8, backend=backend)
    out = conv(x, data.adj_t, data.edge_type, data.edge_distance)
    assert isinstance(data.adj_t, torch_sparse.SparseTensor)
    torch.testing.assert_close(out, conv(x, edge_index, edge_type, edge_distance))


def test_behaves_like_a_pyg_layer():
    _, x, edges = problem()
    conv = ASTTransConv(-1, 8, bias=False)
    assert repr(conv) == "ASTTransConv(-1, 8, ancestor_heads=1, sibling_heads=7)"
    out = conv(x, *edges)
    assert pickle.loads(pickle.dumps(conv))(x, *edges).equal(out)
    before = copy.deepcopy(conv.state_dict())
    conv.reset_parameters()
    assert not any(value.equal(before[name]) for name, value in conv.state_dict().items())


@both_backends
def test_compiles_as_one_graph(backend):
    model = ASTTransEncoder(16, 1, 8, 1, 1, dropout=0.0, backend=backend)
    # Inductor takes half a minute, so only the custom operator goes through it.
    compiled = torch.compile(
        model, fullgraph=True, dynamic=True, backend="inductor" if backend == "fused" else "aot_eager"
    )
    for count in (30, 41):
        _, x, edges = problem(count, channels=16)
        upstream, inputs = torch.randn(count, 16), [x, *model.parameters()]
        found, wanted = (
            [out, *torch.autograd.grad(out, inputs, upstream)] for out in (compiled(x, *edges), model(x, *edges))
        )
        torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-4)


def test_gnn_explainer_credits_only_the_edges_that_reach_the_node():
    _, x, edges = problem(channels=16)
    edge_index, edge_type, edge_distance = with_self_loops(*edges)
    explainer = Explainer(
        ASTTransEncoder(16, 1, 8, 1, 1),
        GNNExplainer(epochs=3),
        "model",
        {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"},
        edge_mask_type="object",
    )
    node = int(edges[0][1].mode().values)
    mask = explainer(x.detach(), edge_index, index=node, edge_type=edge_type, edge_distance=edge_distance).edge_mask
    assert (mask[edge_index[1] == node] > 0).any()
    assert (mask[edge_index[1] != node] == 0).all()


def test_importing_the_layers_loads_nothing_else():
    others = {"tree_sitter", "tokenizers", "sacrebleu", "matplotlib", "penman", "conllu"}
    # PyG itself imports transformers, and so tokenizers, where that is installed.
    program = "import sys; sys.modules['transformers'] = None; import graphsum.nn; "
    program += f"print(sorted({others} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_a_backend_that_is_misspelt_later_is_refused():
    (_, x, edges), conv = problem(), ASTTransConv(12, 8)
    conv.backend = "fuzed"
    with pytest.raises(InputError, match="unknown backend"):
        conv(x, *edges)
