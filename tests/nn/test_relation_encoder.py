import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence

from graphsum import InputError
from graphsum.nn import RelationEncoder, relation_encoder


def random_paths():
    generator = torch.Generator().manual_seed(0)
    lengths = torch.randint(1, 6, (300, 1), generator=generator)
    return torch.randint(6, 9, (300, 8), generator=generator) * (torch.arange(8) < lengths)


def final_states(gru, encoder, labels):
    packed = pack_padded_sequence(
        encoder.embedding(labels), (labels > 0).sum(1), batch_first=True, enforce_sorted=False
    )
    return gru(packed)[1]


def tie(gru, cells, suffix=""):
    for layer, cell in enumerate(cells):
        for name, weight in cell.named_parameters():
            setattr(gru, f"{name}_l{layer}{suffix}", weight)


@pytest.mark.parametrize("chunk", [7, 8192])
def test_one_layer_is_a_bidirectional_gru_and_each_path_has_one_row(chunk, monkeypatch):
    monkeypatch.setattr(relation_encoder, "_CHUNK", chunk)
    labels, encoder, gru = random_paths(), RelationEncoder(2, 12, label_channels=5), nn.GRU(5, 6, bidirectional=True)
    tie(gru, encoder.forward_cells)
    tie(gru, encoder.backward_cells, "_reverse")
    relation, pair_relation = encoder(labels)
    assert len(relation) == len(labels.unique(dim=0)) < len(labels)
    found, expected = relation[pair_relation], torch.cat(tuple(final_states(gru, encoder, labels)), 1)
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=0)
    gradients = (torch.autograd.grad(out.sin().mean(0).sum(), list(encoder.parameters())) for out in (found, expected))
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=0)


def test_two_layers_are_two_one_way_stacks():
    labels, encoder = random_paths(), RelationEncoder(2, 12, num_layers=2, label_channels=5)
    mirrored = torch.stack([torch.cat([row[row > 0].flip(0), row[row == 0]]) for row in labels])
    halves = []
    for cells, rows in ((encoder.forward_cells, labels), (encoder.backward_cells, mirrored)):
        tie(gru := nn.GRU(5, 6, num_layers=2), cells)
        halves.append(final_states(gru, encoder, rows)[-1])
    relation, pair_relation = encoder(labels)
    torch.testing.assert_close(relation[pair_relation], torch.cat(halves, 1), atol=1e-5, rtol=0)


def test_a_role_out_of_range_is_an_error():
    with pytest.raises(InputError, match="num_roles"):
        RelationEncoder(1, 4)(random_paths())
