"""The mechanism that defines each baseline's encoder."""

import pytest
import torch

from graphsum import InputError
from graphsum.datasets import Preprocessing
from graphsum.formats.records import Code, Record, labelled_graph
from graphsum.inference.model import Model
from graphsum.io import from_code
from graphsum.models import DecodingConfig
from graphsum.models.baselines.code_transformer import DistanceAttention
from graphsum.models.baselines.levi import DenseSubBlock, edges_by_kind
from graphsum.models.baselines.syntactic_gcn import SyntacticConv
from graphsum.models.relative_attention import RelativeAttention
from graphsum.models.stacks import BiLSTM
from tests.systems import GRAPHS, Subject, graph_record


def record(edges, positions=None):
    count = max(max(edge) for edge in edges) + 1
    return graph_record(list("abcdefgh"[:count]), [(*edge, "r") for edge in edges], positions or [0] * count, ("t",))


TREE = record([(0, 1), (1, 2), (1, 3), (0, 4), (4, 5)])
CHAIN = record([(0, 1), (1, 2), (2, 3), (3, 4)])
CODE = Record(Code("def f(a):\n    return a.getName(g(1)) + b", "python"), ("t",))


@pytest.mark.parametrize("name", ["gcn", "gat", "local-transformer"])
@pytest.mark.parametrize("block", [True, False])
def test_a_gnn_layer_attends_to_ancestors_and_siblings_and_tells_them_apart(name, block):
    subject = Subject.encoding(TREE, {"name": name, "layers": 1, "block": block})
    assert subject.receptive_field(2) == [0, 1, 2, 3]
    assert any("feed_forward" in key for key in subject.network.encoder.state_dict()) == block
    x, batch, swapped = torch.randn(6, 32), subject.batch(), subject.batch()
    swapped.edge_type = 1 - swapped.edge_type
    assert not torch.allclose(*(subject.network.encoder(x, each).states for each in (batch, swapped)), atol=1e-3)


@pytest.mark.parametrize(
    ("encoder", "nodes"),
    [
        ({"name": "gat", "edges": "graph", "layers": 2}, [0, 1, 2]),
        ({"name": "syntactic-gcn", "layers": 1}, [0, 1]),
        ({"name": "syntactic-gcn", "layers": 1, "lstm_layers_above": 1}, [0, 1, 2, 3, 4]),
        ({"name": "graph-lstm", "steps": 3}, [0, 1, 2, 3]),
        ({"name": "ggnn", "steps": 2}, [0, 1, 2]),
        ({"name": "dcgcn", "sub_blocks": [1]}, [0, 1]),
        ({"name": "dcgcn", "sub_blocks": [2]}, [0, 1, 2, 3, 4]),  # through the global node
    ],
    ids=str,
)
def test_each_layer_or_step_reaches_one_edge_further(encoder, nodes):
    assert Subject.encoding(CHAIN, encoder).receptive_field(0) == nodes


@pytest.mark.parametrize("name", ["ggnn", "graph-lstm"])
def test_recurrent_steps_share_their_weights(name):
    few, many = (Subject.encoding(CHAIN, {"name": name, "steps": steps}).network.state_dict() for steps in (1, 5))
    torch.testing.assert_close(few, many)


def test_the_syntactic_gcn_has_a_matrix_by_direction_and_a_bias_and_gate_by_label():
    conv, x = SyntacticConv(4, num_roles=3), torch.randn(2, 4)
    along, against, own = conv.by_direction(conv.norm(x)).chunk(3, 1)

    def gated(vector):
        return vector[1:] * vector[0].sigmoid()

    expected = [
        gated(against[1] + conv.by_label[3 + 2]) + gated(own[0] + conv.by_label[6]),
        gated(along[0] + conv.by_label[2]) + gated(own[1] + conv.by_label[6]),
    ]
    torch.testing.assert_close(conv(x, torch.tensor([[0], [1]]), torch.tensor([2])), torch.stack(expected).relu())


def test_a_dense_sub_layer_reads_all_before_it():
    assert [layer.by_kind.in_features for layer in DenseSubBlock(12, 3, 4, 0.0).sub_layers] == [12, 16, 20]


@pytest.mark.parametrize(("graph", "pairs"), [(GRAPHS[1], [[0, 1], [1, 2]]), (GRAPHS[0], [[], []])])
def test_only_a_sentence_gets_edges_in_word_order(graph, pairs):
    assert edges_by_kind(Subject.encoding(graph, {"name": "ggnn"}, levi_graph=True).batch())[3].tolist() == pairs


def test_the_tree_lstm_is_the_child_sum_recursion():
    subject = Subject.encoding(TREE, {"name": "tree-lstm"})
    encoder, batch, x, expected = subject.network.encoder, subject.batch(), torch.randn(6, 32), {}

    def visit(node):
        children = [visit(child) for parent, child in TREE.content.edge_index.T.tolist() if parent == node]
        forget, gates = encoder.from_input(x[node]).split([32, 96])
        input_gate, output_gate, candidate = (
            gates + encoder.from_children(sum((h for h, _ in children), torch.zeros(32)))
        ).chunk(3)
        cell = input_gate.sigmoid() * candidate.tanh() + sum(
            (forget + encoder.from_child(h)).sigmoid() * c for h, c in children
        )
        expected[node] = output_gate.sigmoid() * cell.tanh()
        return expected[node], cell

    visit(0)
    found = encoder.compose(x, batch.parent, batch.depth)
    torch.testing.assert_close(found, torch.stack([expected[node] for node in range(6)]))


