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


@pytest.mark.parametrize("hypotheses", [1, 5, 6])
@torch.no_grad()
def test_a_large_weight_gives_the_same_bits_on_any_number_of_threads(hypotheses, monkeypatch):
    layer = StepLinear(512, 1541)
    x = torch.randn(1, hypotheses, 512)
    results = []
    for threads in (1, 2, 3):
        monkeypatch.setattr(torch, "get_num_threads", lambda threads=threads: threads)
        results.append(layer(x))
    torch.testing.assert_close(results[0], F.linear(x, layer.weight, layer.bias))
    assert all(result.equal(results[0]) for result in results)
