import pytest
import torch

from graphsum.datasets import Preprocessing, collate
from graphsum.io import from_amr, from_code
from graphsum.models.views import VIEWS
from graphsum.text.vocabulary import Vocabulary, VocabularyConfig
from graphsum.transforms import LeviGraph
from graphsum.transforms.conversion import to_data, to_graphs
from tests.samples import FILES
from tests.systems import GRAPHS


def spelled(view, *graphs):
    graphs = to_graphs(graphs)
    batch = collate(graphs, Vocabulary.fit(graphs, VocabularyConfig(kind="words"), Preprocessing()))
    items, forms = VIEWS[view](batch), ("{}", "(", ")", "{}", "^{}")
    assert torch.equal(batch.batch[items.node], batch.batch[items.node].sort().values)
    return " ".join(forms[mark].format(batch.node_token[node]) for node, mark in zip(*items, strict=True))


def test_tokens_spell_the_code_and_calls_name_what_it_calls():
    graph = from_code("int f(int a) { /* no */ if (a > 0) return b.get(g(a)); }", "java", all_tokens=True)
    assert spelled("tokens", graph) == "int f ( int a ) { if ( a > 0 ) return b . get ( g ( a ) ) ; }"
    assert spelled("calls", graph, graph) == "method_declaration get g method_declaration get g"


@pytest.mark.parametrize("language", FILES)
def test_all_tokens_hold_no_comment_or_documentation(language):
    plain, full = (from_code(FILES[language][2], language, all_tokens=each) for each in (False, True))
    assert "(" in full.node_token
    texts = ([token for token, kind in zip(g.node_token, g.node_kind, strict=True) if kind] for g in (plain, full))
    assert {*next(texts), '"', "'"} >= set(next(texts))


def test_sbt():
    assert (
        spelled("sbt", to_data(GRAPHS[1].graph()), to_data(GRAPHS[3].graph()))
        == "( bark ( dogs ) dogs ( loudly ) loudly ) bark ( yes ) yes"
    )


def test_a_linearized_graph_names_every_edge_once():
    amr = from_amr("(w / want :A (b / boy :C-of (s / sing)) :B (g / go :A b))")
    text = spelled("linearized", LeviGraph()(amr), LeviGraph()(to_data(GRAPHS[2].graph())))
    assert (
        text
        == "( want ( :A ( boy ( ^:C ( ^sing ) ) ( ^:A ( ^go ( ^:B ^want ) ) ) ) ) ) ( sun ( B ( moon ) ) ) ( star )"
    )
