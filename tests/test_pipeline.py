import json
import shutil

import pytest
import torch

import graphsum
from graphsum import InputError
from graphsum.io import from_code
from tests.conftest import toy_record

SOURCES = [
    toy_record("count", "lemle")["code"],
    "def f(a): return [a, 1, 2, 3]",
    toy_record("print", "drupe")["code"],
    "x",
]
GRAPHS = [from_code(source, "python") for source in SOURCES]


@pytest.fixture(scope="module")
def model(toy_run):
    return graphsum.load(toy_run)


def test_a_word_that_training_never_saw_is_copied(model, toy_folder):
    record = toy_record("remove", "kemup")
    assert "kemup" not in (toy_folder / "train.jsonl").read_text()
    assert model.summarize(record["code"], "python") == "Remove one kemup here."


def test_a_list_gives_a_list_in_order(model):
    assert model.summarize(SOURCES, "python") == [model.summarize(source, "python") for source in SOURCES]
    assert model.summarize([], "python") == []
    with pytest.raises(InputError, match=r"source\[1\]:1: syntax error"):
        model.summarize(["x", "def f(:"], "python")


def test_n_best_texts_differ_and_do_not_depend_on_the_batch(model):
    for graph, best in zip(GRAPHS, model.generate(GRAPHS, n_best=3), strict=True):
        texts, scores = zip(*best, strict=True)
        assert len(set(texts)) == 3
        assert list(scores) == sorted(scores, reverse=True)
        (alone,) = model.generate([graph], n_best=3)
        assert [(text, pytest.approx(score, abs=1e-4)) for text, score in alone] == best


def test_a_sum_of_4000_terms_is_summarized_from_its_beginning(model, tmp_path):
    (tmp_path / "a.py").write_text(f"def count_all(x):\n    return {' + '.join(['x'] * 4000)}")
    (result,) = model.summarize_files([tmp_path / "a.py"])
    assert result["truncated"]
    assert result["summary"]


def test_embed(model):
    nodes = model.embed(GRAPHS)
    assert [len(states) for states in nodes] == [model.preprocessing.graph(graph).num_nodes for graph in GRAPHS]
    torch.testing.assert_close(
        model.embed(GRAPHS, pool="mean"), torch.stack([model.embed(graph)[0].mean(0) for graph in GRAPHS])
    )


def test_a_saved_model_needs_nothing_else(model, tmp_path):
    model.save(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["config.json", "tokenizer.json", "weights.safetensors"]
    assert graphsum.load(tmp_path).generate(GRAPHS, n_best=2) == model.generate(GRAPHS, n_best=2)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.json", json.dumps({"format_version": 99}), "needs a newer graphsum"),
        ("config.json", "{", "damaged"),
        ("tokenizer.json", "{}", "damaged"),
        ("weights.safetensors", "cut", "damaged"),
    ],
)
def test_a_bad_folder_gets_a_message(toy_run, tmp_path, name, content, message):
    shutil.copytree(toy_run / "best", tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        graphsum.load(tmp_path)
