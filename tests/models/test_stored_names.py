import copy

import pytest
import torch

from tests.systems import Subject


@pytest.mark.parametrize(
    ("system", "names"),
    [
        ("graph/lstm", ["stack.layers.1.ahead.weight_ih_l0", "stack.layers.0.back.bias_hh_l0"]),
        ("graph/ggnn", ["enter.weight", "leave.bias"]),
        ("graph/gat", ["stack.blocks.0.conv.conv.lin_edge.layer.weight"]),
    ],
)
def test_weights_are_saved_and_loaded_under_the_names_of_format_1(system, names):
    encoder = copy.deepcopy(Subject.of(system).network.encoder)
    weights = {name: torch.rand_like(weight) for name, weight in encoder.state_dict().items()}
    assert set(names) <= set(weights)
    encoder.load_state_dict(weights)
    torch.testing.assert_close(dict(encoder.state_dict()), weights)
