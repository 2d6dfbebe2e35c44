import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from graphsum import InputError
from graphsum.graph.compiling import compiled
from graphsum.ops import Relations, relation_attention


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


def results(arguments, backend="fused", dropout=0.0):
    out = relation_attention(*arguments, scale=0.3, dropout=dropout, backend=backend)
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
    torch.testing.assert_close(results(arguments), results(arguments, "scatter"), atol=2e-5, rtol=1e-4)


def test_back_ends_agree_when_the_work_is_cut_into_tasks():
    arguments = problem()
    torch.testing.assert_close(results(arguments), results(arguments, "scatter"), atol=2e-4, rtol=1e-4)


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
