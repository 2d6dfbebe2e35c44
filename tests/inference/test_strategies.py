import numpy as np
import pytest
import torch

from graphsum.inference.search_options import SearchOptions
from graphsum.inference.strategies import BeamSearch


@pytest.mark.parametrize("size", [2, 63, 64, 65, 1000])
@pytest.mark.parametrize("width", [1, 3])
def test_the_beams_candidates_are_the_best_of_all(size, width):
    torch.manual_seed(size)
    scores = torch.randn(4, width, size)
    scores[0, 0, :10] += 9  # all of the best in one chunk
    totals = torch.randn(4, width)
    found = BeamSearch(4, SearchOptions(beam=width)).extend(np.arange(4), totals.numpy(), scores)
    best, place = (scores + totals.unsqueeze(-1)).flatten(1).topk(2 * width)
    assert found.totals.tolist() == best.tolist()
    assert (found.parent * size + found.piece).tolist() == place.tolist()
