import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphsum.datasets import Preprocessing, batches_by_size, collate
from graphsum.datasets.batching import batches_by_nodes, count_batches_by_nodes, training_parts
from graphsum.io import from_triples
from graphsum.text.vocabulary import Vocabulary, VocabularyConfig
from graphsum.transforms.conversion import to_graph, to_graphs

VOCABULARY = Vocabulary.fit(to_graphs(from_triples([("a", "x", "b")])), VocabularyConfig(), Preprocessing())


@given(st.lists(st.integers(1, 200), max_size=300), st.integers(1, 9), st.booleans())
def test_every_example_is_in_exactly_one_batch(sizes, batch_size, shuffled):
    batches = batches_by_size(np.array(sizes), batch_size, np.random.default_rng(0) if shuffled else None)
    assert sorted(row for batch in batches for row in batch) == list(range(len(sizes)))
    assert len(batches) == -(-len(sizes) // batch_size)


def test_batches_need_little_padding():
    random = np.random.default_rng(0)
    sizes = random.integers(1, 200, 4096)
    assert sum(sizes[batch].max() * len(batch) for batch in batches_by_size(sizes, 32, random)) < 1.1 * sizes.sum()


@given(st.lists(st.lists(st.tuples(*[st.text("abx", min_size=1, max_size=3)] * 3), min_size=1), min_size=1))
def test_each_graph_can_be_read_back_from_its_batch(triple_sets):
    graphs = [from_triples(triples) for triples in triple_sets]
    batch, first = collate(to_graphs(graphs), VOCABULARY), 0
    for row, graph in enumerate(graphs):
        nodes, is_own = (batch.batch == row).nonzero().flatten(), batch.batch[batch.edge_index[0]] == row
        assert [VOCABULARY.decode(batch.piece_id[batch.piece_node == n].tolist()) for n in nodes] == graph.node_token
        assert (batch.edge_index[:, is_own] - first).equal(graph.edge_index)
        assert batch.edge_role[is_own].tolist() == VOCABULARY.edge_roles(to_graph(graph)).tolist()
        first += graph.num_nodes


def test_only_a_training_batch_that_is_mostly_padding_is_divided():
    def sizes(words):
        graphs = [from_triples([("a " * count, "x", "b")]) for count in words]
        parts = training_parts(
            np.arange(len(graphs))[:, None], lambda rows: collate([to_graph(graphs[row]) for row in rows], VOCABULARY)
        )
        return [len(part.is_sentence) for part in parts]

    assert sizes([1] * 30 + [40_000] + [1] * 33) == [63, 1]
    assert sizes([1] * 63 + [100]) == [64]
    assert sizes([300, 600] * 64) == [128]


@given(st.lists(st.integers(1, 300), min_size=1, max_size=200), st.integers(1, 400), st.booleans())
def test_batches_by_nodes_hold_each_graph_once_and_are_always_as_many(sizes, batch_nodes, shuffled):
    sizes = np.array(sizes)
    batches = batches_by_nodes(sizes, batch_nodes, np.random.default_rng(0) if shuffled else None)
    assert sorted(np.concatenate(batches)) == list(range(len(sizes)))
    assert len(batches) == count_batches_by_nodes(sizes, batch_nodes)
    assert all(0 < np.minimum(sizes[batch], batch_nodes).sum() <= 2 * batch_nodes for batch in batches)
