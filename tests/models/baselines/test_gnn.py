"""The GNNs get AST-Trans's relations, and compute what PyG's layers compute."""

import pytest
import torch
import torch.nn.functional as F
from torch_geometric.nn import RGCNConv

from graphsum import InputError
from graphsum.formats.records import Code, Record
from graphsum.models import ModelConfig
from graphsum.models.baselines.gnn_layers import GATLayer, GCNLayer, GGNNLayer, LocalTransformerLayer, RGCNLayer
from graphsum.models.baselines.labelled_edges import EdgeLabels, LabelledEdges
from tests.systems import Subject

GNNS = ["gcn", "gat", "local-transformer", "rgcn", "ggnn"]
LABELS = 3
SUM = Record(Code("a + b", "python"), ("t",))  # its leaves are the nodes 3, 4 and 5


def by_pyg(layer, x, index, label):
    if isinstance(layer, GCNLayer):
        return sum(conv(x, index[:, label == kind]) for kind, conv in enumerate(layer.convs))
    if isinstance(layer, GATLayer | LocalTransformerLayer):
        index = torch.cat([index, torch.arange(len(x)).expand(2, -1)], 1)
        return layer.conv(x, index, F.one_hot(F.pad(label, (0, len(x)), value=LABELS)).float())

    def rgcn(x, root, bias):
        weights = {"weight": layer.by_label.weight.T.unflatten(0, (LABELS, -1)), "root": root, "bias": bias}
        return torch.func.functional_call(RGCNConv(16, 16, LABELS), weights, (x, index, label))

    if isinstance(layer, RGCNLayer):
        return rgcn(x, layer.root.weight.T, layer.root.bias)
    gates = layer.from_edges, layer.from_state
    for _ in range(layer.steps):
        message = rgcn(x, torch.zeros(16, 16), layer.by_label.bias)
        state = torch.gru_cell(message, x, *(gate.weight for gate in gates), *(gate.bias for gate in gates))
        # torch's update gate is the share that stays, and ours the share that is new.
        update = (layer.from_edges(message) + layer.from_state(x)).chunk(3, 1)[1].sigmoid()
        x = torch.lerp(x, (state - update * x) / (1 - update), update)
    return x


@pytest.mark.parametrize("count", [0, 40, 1500])
@pytest.mark.parametrize(
    ("kind", "sizes"),
    [(GCNLayer, []), (RGCNLayer, []), (GGNNLayer, [2]), (GATLayer, [2]), (LocalTransformerLayer, [2])],
)
def test_a_layer_and_its_gradients_equal_pygs(kind, sizes, count):
    torch.manual_seed(0)
    layer, x = kind(16, LABELS, *sizes), torch.randn(9, 16, requires_grad=True)
    for weight in layer.parameters():
        torch.nn.init.normal_(weight, std=0.2)
    index, label = torch.randint(8, (2, count)), torch.randint(LABELS, (count,))  # with loops, repeats, a lone node
    found, wanted = (
        [out, *torch.autograd.grad(out.sin().sum(), [x, *layer.parameters()], materialize_grads=True)]
        for out in (layer(x, LabelledEdges(index, label, LABELS, 9)), by_pyg(layer, x, index, label))
    )
    torch.testing.assert_close(found, wanted, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("detail", "labels"),
    [("relation", [0, 0, 0, 2, 2, 3]), ("direction", [0, 0, 1, 2, 2, 3]), ("distance", [0, 1, 2, 4, 5, 6])],
)
def test_labels_tell_apart_what_the_config_says(detail, labels):
    edge_type, edge_distance = torch.tensor([[0, 0, 0, 2, 2, 2], [1, 2, -1, 1, 2, -1]])
    assert EdgeLabels([2, 0, 2], detail)(edge_type, edge_distance).tolist() == labels


