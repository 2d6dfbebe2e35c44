import networkx as nx
import pytest
import torch
from torch_geometric.data import Batch, Data

from graphsum import InputError
from graphsum.io import from_networkx
from graphsum.nn import GraphTransformerEncoder
from graphsum.transforms import ShortestPaths, TokenIds

BONDS = torch.tensor([0, 0, 2, 2])


def molecule(**labels):
    return Data(edge_index=torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]]), num_nodes=3, **labels)


def paths(graph):
    return ShortestPaths()(graph).pair_labels


@pytest.mark.parametrize(
    "labels",
    [
        {"edge_type": BONDS},
        {"edge_attr": BONDS.int()},
        {"edge_attr": BONDS.view(4, 1)},
        {"edge_type": BONDS, "edge_attr": BONDS.view(4, 1)},
        {"edge_role": BONDS, "edge_attr": torch.rand(4, 3)},
    ],
)
def test_one_integer_for_each_edge_is_its_role(labels):
    expected = paths(molecule(edge_role=BONDS))
    assert paths(molecule(**labels)).equal(expected)
    assert paths(Batch.from_data_list([molecule(**labels)] * 2)).equal(expected.repeat(2, 1))
    labelled_later = Batch.from_data_list([molecule()] * 2)
    labelled_later.update({name: torch.cat([value, value]) for name, value in labels.items()})
    assert paths(labelled_later).equal(expected.repeat(2, 1))


@pytest.mark.parametrize(
    "labels",
    [
        {"edge_attr": BONDS.float()},
        {"edge_attr": torch.nn.functional.one_hot(BONDS)},
        {"edge_attr": ["single", "single", "double", "double"]},
        {"edge_type": BONDS - 1},
        {"edge_type": BONDS[:3]},
        {"edge_type": BONDS, "edge_attr": BONDS + 1},
        {"edge_role": BONDS / 3},
    ],
)
def test_other_labels_are_refused(labels):
    with pytest.raises(InputError, match="set edge_role"):
        paths(molecule(**labels))


def test_different_bonds_give_different_outputs():
    torch.manual_seed(0)
    encoder = GraphTransformerEncoder(3, 8, 1, 8, heads=1, relation_channels=4, backend="scatter").eval()
    x = torch.randn(3, 8)
    graphs = [ShortestPaths()(molecule(edge_type=bonds)) for bonds in (BONDS, BONDS // 2)]
    assert not torch.allclose(*(encoder(x, graph.pair_index, graph.pair_labels) for graph in graphs))


def test_empty_tokens_do_not_hide_integer_labels():
    graph = from_networkx(nx.path_graph(3))
    graph.edge_type = BONDS
    assert TokenIds.fit([graph])(graph).edge_role.equal(BONDS)
