import pytest
import torch

from graphsum.models.full_attention import Sequences
from graphsum.models.related_pairs import with_stand_ins
from graphsum.models.relative_attention import RelativeAttention


@pytest.mark.parametrize("labels", [0, 1])
@pytest.mark.parametrize("gain", [1, 4])
@pytest.mark.parametrize(
    ("width", "distance", "lengths"), [(6, 1, [2]), (8, 3, [1, 4, 3, 17, 2]), (16, 16, [40, 7, 16, 17, 130])]
)
def test_attention_in_parts_equals_that_in_a_grid(width, distance, lengths, gain, labels):
    torch.manual_seed(0)
    attention, lengths = RelativeAttention(width, 2, distance, labels), torch.tensor(lengths)
    x = (gain * torch.randn(int(lengths.sum()), width)).requires_grad_()
    inputs = [x, attention.tables, *attention.qkv.parameters()]
    found, wanted = (
        [out, *torch.autograd.grad(out.sin().mean((1, 2)).sum(), inputs)]
        for out in (
            attention.in_parts(attention.project(x), lengths),
            attention.in_grid(attention.project(x), Sequences(lengths)),
        )
    )
    torch.testing.assert_close(found, wanted, atol=2e-4, rtol=1e-4)


def by_the_formula(attention, x, lengths, index, label):
    """One softmax over a row of the whole sequence and a column for each related pair."""
    query, key, value = attention.project(x).permute(1, 2, 0, 3)  # each [heads, items, d]
    item = torch.arange(len(x))
    sequence = torch.repeat_interleave(lengths)
    row = (item[:, None] - item).clamp(-attention.max_distance, attention.max_distance) + attention.max_distance
    source, target = index
    pair_tables = attention.pairs.tables[:, label].transpose(1, 2).unsqueeze(2)
    by_sequence = attention.tables[0, row.T], attention.tables[1, row], attention.tables[2, row]
    scores, values = [], []
    for columns, (query_term, key_term, value_term) in ((item, by_sequence), (source, pair_tables)):
        keys = key[:, None, columns]
        scores.append(attention.scale * (query[:, :, None] * (keys + key_term) + query_term * keys).sum(-1))
        values.append((value[:, None, columns] + value_term).expand(-1, len(x), -1, -1))
    scores[1] = scores[1] + attention.pairs.bias[label].T[:, None] + lengths[sequence].log()[:, None]
    is_key = torch.cat([sequence[:, None] == sequence, item[:, None] == target], 1)
    weights = torch.cat(scores, 2).masked_fill(~is_key, -torch.inf).softmax(-1)
    return (weights[..., None] * torch.cat(values, 2)).sum(2).transpose(0, 1).flatten(1)


@pytest.mark.parametrize(("lengths", "pairs"), [([1, 9, 4], 0), ([1, 9, 4], 30), ([3, 140], 200)])
def test_related_pairs_share_the_sequences_softmax(lengths, pairs):
    torch.manual_seed(0)
    attention, lengths = RelativeAttention(6, 2, 3, num_labels=4), torch.tensor(lengths)
    torch.nn.init.normal_(attention.pairs.bias)
    x = torch.randn(int(lengths.sum()), 6, requires_grad=True)
    index, label = torch.randint(len(x), (2, pairs)), torch.randint(4, (pairs,))
    sequences = Sequences(lengths, edges=with_stand_ins(index, label, len(x)))
    found, wanted = (
        [out, *torch.autograd.grad(out.sin().sum(), [x, *attention.parameters()])]
        for out in (attention(x, sequences), by_the_formula(attention, x, lengths, index, label))
    )
    torch.testing.assert_close(found, wanted, atol=2e-4, rtol=1e-4)
    with torch.autocast("cpu"):
        torch.testing.assert_close(attention(x, sequences), wanted[0], atol=0.05, rtol=0.05)


def test_a_long_sequence_among_short_ones_keeps_no_grid():
    lengths, sizes = torch.tensor([2000] + [5] * 100), []

    def measured(tensor):
        sizes.append(tensor.numel())
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(measured, lambda tensor: tensor):
        RelativeAttention(8, 1, 16)(torch.randn(2500, 8), Sequences(lengths))
    assert sum(sizes) < 2000**2
