"""Only a graph that says it is a sentence gets edges between neighbouring words."""

import json

import pytest

from graphsum.datasets import GraphDataset, Preprocessing, collate
from graphsum.io import from_amr, from_conllu, from_networkx, from_triples, to_networkx
from graphsum.models.baselines.levi import edges_by_kind
from graphsum.text.vocabulary import Vocabulary, VocabularyConfig
from graphsum.transforms.conversion import to_graphs

LEVI = Preprocessing(levi_graph=True)
SENTENCE = "1\tdogs\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tbark\t_\t_\t_\t_\t0\troot\t_\t_\n"


def next_word_edges(graphs):
    graphs = [LEVI.apply(graph) for graph in to_graphs(graphs)]
    return edges_by_kind(collate(graphs, Vocabulary.fit(graphs, VocabularyConfig(), LEVI)))[3].t().tolist()


@pytest.mark.parametrize("convert", [lambda graph: graph, lambda graph: from_networkx(to_networkx(graph))])
def test_an_amr_chain_and_triples_are_no_sentences(convert):
    chain = from_amr("(a / see :ARG1 (b / dog :mod (c / big)))")
    graphs = [chain, from_conllu(SENTENCE), from_triples([("a", "r", "b")])]
    assert next_word_edges([convert(graph) for graph in graphs]) == [[5, 6]]


def test_files_say_so_through_the_cache(tmp_path):
    record = {"nodes": ["dogs", "bark"], "edges": [[1, 0, "nsubj"]]}
    records = [record | {"positions": [0, 1]}, record | {"is_sentence": True}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "b.conllu").write_text(SENTENCE)
    dataset = GraphDataset([tmp_path / "a.jsonl", tmp_path / "b.conllu"], preprocessing=LEVI, workers=1)
    assert next_word_edges(list(dataset)) == [[3, 4], [6, 7]]