@pytest.mark.parametrize("name", ["ast-trans", *GNNS])
def test_an_extra_relation_reaches_the_encoder_with_its_direction(name):
    encoder = {"name": name, "layers": 1, "max_ancestor_distance": 0, "max_sibling_distance": 0}
    encoder |= {"extra_relations": [{"name": "next-token", "heads": 2}]} | ({"steps": 1} if name == "ggnn" else {})
    subject = Subject.encoding(SUM, encoder, relations=["next-token"])
    assert subject.network.config.encoder.relations() == ["next-token"]
    assert [subject.receptive_field(node) for node in (2, 3, 4)] == [[2], [3, 4], [3, 4, 5]]
    x, batch, reverse = torch.randn(6, 32), subject.batch(), subject.batch()
    reverse.edge_distance = -reverse.edge_distance
    assert not torch.allclose(*(subject.network.encoder(x, each).states for each in (batch, reverse)), atol=1e-3)


def test_an_extra_relation_reaches_the_transformer_with_its_direction():
    encoder = {"name": "transformer", "view": "pot", "layers": 1, "extra_relations": ["next-token"]}
    subject = Subject.encoding(SUM, encoder, relations=["next-token"])
    assert subject.network.config.encoder.relations() == ["next-token"]
    assert subject.receptive_field(3) == list(range(6))
    x, batch, reverse = torch.randn(6, 32), subject.batch(), subject.batch()
    reverse.edge_distance = -reverse.edge_distance
    forward, backward = (subject.network.encoder(x, each).states for each in (batch, reverse))
    assert ((forward - backward).abs().amax(1) > 1e-3).tolist() == [False] * 3 + [True] * 3


def test_all_rivals_have_the_same_blocks():
    def outside_the_layers(**encoder):
        weights = Subject.encoding(SUM, encoder).network.encoder.state_dict()
        return {name: weight.shape for name, weight in weights.items() if "stack" in name and ".conv." not in name}

    rivals = [{"name": name, "edges": "tree-relations"} for name in GNNS]
    for rival in (*rivals, {"name": "no-edges"}, {"name": "transformer", "view": "pot"}):
        assert outside_the_layers(**rival) == outside_the_layers(name="ast-trans")


@pytest.mark.parametrize(
    ("encoder", "nodes"), [({"name": "no-edges"}, [3]), ({"name": "transformer", "view": "pot"}, list(range(6)))]
)
def test_the_controls_give_a_state_for_each_node(encoder, nodes):
    subject = Subject.encoding(SUM, encoder)
    assert subject.network.encode(subject.batch()).encoded.node is None
    assert subject.receptive_field(3) == nodes


def test_over_sbt_an_extra_relation_joins_all_items_of_its_nodes():
    encoder = {"view": "sbt", "layers": 1, "max_ancestor_distance": 0, "max_sibling_distance": 0}
    subject = Subject.encoding(SUM, encoder | {"extra_relations": ["next-token"]}, relations=["next-token"])
    assert [subject.receptive_field(item) for item in (subject.batch().sbt.node == 3).nonzero()[:, 0]] == [[3, 4]] * 4


def test_the_defaults_of_extra_relations():
    config = ModelConfig(encoder={"name": "ggnn", "extra_relations": [{"name": "same-name"}, "call_index"]})
    assert config.encoder.max_distances() == [10, 5, 4, 1]
    assert not config.encoder.needs()
    assert ModelConfig.checked(config.model_dump(mode="json")) == config


@pytest.mark.parametrize(
    ("encoder", "cause"),
    [
        ({"extra_relations": ["dataflow"]}, "unknown relation 'dataflow'"),
        ({"extra_relations": ["data-flow", {"name": "data-flow"}]}, "data-flow is listed twice"),
        ({"name": "gat", "edges": "graph", "extra_relations": ["data-flow"]}, "need edges=tree-relations"),
        ({"name": "transformer", "extra_relations": ["data-flow"]}, "need view=pot"),
        ({"name": "joined", "parts": [{"name": "transformer", "view": "pot", "max_sibling_distance": 1}] * 2}, "parts"),
        ({"name": "ggnn", "layers": 2}, "^encoder: unknown key 'layers'"),
        ({"name": "ggnn", "edges": "tree-relations", "steps": 0}, "^encoder.steps: "),
    ],
)
def test_settings_that_cannot_hold_are_refused(encoder, cause):
    with pytest.raises(InputError, match=cause):
        ModelConfig.checked({"encoder": encoder})


def test_one_relation_may_stand_for_a_list():
    assert ModelConfig.checked({"encoder": {"extra_relations": "data-flow"}}).encoder.relations() == ["data-flow"]
