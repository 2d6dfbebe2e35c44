import math
from types import SimpleNamespace

import pytest
import torch

from graphsum.inference.retrieval.index import Neighbours
from graphsum.inference.retrieval.mixing import Mixing, Trial, WithNeighbours


def test_a_step_is_the_mixture_of_the_model_and_the_votes():
    own = torch.tensor([[[0.1, 0.2, 0.3, 0.4]]])
    generator = SimpleNamespace(step_with_states=lambda *_: (torch.zeros(1, 1, 2), own.log()))
    found = Neighbours(torch.tensor([[1.0, 1.0, 1 + math.log(2), math.inf]]), torch.tensor([[0, 0, 1, 3]]))
    mixing = Mixing(weight=0.8, reach=1 / math.log(2), temperature=1.0)
    mixed = WithNeighbours(generator, SimpleNamespace(nearest=lambda *_: found), mixing, 4).step(None, None)
    torch.testing.assert_close(mixed.exp(), 0.6 * own + 0.4 * torch.tensor([0.8, 0.2, 0, 0]))


def trial(distances, is_right):
    pieces = torch.tensor(is_right).int().unsqueeze(1)
    count = len(distances)
    return Trial(torch.ones(count), torch.full([count], 0.5).log(), torch.tensor(distances).unsqueeze(1), pieces)


def test_neighbours_count_only_where_they_are_right_in_validation():
    assert trial([0.1, 0.2], [False, False]).best_mixing(1).weight == 0
    near, far = trial([0.0, 0.5], [True, False]).best_mixing(1).share(torch.tensor([[0.0], [0.5]])).tolist()
    assert (near, far) == (pytest.approx(0.99), pytest.approx(0, abs=0.01))
