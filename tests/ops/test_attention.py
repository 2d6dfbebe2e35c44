from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.fx.experimental.proxy_tensor import make_fx

from graphsum import InputError
from graphsum.graph.compiling import compiled
from graphsum.ops import Relations, relation_attention, scatter


def problem(nodes=300, edges=20_000, rows=9, table_heads=1, full=True, seed=0):
    generator = torch.Generator().manual_seed(seed)

    def draw(*shape):
        return torch.randn(*shape, generator=generator).requires_grad_()

    tables = Relations(draw(rows, table_heads, 8), draw(rows, table_heads, 8))
    if full:
        head_range = torch.randint(4, (rows, 2), generator=generator)  # empty and overlapping ranges too
        tables = tables._replace(value=draw(rows, 1, 8), bias=draw(rows, table_heads), head_range=head_range)
    edge_index = torch.randint(nodes, (2, edges), generator=generator)
    return draw(nodes, 3, 3, 8), edge_index, torch.randint(rows, (edges,), generator=generator), tables


def operator_of(backend):
    return scatter.attend if backend == "definition" else partial(relation_attention, backend=backend)


def results(arguments, backend="fused", dropout=0.0):
    out = operator_of(backend)(*arguments, scale=0.3, dropout=dropout)
    inputs = [arguments[0], *(table for table in arguments[3][:4] if table is not None)]
    return [out.detach(), *torch.autograd.grad(out, inputs, out.detach().cos())]


@given(
    st.integers(1, 12),
    st.integers(0, 80),
    st.integers(1, 40),
    st.sampled_from([1, 3]),
    st.booleans(),
    st.integers(0, 99),
)
def test_back_ends_agree_on_any_graph(nodes, edges, rows, table_heads, full, seed):
    arguments = problem(nodes, edges, rows, table_heads, full, seed)
    expected = results(arguments, "definition")
    for backend in ("fused", "scatter"):
        torch.testing.assert_close(results(arguments, backend), expected, atol=2e-5, rtol=1e-4)


def test_back_ends_agree_when_the_work_is_cut_into_tasks():
    arguments = problem()
    expected = results(arguments, "definition")
    for backend in ("fused", "scatter"):
        torch.testing.assert_close(results(arguments, backend), expected, atol=2e-4, rtol=1e-4)


def test_dropout_drops_its_share_of_each_head_independently():
    nodes = torch.arange(20_000)
    tables = Relations(torch.zeros(1, 1, 8), torch.zeros(1, 1, 8))
    torch.manual_seed(0)
    first, second = (
        relation_attention(torch.ones(20_000, 3, 2, 8), nodes.expand(2, -1), 0 * nodes, tables, 1.0, 0.25)[..., 0]
        for _ in range(2)
    )
    assert first.unique().tolist() == pytest.approx([0, 4 / 3])
    assert float((first == 0).float().mean()) == pytest.approx(0.25, abs=0.01)
    assert float((first == 0).all(1).float().mean()) == pytest.approx(0.25**2, abs=0.01)
    assert not first.equal(second)


@pytest.mark.parametrize("backend", ["fused", "scatter"])
def test_bad_arguments_are_errors(backend):
    qkv, edge_index, relation, tables = problem(5, 10)
    for arguments, message in [
        ((qkv, edge_index, relation + 9, tables), "relation id .* out of range"),
        ((qkv, edge_index, relation[:-1], tables), "shapes"),
        ((qkv, edge_index, relation, tables._replace(key=tables.key[:-1])), "key table"),
        ((qkv, edge_index, relation, tables._replace(head_range=tables.head_range + 4)), "head .* out of range"),
    ]:
        with pytest.raises(InputError, match=message):
            results(arguments, backend)


def test_a_function_compiles_where_nothing_can_be_kept():
    names = {}
    exec("def double(x): return 2 * x", names)  # Numba finds no place for a function without a file, either
    assert compiled(names["double"])(4) == 8


