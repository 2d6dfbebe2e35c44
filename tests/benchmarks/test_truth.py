import json
from types import SimpleNamespace

import numpy as np
import pytest
from ruamel.yaml import YAML

import graphsum
from benchmarks.truth.functions import Function, cross_scores, documented_functions, loses
from benchmarks.truth.matching import groups_by_file, matching
from benchmarks.truth.opposites import opposites, read_pairs
from benchmarks.truth.reading import KEY, SHEET, tally, write_sheet
from graphsum import InputError
from graphsum.datasets import Preprocessing
from graphsum.source.languages import LANGUAGES

NOUNS = "apples bricks clouds drums eagles ferns grapes horses islands".split()


def model_that(**methods):
    return SimpleNamespace(preprocessing=Preprocessing(), **methods)


@pytest.fixture
def functions(tmp_path):
    code = "".join(f'def count_{noun}(x):\n    """count the {noun}"""\n    return len(x)\n' for noun in NOUNS)
    (tmp_path / "large.py").write_text(code + 'def again(y):\n    """Count the apples."""\n    return y\n')
    (tmp_path / "small.py").write_text('def add(a, b):\n    """Add two numbers."""\n    return a + b\n')
    return documented_functions(tmp_path)


def test_a_group_is_from_one_file_and_its_summaries_differ(functions):
    (group,) = groups_by_file(functions, limit=5)
    assert len({function.summary for function in group}) == 8
    assert {function.summary for function in group} < {f"Count the {noun}." for noun in NOUNS}
    with pytest.raises(InputError, match="no file has 8"):
        groups_by_file(functions[:7], limit=5)


def test_a_model_that_reads_only_names_fails_without_them(functions):
    results = matching(graphsum.load(), groups_by_file(functions, limit=5))
    assert [results[condition]["errors"] for condition in ("with names", "names hidden")] == [0, 100]


def test_a_summary_competes_among_functions_and_a_function_among_summaries():
    group = [Function(f"def {name}(): return 1", "python", name.upper()) for name in "ab"]
    table = {("a", "A"): -1, ("a", "B"): -5, ("b", "A"): -2, ("b", "B"): -4}
    model = model_that(score=lambda graphs, texts: [table[a.name, b] for a, b in zip(graphs, texts, strict=True)])
    scores = cross_scores(model, [group], hide_names=False)
    np.testing.assert_array_equal([loses(scores, 1), loses(scores, 2)], [[[False, False]], [[False, True]]])


def test_opposites_parse_and_differ_without_their_names():
    pairs = read_pairs()
    assert len(pairs) >= 100
    assert {pair.functions[0].language for pair in pairs} == set(LANGUAGES)
    for _, (first, second) in pairs:
        graphs = [function.graph(model_that(), hide_name=True) for function in (first, second)]
        assert graphs[0].node_token != graphs[1].node_token, first.code
        assert first.summary != second.summary
        assert not {"«", "¦", "»"} & set(first.code + first.summary)


def test_a_model_that_ignores_the_code_errs_in_every_pair():
    results = opposites(model_that(score=lambda _, texts: [-float(sum(map(ord, text))) for text in texts]))
    assert results["with names"]["pairs_with_an_error"] == 100
    assert results["with names"]["errors"] == pytest.approx(50, abs=1)


def test_a_blind_reading_is_tallied_by_model(functions, tmp_path):
    models = {
        "old-model": model_that(generate=lambda graphs: ["no: # 1"] * len(graphs)),
        "new-model": model_that(generate=lambda graphs: ["no: # 1", *["null"] * (len(graphs) - 1)]),
    }
    write_sheet(models, functions, 5, tmp_path)
    text = (tmp_path / SHEET).read_text()
    assert "-model" not in text
    assert "count the" not in text.lower()
    assert list(json.loads((tmp_path / KEY).read_text())) == list(models)
    with pytest.raises(InputError, match="function 1 needs one of the labels"):
        tally(tmp_path)
    with pytest.raises(InputError, match="may hold labels"):
        write_sheet(models, functions, 5, tmp_path)

    entries = YAML().load(text)
    assert [len(entry["summaries"]) for entry in entries] == [1, 2, 2, 2, 2]
    for summary in (summary for entry in entries for summary in entry["summaries"]):
        summary["label"] = "more" if summary["text"] == "null" else "wrong"
    YAML().dump(entries, tmp_path / SHEET)
    assert tally(tmp_path) == {
        "functions": 5,
        "labels": {
            "old-model": {"more": 0, "name": 0, "wrong": 100},
            "new-model": {"more": 80, "name": 0, "wrong": 20},
        },
        "wrong_where_the_other_is_not": {"old-model": 4, "new-model": 0},
        "p": 0.125,
    }
