import pytest
import torch

from graphsum.ops.cached_attention import cached_attention


def by_formula(query, pool, rows, heads):
    out = torch.empty_like(query)
    for group, own in enumerate(rows):
        key, value = pool[own[own >= 0]].unflatten(-1, (2, heads, -1)).unbind(1)
        scores = torch.einsum("qhd,lhd->qhl", query[group].unflatten(-1, (heads, -1)), key) * key.size(-1) ** -0.5
        out[group] = torch.einsum("qhl,lhd->qhd", scores.softmax(-1), value).flatten(1)
    return out


def inputs(width, groups=5, length=9):
    torch.manual_seed(0)
    rows = torch.randint(40, (groups, length))
    rows[torch.arange(length) > torch.arange(groups).unsqueeze(1) * 2] = -1
    return torch.randn(groups, 3, width), torch.randn(40, 2 * width), rows


@pytest.mark.parametrize(("heads", "head_width"), [(3, 5), (6, 64), (1, 300)])
@pytest.mark.parametrize("with_gradients", [False, True])
def test_it_equals_the_formula(heads, head_width, with_gradients):
    given = inputs(heads * head_width)
    with torch.set_grad_enabled(with_gradients):
        torch.testing.assert_close(cached_attention(*given, heads), by_formula(*given, heads))


@torch.no_grad()
def test_a_group_gets_the_same_bits_alone_and_without_padding():
    query, pool, rows = inputs(15, groups=60, length=90)
    together = cached_attention(query, pool, rows, 3)
    for group in (0, 7, 59):
        own = rows[group][rows[group] >= 0]
        assert torch.equal(cached_attention(query[[group]], pool, own[None], 3)[0], together[group])
