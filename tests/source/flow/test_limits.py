"""Code that is huge, deep, cut or broken."""

import random

import numpy as np
import pytest

from graphsum.graph.trees import truncate
from graphsum.source.code_graphs import code_graph
from graphsum.source.flow import Analysis
from graphsum.source.languages import LANGUAGES
from tests.source.flow import test_control_flow, test_data_flow, test_variables

COUNT = 2000


def analysed(body, language="java"):
    return Analysis(code_graph(f"void f(int x) {{ {body} }}", language, "raise"))


def test_thousands_of_uses_get_exactly_their_edges():
    analysis = analysed("x = x + 1; " * COUNT)
    assert analysis.same_name().shape[1] == analysis.data_flow().shape[1] == 2 * COUNT
    assert analysis.control_flow().shape[1] == COUNT - 1


def test_one_read_keeps_thousands_of_writes():
    assert analysed("if (a) x = 1; " * COUNT + "g(x);").data_flow().shape[1] == COUNT + 1


def test_each_of_thousands_of_reads_keeps_its_nearest_writes():
    analysis = analysed("if (a) x++; " * COUNT)
    writes = analysis.variables().is_write.nonzero()[0]
    source, target = analysis.data_flow()
    assert len(source) <= 128 * COUNT
    assert source[target == writes[-1]].tolist() == writes[-129:-1].tolist()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if (a) {", "}"),
        ("if (a) g(); else ", ""),
        ("while (a) {", "}"),
        ("try {", "} finally { g(); }"),
        ("g(y -> {", "});"),
        ("switch (a) { case 1:", "}"),
    ],
)
def test_statements_nest_thousands_deep(before, after):
    analysis = analysed(before * COUNT + "g(); g(x);" + after * COUNT)
    assert analysis.data_flow().shape[1] == 1
    assert 0 < analysis.control_flow().shape[1] < 4 * COUNT


@pytest.mark.parametrize(("before", "after"), [("a && ", ""), ("!(", ")"), ("a ? 1 : ", ""), ("b = ", ""), ("g(", ")")])
def test_expressions_nest_thousands_deep(before, after):
    analysis = analysed(f"if ({before * COUNT}x{after * COUNT}) g();")
    first, *_, last = np.flatnonzero(analysis.variables().is_local)
    assert [first, last] in analysis.data_flow().T.tolist()


@pytest.mark.parametrize("language", LANGUAGES)
def test_cut_and_broken_code_still_joins_only_names_of_one_spelling(language):
    chance = random.Random(0)
    modules = (test_control_flow, test_data_flow, test_variables)
    for source, _ in (case for module in modules for case in module.CASES[language]):
        whole = code_graph(source, language, "raise")
        whole.signature_mask = None
        gap = chance.randrange(len(source))
        broken = code_graph(source[:gap] + source[gap + 3 :], language, "keep")
        for graph in (broken, *(truncate(whole, chance.randint(1, whole.num_nodes)) for _ in range(3))):
            analysis = Analysis(graph)
            tokens = np.array(graph.node_token)[analysis.same_name()]
            assert (tokens[0] == tokens[1]).all()
            assert (analysis.variables().variable[analysis.data_flow()] >= 0).all()
            assert (analysis.control_flow() < graph.num_nodes).all()
