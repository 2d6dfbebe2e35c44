import json
import pickle
import shutil
import warnings

import pytest
import safetensors.torch
import torch

import graphsum
from graphsum import GraphsumWarning, InputError
from graphsum.inference.model_folder import BUNDLED
from graphsum.io import from_code
from graphsum.models import DecodingConfig
from graphsum.text.pieces import END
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
    assert [len(states) for states in nodes] == [model.preprocess(graph).num_nodes for graph in GRAPHS]
    torch.testing.assert_close(
        model.embed(GRAPHS, pool="mean"), torch.stack([model.embed(graph)[0].mean(0) for graph in GRAPHS])
    )


def test_a_saved_model_needs_nothing_else(model, tmp_path):
    model.save(tmp_path)
    files = sorted(path.name for path in tmp_path.iterdir())
    assert files == ["README.md", "config.json", "tokenizer.json", "weights.safetensors"]
    (tmp_path / "README.md").unlink()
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


@pytest.mark.parametrize("bundled", [False, True])
@pytest.mark.parametrize("name", ["weights.safetensors", "tokenizer.json"])
def test_damage_that_still_parses_is_found(toy_run, tmp_path, bundled, name):
    shutil.copytree(BUNDLED if bundled else toy_run / "best", tmp_path, dirs_exist_ok=True)
    content = (tmp_path / name).read_bytes()
    half = len(content) // 2
    zeroed = content[:half] + bytes(len(content) - half)
    (tmp_path / name).write_bytes(content.replace(b'"block"', b'"clock"') if name == "tokenizer.json" else zeroed)
    with pytest.raises(InputError, match="checksum does not match"):
        graphsum.load(tmp_path)


@pytest.mark.parametrize("value", [torch.nan, torch.inf])
def test_weights_that_are_not_finite_are_refused(model, tmp_path, value):
    model.save(tmp_path)
    weights = {name: weight.clone() for name, weight in model.network.state_dict().items()}
    weights["embedding.table"][5, 0] = value
    safetensors.torch.save_file(weights, tmp_path / "weights.safetensors")
    with pytest.raises(InputError, match=r"embedding\.table holds NaN or infinity"):
        graphsum.load(tmp_path)


def test_a_model_that_gives_no_text_has_a_score_that_json_can_hold(toy_run, tmp_path):
    model = graphsum.load(toy_run)
    model.network.embedding.table.data.fill_(1e30)
    (tmp_path / "a.py").write_text(SOURCES[0])
    (result,) = model.summarize_files([tmp_path / "a.py"])
    assert (result["summary"], result["score"]) == ("", None)
    with pytest.raises(InputError, match="too large for"):
        model.save(tmp_path, torch.float16)


def test_embed_reads_the_whole_tree_and_generate_says_that_it_does_not(model):
    tree = from_code("def f(x):\n" + "    x = x\n" * 3000, "python")
    assert len(model.embed(tree)[0]) == tree.num_nodes > 9000
    assert len(model.embed(tree, max_nodes=50)[0]) == 50
    with pytest.raises(InputError, match="max_nodes must be at least 1"):
        model.embed(tree, max_nodes=0)
    with pytest.warns(GraphsumWarning, match=r"code was cut .* 1 of 2 inputs \(index 1\)") as caught:
        model.generate([GRAPHS[0], tree])
    assert caught[0].filename == __file__


@pytest.mark.parametrize("beam", [1, 4])
def test_only_a_text_that_is_cut_is_marked(model, beam):
    (text,) = model.generate(GRAPHS[0], beam=beam)
    length = len(model.vocabulary.encode(text))
    with warnings.catch_warnings(action="error", category=GraphsumWarning):
        ((whole,),) = model.generate(GRAPHS[0], n_best=1, beam=beam, max_length=length)
    assert (whole.text, whole.cut) == (text, False)
    with pytest.warns(GraphsumWarning, match="text was cut"):
        ((short,),) = model.generate(GRAPHS[0], n_best=1, beam=beam, max_length=length - 2)
    assert pickle.loads(pickle.dumps(short)).cut
    assert tuple(short) == (short.text, short.score)


def test_each_graph_has_its_own_room_by_default(toy_run, monkeypatch):
    model = graphsum.load(toy_run)
    model.decoding = DecodingConfig(beam=1)
    step = model.network.step
    monkeypatch.setattr(model.network, "step", lambda *args: step(*args).index_fill(-1, torch.tensor(END), -1e4))
    monkeypatch.setattr(model.vocabulary, "decode", lambda ids: str(len(ids)))
    long = from_code(f"f({', '.join('x' * 99)})", "python")
    with pytest.warns(GraphsumWarning, match="2 of 2"):
        assert model.generate([long, GRAPHS[0]]) == [str(3 * len(model.vocabulary.encode("f" + " x" * 99))), "256"]
