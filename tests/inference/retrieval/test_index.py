import torch
import torch.nn.functional as F

from graphsum.inference.retrieval.index import Index, as_keys


def index_of(states):
    return Index.of(as_keys(states), torch.arange(len(states)))


def test_it_finds_nearly_all_of_the_exact_neighbours_whatever_the_other_queries():
    random = torch.Generator().manual_seed(0)
    states = torch.randn(40, 24, generator=random).repeat(80, 1) + 0.5 * torch.randn(3200, 24, generator=random)
    queries, states = states[:200], states[200:]
    index = index_of(states)
    found = index.nearest(queries, 8)
    exact = 1 - F.normalize(queries) @ F.normalize(states).T
    is_found = (exact.topk(8, largest=False).indices.unsqueeze(2) == found.piece.unsqueeze(1)).any(2)
    assert is_found.float().mean() > 0.97
    torch.testing.assert_close(found.distance, exact.gather(1, found.piece), atol=5e-3, rtol=0)
    assert (found.distance.diff() >= 0).all()
    torch.testing.assert_close(index.nearest(queries[7:8], 8).distance, found.distance[7:8], atol=0, rtol=0)


def test_few_equal_or_empty_states_are_found_once_each():
    found = index_of(torch.tensor([[1.0, 0.0], [2.0, 0.0], [0.0, 0.0]])).nearest(torch.tensor([[3.0, 0.0]]), 4)
    torch.testing.assert_close(found.distance, torch.tensor([[0, 0, 1, torch.inf]]))
    assert sorted(found.piece[0, :3].tolist()) == [0, 1, 2]
