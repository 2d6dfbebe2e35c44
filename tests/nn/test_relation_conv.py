"""What both layers take over from PyG: bipartite input, `MessagePassing`'s options, and explainers."""

import pytest
import torch
from torch_geometric.explain import AttentionExplainer, Explainer, GNNExplainer
from torch_geometric.nn import HeteroConv

from graphsum import InputError
from graphsum.nn import ASTTransConv, GraphTransformerConv
from tests.nn.test_ast_trans_conv import both_backends, problem, with_self_loops

both_layers = pytest.mark.parametrize("layer", ["tree", "graph"])


def built(layer, **options):
    """A layer, as a function of the features, `edge_index`, `edge_type` and `edge_distance`."""
    torch.manual_seed(0)
    if layer == "tree":
        return ASTTransConv(12, 8, **options)
    conv, relation = GraphTransformerConv(12, 8, 4, **options), torch.randn(2, 4)
    return lambda x, index, edge_type, _distance, **more: conv(x, index, edge_type, relation, **more)


def into_first(count, edge_index, edge_type, edge_distance):
    keep = edge_index[1] < count
    return edge_index[:, keep], edge_type[keep], edge_distance[keep]


@both_layers
@both_backends
def test_targets_among_the_sources_get_what_they_get_in_the_whole_graph(layer, backend):
    _, x, edges = problem()
    edges, conv = with_self_loops(*edges), built(layer, backend=backend)
    found, wanted = (
        [out, torch.autograd.grad(out.sin().sum(), x)]
        for out in (conv((x, x[:9]), *into_first(9, *edges)), conv(x, *edges)[:9])
    )
    torch.testing.assert_close(found, wanted)


@pytest.mark.parametrize("in_channels", [(3, 5), (-1, -1)])
def test_two_kinds_of_nodes_follow_the_formula(in_channels):
    conv, source, target = ASTTransConv(in_channels, 8, 1, 0, 1, 0), torch.randn(1, 3), torch.randn(2, 5)
    edges = torch.tensor([[0], [0]]), torch.tensor([0]), torch.tensor([1])  # not a self-loop
    out, (index, weight) = conv((source, target), *edges, return_attention_weights=True)
    (q, k, v), (source_k, source_v) = conv.lin_qkv(target).chunk(3, 1), conv.lin_source(source)[0].chunk(2)
    q_table, k_table, v_table = conv.ancestor_tables
    scores = [q[0] @ (key + k_table[1 + r]) + q_table[1 - r] @ key for key, r in ((source_k, 1), (k[0], 0))]
    share = (torch.stack(scores) / 24**0.5).softmax(0)
    expected = [share[0] * (source_v + v_table[2]) + share[1] * (v[0] + v_table[1]), v[1] + v_table[1]]
    torch.testing.assert_close([out, conv((source, target), *edges)], [torch.stack(expected)] * 2)
    assert index.tolist() == [[0, 0, 1], [0, 0, 1]]
    torch.testing.assert_close(weight[:2, 0], share)


def test_in_a_heterogeneous_model():
    kind = ("comment", "about", "node")
    conv = HeteroConv({kind: ASTTransConv((-1, -1), 8), ("node", "has", "comment"): ASTTransConv((-1, -1), 8)})
    x = {"comment": torch.randn(2, 3), "node": torch.randn(4, 5)}
    ones = {kind: torch.tensor([1])}
    out = conv(x, {kind: torch.tensor([[1], [3]])}, edge_type_dict=ones, edge_distance_dict=ones)
    assert out["node"].shape == (4, 64)


@pytest.mark.parametrize(("edge", "cause"), [([-1, 0], "source -1"), ([3, 0], "source 3"), ([0, 2], "target 2")])
def test_a_node_that_its_side_lacks_is_refused(edge, cause):
    ones = torch.tensor([1])
    with pytest.raises(InputError, match=f"edge_index names the {cause}, which is out of range"):
        built("tree")((torch.ones(3, 12), torch.ones(2, 12)), torch.tensor([edge]).T, ones, ones)


def test_bipartite_input_compiles_as_one_graph():
    (_, x, edges), conv = problem(), built("tree")
    arguments = ((x.detach(), torch.randn(9, 12)), *into_first(9, *edges))
    torch.testing.assert_close(torch.compile(conv, fullgraph=True, backend="aot_eager")(*arguments), conv(*arguments))


@both_layers
@pytest.mark.parametrize("is_bipartite", [False, True])
def test_the_other_flow_reads_edges_and_pairs_the_other_way_round(layer, is_bipartite):
    _, x, edges = problem()
    edge_index, *values = into_first(9, *edges)
    usual, other = built(layer), built(layer, flow="target_to_source")
    given, swapped = ((x, x[:9]), (x[:9], x)) if is_bipartite else (x, x)
    out, (index, weight) = usual(given, edge_index, *values, return_attention_weights=True)
    torch.testing.assert_close(other(swapped, edge_index.flip(0), *values), out)
    found = other(swapped, edge_index.flip(0), *values, return_attention_weights=True)
    torch.testing.assert_close(found, (out, (index.flip(0), weight)))


@both_layers
def test_another_aggregation_is_applied(layer):
    _, x, edges = problem()
    out, (index, _) = built(layer, aggr="add")(x, *edges, return_attention_weights=True)
    degree = torch.bincount(index[1], minlength=30).clamp(min=1)
    torch.testing.assert_close(built(layer, aggr="mean")(x, *edges), out / degree[:, None])
    with pytest.raises(InputError, match="another aggr"):
        built(layer, aggr="mean", backend="fused")(x, *edges)


@pytest.mark.parametrize("name", ["node_dim", "decomposed_layers"])
def test_an_option_that_cannot_hold_is_refused(name):
    with pytest.raises(InputError, match=f"{name} must be"):
        built("tree", **{name: 2})


def explained(model, algorithm, x, edge_index, edge_type, edge_distance):
    config = {"mode": "regression", "task_level": "graph", "return_type": "raw"}
    explainer = Explainer(model, algorithm, "model", config, edge_mask_type="object")
    return explainer(x.detach(), edge_index, edge_type=edge_type, edge_distance=edge_distance).edge_mask


def test_the_attention_explainer_gives_each_edges_greatest_weight():
    (_, x, edges), conv = problem(), built("tree")
    _, (_, weight) = conv(x, *edges, return_attention_weights=True)
    torch.testing.assert_close(explained(conv, AttentionExplainer(), x, *edges), weight[:-30].amax(1))


def test_an_explainer_masks_bipartite_edges():
    class FirstNodes(torch.nn.ModuleList):
        def forward(self, x, edge_index, edge_type, edge_distance):
            return self[0]((x, x[:9]), edge_index, edge_type, edge_distance)

    _, x, edges = problem()
    edges = into_first(9, *edges)
    mask = explained(FirstNodes([built("tree")]), GNNExplainer(epochs=2), x, *edges)
    is_in_reach = edges[2].abs() <= torch.where(edges[1] == 0, 10, 5)
    assert (mask > 0).equal(is_in_reach)
