import pytest
import torch
import torch.nn.functional as F

from graphsum.models.int8_product import Int8Product, has_int8_products

pytestmark = pytest.mark.skipif(not has_int8_products(), reason="this torch has no 8-bit products")


@pytest.mark.parametrize("columns", [5, 256, 3000])
@pytest.mark.parametrize("has_bias", [True, False])
def test_each_row_is_near_the_plain_product_and_the_same_alone(columns, has_bias):
    torch.manual_seed(0)
    weight = torch.randn(37, columns)
    bias = torch.randn(37) if has_bias else None
    x = torch.randn(21, columns) * torch.logspace(-3, 3, 21).unsqueeze(1)
    product = Int8Product(weight, bias)
    together = product(x)
    error = (together - F.linear(x, weight, bias)).norm(dim=1) / F.linear(x, weight).norm(dim=1)
    assert error.max() < 0.04
    assert torch.equal(torch.cat([product(rows) for rows in x.split(3)]), together)


def test_zeros_give_the_bias():
    bias = torch.tensor([1.0, 2.0])
    assert torch.equal(Int8Product(torch.zeros(2, 4), bias)(torch.zeros(1, 9, 4)), bias.expand(1, 9, 2))
