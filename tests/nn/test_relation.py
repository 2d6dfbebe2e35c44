"""Extra relations in `ASTTransConv` and its encoder."""

import copy

import pytest
import torch

from graphsum import InputError
from graphsum.nn import ASTTransConv, ASTTransEncoder, Relation
from graphsum.transforms import TreeRelations
from tests.reference import dense_ast_trans, forest, random_parents

EXTRA = [Relation(heads=2, max_distance=3), Relation(heads=0), Relation(heads=1)]


def problem(count, relations):
    """A forest, and random pairs for each relation. Some are self-loops, too far, or related in other ways too."""
    torch.manual_seed(count)
    parents = random_parents(count, torch.default_generator)
    data = TreeRelations()(forest(parents))
    rows = [torch.cat([data.edge_index, data.edge_type[None], data.edge_distance[None]]).T]
    extra = []
    for edge_type, relation in enumerate(relations, 2):
        limit = relation.max_distance + 1
        ends = map(tuple, torch.randint(count, (3 * count, 2)).tolist())
        extra.append({pair: int(torch.randint(-limit, limit + 1, ())) for pair in ends})
        rows.append(torch.tensor([[j, i, edge_type, distance] for (i, j), distance in extra[-1].items()]))
    edges = torch.cat(rows)
    edges = edges[torch.randperm(len(edges))].T
    return parents, extra, (edges[:2], edges[2], edges[3])


def check_against_the_formula(conv, count, device="cpu"):
    parents, extra, edges = problem(count, conv.extra_relations)
    x = torch.randn(count, conv.in_channels, dtype=torch.double, requires_grad=True)
    exact = copy.deepcopy(conv).double()
    expected = dense_ast_trans(exact, x, parents, extra)
    out = conv.to(device)(x.to(device, torch.float32), *(each.to(device) for each in edges))
    upstream = torch.randn_like(expected) / 4
    found = torch.autograd.grad(out, [x, *conv.parameters()], upstream.to(out))
    wanted = torch.autograd.grad(expected, [x, *exact.parameters()], upstream, materialize_grads=True)
    for actual, right in zip([out, *found], [expected, *wanted], strict=True):
        torch.testing.assert_close(actual.to(right), right, atol=1e-5, rtol=0)


@pytest.mark.parametrize("path", ["fused", "scatter", "messages"])
@pytest.mark.parametrize(
    ("heads", "extra"), [((1, 2), EXTRA), ((0, 0), [Relation(2, 12)]), ((2, 0), [Relation(1, 0), Relation(2)])]
)
def test_output_and_gradients_equal_the_formula(path, heads, extra):
    conv = ASTTransConv(6, 8, *heads, extra_relations=extra, backend="fused" if path == "fused" else "scatter")
    if path == "messages":
        conv.register_message_forward_hook(lambda *_: None)
    check_against_the_formula(conv, count=23)


def test_only_extra_relations_add_to_the_state():
    released = ["ancestor_tables", "sibling_tables", "lin_qkv.weight", "lin_qkv.bias"]
    assert list(ASTTransConv(4, 8).state_dict()) == released
    conv = ASTTransConv(4, 8, extra_relations=EXTRA)
    before = copy.deepcopy(conv.state_dict())
    assert [tuple(table.shape) for name, table in before.items() if name not in released] == [
        (3, 7, 8), (3, 3, 8), (3, 3, 8)
    ]  # fmt: skip
    conv.reset_parameters()
    assert not any(table.equal(before[f"extra_tables.{n}"]) for n, table in enumerate(conv.extra_tables))


@pytest.mark.parametrize("backend", ["fused", "scatter"])
def test_an_encoder_rounds_its_heads_up_and_compiles_as_one_graph(backend):
    model = ASTTransEncoder(38, 1, 8, 1, 1, dropout=0.0, extra_relations=EXTRA, backend=backend)
    assert model.blocks[0].conv.out_channels == 8
    x, (_, _, edges) = torch.randn(11, 38), problem(11, EXTRA)
    found, wanted = (
        [out, *torch.autograd.grad(out.sin().sum(), model.parameters())]
        for out in (torch.compile(model, fullgraph=True, backend="aot_eager")(x, *edges), model(x, *edges))
    )
    torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("backend", ["fused", "scatter"])
def test_an_edge_type_without_a_relation_is_refused(backend):
    with pytest.raises(InputError, match=r"edge_type 4 is out of range: .* has 2 extra_relations"):
        ASTTransConv(4, 8, extra_relations=EXTRA[:2], backend=backend)(torch.randn(5, 4), *problem(5, EXTRA)[2])


@pytest.mark.parametrize("layer", [ASTTransConv, ASTTransEncoder])
@pytest.mark.parametrize("bad", [Relation(1), ["data-flow"], [(1, 1)], None])
def test_anything_but_a_list_of_relations_is_refused(layer, bad):
    with pytest.raises(InputError, match="extra_relations must be a list"):
        layer(8, 1, extra_relations=bad)


@pytest.mark.parametrize("values", [(-1,), (1, -1), (1.5,), ("same-name",)])
def test_bad_numbers_are_refused(values):
    with pytest.raises(InputError, match="numbers of heads and distance limits"):
        Relation(*values)
