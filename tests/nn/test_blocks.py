import pytest
import torch

from graphsum.nn.blocks import dropout, stack_dropout


@pytest.mark.parametrize("probability", [0.1, 0.5, 0.9])
def test_dropout_drops_its_share_and_keeps_the_mean(probability):
    torch.manual_seed(0)
    out = dropout(torch.ones(50_001, 8), probability, training=True, add_to=torch.full((50_001, 8), 3.0)) - 3
    torch.testing.assert_close((out == 0).float().mean(0), torch.full((8,), probability), atol=0.01, rtol=0)
    assert float(out.mean()) == pytest.approx(1, abs=0.02)


def test_dropout_is_off_in_evaluation():
    x = torch.randn(5, 3)
    assert dropout(x, 0.5, training=False).equal(x)


def test_a_stack_draws_as_runs_of_format_1_did_in_bfloat16():
    def next_number(function, rows):
        torch.manual_seed(0)
        with torch.autocast("cpu"):
            function(torch.ones(rows, 8), 0.5, True)
        return torch.rand(())

    assert next_number(stack_dropout, 13) == next_number(dropout, 16) != next_number(dropout, 13)
