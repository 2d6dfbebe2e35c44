import pytest
import torch
from torch_geometric.data import Data

from graphsum import InputError
from graphsum.nn import GraphTransformerEncoder
from graphsum.transforms import ShortestPaths

EDGES = torch.tensor([[0, 0, 2], [1, 2, 3]])  # node 4 has none
ROLES = torch.tensor([0, 2, 1])


def encoder(**options):
    torch.manual_seed(0)
    return GraphTransformerEncoder(3, 8, 1, 8, heads=2, relation_channels=4, **options).eval()


def pairs(**options):
    data = ShortestPaths(**options)(Data(edge_index=EDGES, edge_role=ROLES, num_nodes=5))
    return data.pair_index, data.pair_labels


def test_they_are_off_by_default_and_then_equal_nodes_stay_equal():
    plain = encoder()
    assert "role_features" not in plain.state_dict()
    out = plain(torch.randn(8).expand(5, -1), *pairs())
    torch.testing.assert_close(out, out[0].expand(5, -1))


@pytest.mark.parametrize("edges", [(), (EDGES, ROLES)], ids=["from the paths", "from the edges"])
@pytest.mark.parametrize("options", [{}, {"max_length": 1}, {"global_node": True}])
def test_a_node_gets_the_labels_out_of_it_and_into_it(edges, options):
    with_roles = encoder(role_features=True)
    out_of, into = with_roles.role_features
    x = torch.randn(5 + ("global_node" in options), 8)
    added = torch.zeros_like(x)
    added[:4] = torch.stack([(out_of[0] + out_of[2]) / 2**0.5, into[0], (into[2] + out_of[1]) / 2**0.5, into[1]])
    torch.testing.assert_close(with_roles(x, *pairs(**options), *edges), encoder()(x + added, *pairs(**options)))


def test_they_are_drawn_anew():
    with_roles = encoder(role_features=True)
    before = with_roles.role_features.clone()
    with_roles.reset_parameters()
    assert (with_roles.role_features != before).all()


@pytest.mark.parametrize(
    ("edges", "cause"),
    [
        ((EDGES,), "needs both"),
        ((EDGES, ROLES[:2]), "one integer for each edge"),
        ((EDGES, ROLES + 1), "edge_role is out of range"),
        ((EDGES + 2, ROLES), "edge_index is out of range"),
    ],
)
def test_edges_that_do_not_fit_are_refused(edges, cause):
    with pytest.raises(InputError, match=cause):
        encoder(role_features=True)(torch.randn(5, 8), *pairs(), *edges)
