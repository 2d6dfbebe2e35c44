import pytest
import torch
import torch.nn.functional as F

from graphsum.models.step_linear import StepLinear


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (5, 4), (3,)])
@pytest.mark.parametrize("bias", [True, False])
@torch.no_grad()
def test_it_equals_the_plain_product(shape, bias):
    layer = StepLinear(16, 7, bias)
    x = torch.randn(*shape, 16)
    torch.testing.assert_close(layer(x), F.linear(x, layer.weight, layer.bias))
