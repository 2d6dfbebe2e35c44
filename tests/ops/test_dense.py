import pytest
import torch
import torch.nn.functional as F
from torch.autograd import forward_ad

from graphsum.nn import ASTTransEncoder, autocast
from graphsum.nn.logsumexp import linear_logsumexp
from graphsum.ops import dense
from graphsum.training.optimizers import _orthogonalize

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")


@pytest.fixture(autouse=True)
def shapes(monkeypatch):
    """Sends every product to oneDNN on any processor, and lists the shapes that it gets."""
    seen = []
    forward = dense._Linear.forward
    monkeypatch.setattr(dense, "_is_faster", lambda: True)
    monkeypatch.setattr(dense, "_LEAST_PRODUCTS", 1)
    monkeypatch.setattr(dense, "_BLOCK_ROWS", 16)
    monkeypatch.setattr(dense._Linear, "forward", lambda ctx, x, *rest: seen.append(x.shape) or forward(ctx, x, *rest))
    torch.manual_seed(0)
    return seen


def with_two_derivatives(function, inputs):
    out = function(*inputs)
    first = torch.autograd.grad(out.sin().sum(), inputs, create_graph=True)
    return out, first, torch.autograd.grad(sum(each.square().sum() for each in first), inputs)


@pytest.mark.parametrize("rows", [(1,), (13,), (16,), (3, 5), (65,), (8, 10)])
@pytest.mark.parametrize("width", [1, 4, 9])
@pytest.mark.parametrize("has_bias", [False, True])
def test_linear_is_torchs(shapes, rows, width, has_bias):
    x = torch.randn(*rows, 12)[..., ::2]
    weight = torch.randn(width, 8)[:, :6] / 4
    inputs = [each.requires_grad_() for each in (x, weight, torch.randn(2 * width)[::2])[: 2 + has_bias]]
    expected = with_two_derivatives(F.linear, inputs)
    torch.testing.assert_close(with_two_derivatives(dense.linear, inputs), expected, atol=1e-3, rtol=1e-4)
    assert shapes
    torch.testing.assert_close(torch.autograd.grad(dense.linear(*inputs).sin().sum(), inputs), expected[1])


@pytest.mark.parametrize(("block", "seen"), [(1024, {288}), (64, {64, 8, 16, 24, 32, 288})])
def test_many_numbers_of_rows_are_few_shapes(shapes, monkeypatch, block, seen):
    monkeypatch.setattr(dense, "_BLOCK_ROWS", block)
    weight = torch.randn(5, 4, requires_grad=True)
    for rows in range(257, 289):
        x = torch.randn(rows, 4, requires_grad=True)
        (dense.linear(x, weight).sum() + linear_logsumexp(x, weight).sum()).backward()
    assert {rows for rows, _ in shapes} == seen


def test_the_normalizer_and_muon_are_as_with_mkl(shapes):
    inputs = [torch.randn(13, 4, requires_grad=True), torch.randn(7, 4, requires_grad=True)]
    matrices = F.normalize(torch.randn(2, 24), dim=1).view(2, 6, 4)

    def results():
        out = linear_logsumexp(*inputs)
        return out, torch.autograd.grad(out.square().sum(), inputs), *map(_orthogonalize, (matrices, matrices.mT))

    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        expected = results()
    assert not shapes
    torch.testing.assert_close(results(), expected, atol=1e-4, rtol=1e-4)
    assert shapes


def test_what_follows_torchs_operations_still_can():
    x = torch.randn(5, 4, requires_grad=True)
    weight = torch.randn(3, 4)
    expected = torch.func.jacrev(F.linear)(x, weight)
    torch.testing.assert_close(torch.func.jacrev(dense.linear)(x, weight), expected)
    jacobian = torch.autograd.functional.jacobian(lambda x: dense.linear(x, weight), x, vectorize=True)
    torch.testing.assert_close(jacobian, expected)
    with forward_ad.dual_level():
        out = dense.linear(forward_ad.make_dual(x, torch.ones(5, 4)), weight)
        torch.testing.assert_close(forward_ad.unpack_dual(out).tangent, weight.sum(1).expand(5, 3))
    with torch.autocast("cpu"):
        assert dense.linear(x, weight).dtype == torch.bfloat16


def test_wrong_shapes_get_torchs_error():
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        dense.linear(torch.ones(5, 4), torch.ones(3, 2))


def test_any_linear_layer_takes_it_in_training(shapes):
    with autocast(torch.device("cpu"), torch.float32):
        torch.nn.Linear(4, 2)(torch.ones(13, 4)).relu_().sum().backward()
    assert shapes[0] == (16, 4)


def test_an_encoder_takes_it_by_itself(shapes):
    no_edges = torch.empty(0, dtype=torch.long)
    ASTTransEncoder(16, num_layers=1)(torch.randn(3, 16), no_edges.view(2, 0), no_edges, no_edges)
    assert len(shapes) == 4