def test_heads_that_attend_to_nothing_cost_nothing_and_no_gather_is_kept():
    qkv, edge_index, relation, tables = problem(nodes=20, edges=2000, rows=2)
    tables = tables._replace(head_range=torch.tensor([[0, 1], [2, 3]]))
    sizes = []
    with torch.autograd.graph.saved_tensors_hooks(lambda saved: sizes.append(saved.numel()) or saved, lambda x: x):
        relation_attention(qkv, edge_index, relation, tables, scale=0.3, backend="scatter")
    assert max(sizes) == 2000


def test_a_seed_drops_the_same_weights_as_in_the_definition():
    found = []
    for backend in ("scatter", "definition"):
        torch.manual_seed(0)
        found.append(results(problem(12, 80), backend, dropout=0.4))
    torch.testing.assert_close(*found, atol=2e-5, rtol=1e-4)


def test_the_scatter_backend_has_derivatives_of_every_kind():
    qkv, edge_index, relation, tables = problem(nodes=3, edges=12, rows=2, seed=3)
    inputs = [tensor[..., :2].detach().double().requires_grad_() for tensor in (qkv, *tables[:3])]

    def operator(qkv, *vectors):
        return relation_attention(qkv, edge_index, relation, Relations(*vectors), scale=0.3, backend="scatter")

    assert torch.autograd.gradcheck(operator, inputs, check_forward_ad=True, check_batched_grad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(operator, inputs, check_fwd_over_rev=True, fast_mode=True)
    jacobian, batched = (
        torch.autograd.functional.jacobian(operator, tuple(inputs), create_graph=True, vectorize=vectorize)[0]
        for vectorize in (False, True)
    )
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), inputs) for each in (jacobian, batched)))
    torch.testing.assert_close(torch.func.jacfwd(operator)(*inputs), jacobian)
    out = operator(*inputs)
    row_of = torch.func.vmap(lambda unit: torch.autograd.grad(out, inputs[0], unit, retain_graph=True)[0])
    torch.testing.assert_close(row_of(torch.eye(18).double().view(18, *out.shape)), jacobian.flatten(0, 2))


@pytest.mark.parametrize("backend", ["fused", "scatter", "definition"])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_gradients_are_rounded_only_once(backend, dtype):
    qkv, edge_index, relation, tables = problem(nodes=20, edges=4000, rows=3, seed=3)
    halves = [tensor.detach().to(dtype).requires_grad_() for tensor in (qkv, *tables[:4])]
    upstream = torch.randn(20, 3, 8, generator=torch.Generator().manual_seed(0)).to(dtype)

    def gradients(qkv, *vectors):
        out = operator_of(backend)(qkv, edge_index, relation, Relations(*vectors, tables.head_range), 0.3, 0.0)
        return torch.autograd.grad(out, [qkv, *vectors], upstream.to(out.dtype))

    exact = [gradient.to(dtype) for gradient in gradients(*(tensor.double() for tensor in halves))]
    torch.testing.assert_close(list(gradients(*halves)), exact, atol=1e-4, rtol=torch.finfo(dtype).eps)


@pytest.mark.parametrize("backend", ["fused", "scatter"])
def test_edges_that_were_changed_in_place_are_read_anew(backend):
    qkv, edge_index, relation, tables = arguments = problem(12, 80)
    results(arguments, backend)
    edge_index.copy_(edge_index.flip(0))
    expected = results((qkv, edge_index.clone(), relation, tables), "definition")
    torch.testing.assert_close(results(arguments, backend), expected, atol=2e-5, rtol=1e-4)


def test_the_kernels_never_read_edges_that_changed_after_their_check():
    qkv, edge_index, relation, tables = problem(12, 80)
    out = relation_attention(qkv, edge_index, relation, tables, scale=0.3, backend="fused")
    edge_index += 100
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        out.sum().backward()


@pytest.mark.parametrize("backend", ["fused", "scatter"])
def test_a_traced_graph_follows_other_edges(backend):
    qkv, edge_index, relation, tables = problem(12, 80)

    def operator(edge_index):
        return relation_attention(qkv, edge_index, relation, tables, scale=0.3, backend=backend)

    traced = make_fx(operator, _error_on_data_dependent_ops=False)(edge_index)
    torch.testing.assert_close(traced(edge_index.flip(0)), operator(edge_index.flip(0)))
