import pytest
import torch

from graphsum.models.full_attention import FullAttention, Sequences
from graphsum.models.relative_attention import RelativeAttention


@pytest.mark.parametrize("gain", [1, 4])
@pytest.mark.parametrize(
    ("width", "distance", "lengths"), [(6, 1, [2]), (8, 3, [1, 4, 3, 17, 2]), (16, 16, [40, 7, 16, 17, 130])]
)
def test_attention_in_parts_equals_that_in_a_grid(width, distance, lengths, gain):
    torch.manual_seed(0)
    attention, lengths = RelativeAttention(width, 2, distance), torch.tensor(lengths)
    x = (gain * torch.randn(int(lengths.sum()), width)).requires_grad_()
    found, wanted = (
        [out, *torch.autograd.grad(out.sin().mean(1).sum(), [x, *attention.parameters()])]
        for out in (attention.in_parts(x, lengths), FullAttention.forward(attention, x, Sequences(lengths)))
    )
    torch.testing.assert_close(found, wanted, atol=2e-4, rtol=1e-4)


def test_a_long_sequence_among_short_ones_keeps_no_grid():
    lengths, sizes = torch.tensor([2000] + [5] * 100), []

    def measured(tensor):
        sizes.append(tensor.numel())
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(measured, lambda tensor: tensor):
        RelativeAttention(8, 1, 16)(torch.randn(2500, 8), Sequences(lengths))
    assert sum(sizes) < 2000**2