def test_code2seq_reads_a_path_and_its_two_leaves_and_draws_anew_only_in_training():
    subject = Subject.encoding(TREE, {"name": "code2seq"})
    pairs = subject.batch().paths.leaves.tolist()
    assert subject.receptive_field(pairs.index([2, 3])) == [1, 2, 3]
    assert subject.receptive_field(pairs.index([2, 5])) == [0, 1, 2, 4, 5]
    assert Subject.encoding(TREE, {"name": "code2seq-transformer"}).receptive_field(0) == list(range(6))

    subject = Subject.encoding(CODE, {"name": "code2seq", "paths": 8})
    for is_training in (False, True):
        subject.network.train(is_training)
        assert torch.equal(subject.batch().paths.leaves, subject.batch().paths.leaves) != is_training


def test_code_nn_has_no_context_and_an_lstm_has_all():
    assert Subject.encoding(TREE, {"name": "embeddings"}).receptive_field(0) == [2]
    assert Subject.encoding(TREE, {"name": "lstm"}).receptive_field(0) == [2, 3, 5]


def test_the_decoder_sees_the_states_of_both_joined_encoders():
    parts = [{"name": "lstm", "view": "calls"}, {"name": "tree-lstm"}]
    subject = Subject.encoding(CODE, {"name": "joined", "parts": parts}, all_tokens=True)
    batch = subject.batch()
    encoded, memory = subject.network.encode(batch)
    assert batch.node_token[encoded.node].tolist() == ["function_definition", "get", "Name", "g", *batch.node_token]
    assert memory.is_piece.sum() == torch.bincount(batch.piece_node)[encoded.node].sum()


def test_over_sbt_an_item_attends_to_the_items_of_related_nodes():
    subject = Subject.encoding(TREE, {"name": "ast-trans", "view": "sbt", "layers": 1})
    assert [subject.receptive_field(item) for item in (subject.batch().sbt.node == 2).nonzero().flatten()] == [
        [0, 1, 2, 3]
    ] * 4


def test_a_bilstm_layer_is_torchs_on_each_sequence():
    stack, x = BiLSTM(6, 4, 1, 0.0), torch.randn(8, 6)
    layer, reference = stack.layers[0], torch.nn.LSTM(6, 4, bidirectional=True)
    reference.load_state_dict(
        layer.forward_lstm.state_dict() | {f"{k}_reverse": v for k, v in layer.backward_lstm.state_dict().items()}
    )
    expected = [part + layer.output(reference(layer.norm(part))[0]) for part in x.split([5, 1, 2])]
    torch.testing.assert_close(stack(x, torch.tensor([5, 1, 2])), stack.norm(torch.cat(expected)))


def test_sequence_attention_has_three_terms_over_the_clamped_distance():
    attention, (query, key, value), place = RelativeAttention(4, 1, 2), torch.randn(3, 6, 4), torch.arange(6)
    (query_table, key_table, value_table), r = attention.tables, (place[:, None] - place).clamp(-2, 2)
    scores = query @ key.T + (query[:, None] * key_table[r + 2]).sum(-1) + (query_table[2 - r] * key).sum(-1)
    expected = ((scores / 12**0.5).softmax(1).unsqueeze(-1) * (value + value_table[r + 2])).sum(1)
    found = attention.attend(
        *(each[None, None] for each in (query, key, value)), torch.zeros(6), place[:, None] - place
    )
    torch.testing.assert_close(found[0, 0], expected)


@pytest.mark.parametrize("distance", range(5))
def test_each_distance_steers_the_code_transformer(distance):
    attention, qkv, bins = (
        DistanceAttention(4, 1),
        torch.randn(3, 1, 1, 3, 4),
        torch.zeros(5, 1, 3, 3, dtype=torch.uint8),
    )
    before = attention.attend(*qkv, torch.zeros(3), bins)
    bins[distance, 0, 1, 2] = 20
    assert (attention.attend(*qkv, torch.zeros(3), bins) != before).any(-1).flatten().tolist() == [False, True, False]


@pytest.mark.parametrize("name", ["gcn", "tree-lstm", "code2seq", "code-transformer", "transformer"])
def test_encoders_of_trees_refuse_other_graphs(name):
    subject = Subject.encoding(GRAPHS[0], {"name": name})
    subject.graphs[0].origin = "a.amr:1"
    with pytest.raises(InputError, match=r"a\.amr:1: this encoder reads trees"):
        subject.network.encoder.check(subject.graphs[0], subject.vocabulary.edge_roles(subject.graphs[0]))


def test_full_attention_refuses_a_graph_that_would_not_fit():
    encoder = Subject.encoding(TREE, {"name": "transformer", "view": "linearized"}).network.encoder
    encoder.check(labelled_graph(["a"] * 8000, [], [0] * 8000), [])
    with pytest.raises(InputError, match="has 8,001 nodes, and this encoder reads 8,000"):
        encoder.check(labelled_graph(["a"] * 8001, [], [0] * 8001), [])


@pytest.mark.parametrize("system", ["code/code2seq", "code/transformer-sbt"])
def test_embed_says_how_to_cut_a_tree_that_the_encoder_cannot_read(system):
    subject = Subject.of(system)
    model = Model(subject.network, subject.vocabulary, Preprocessing(), DecodingConfig())
    tree = from_code("x = x\n" * 2100, "python")
    with pytest.raises(InputError, match=r"this encoder reads .* max_nodes"):
        model.embed(tree)
    assert model.embed(tree, "mean", max_nodes=100).shape == (1, 32)
