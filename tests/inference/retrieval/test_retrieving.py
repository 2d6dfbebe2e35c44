import json
import shutil

import pytest
import torch

import graphsum
from graphsum import GraphsumWarning, InputError
from graphsum.experiments import compare, evaluate
from graphsum.inference.model import Model
from graphsum.inference.retrieval import store
from graphsum.io import from_code
from graphsum.training import load_config, train
from tests.conftest import TINY_CONFIG

pytestmark = pytest.mark.filterwarnings("ignore:the text was cut")

NOUNS = "apple brick cloud drum eagle fern grape horse island jacket kettle lemon".split()
CODES = [f"def {noun}(x): return x" for noun in NOUNS]
# Nothing in a function hints at its text, so a network that has hardly trained can only look it up.
TEXTS = [f"{first} and {second}" for first, second in zip(NOUNS[3:] + NOUNS, NOUNS[::-1], strict=False)]


def configure(folder, *overrides):
    budget = ["training.max_steps=3", "training.metric=loss", "model.decoder.copying=false"]
    return load_config(folder / "tiny.yaml", [f"data.root={folder}", f"output={folder / 'run'}", *budget, *overrides])


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("neighbours")
    rows = [{"code": code, "language": "python", "summary": text} for code, text in zip(CODES, TEXTS, strict=True)]
    for split in ("train", "valid", "test"):
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "tiny.yaml").write_text(TINY_CONFIG)
    train(configure(folder))
    return folder


@pytest.fixture
def run(trained, tmp_path):
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
    config = tmp_path / "run/config.yaml"
    config.write_text(config.read_text().replace(str(trained), str(tmp_path)))
    return tmp_path / "run"


def summaries(folder, **decoding):
    return graphsum.load(folder).summarize(CODES, "python", **decoding)


def test_it_is_off_by_default_and_makes_its_store_on_first_use(run):
    assert not set(summaries(run)) & set(TEXTS)
    assert not (run / "neighbours.safetensors").exists()
    with pytest.raises(InputError, match=r"load it with graphsum\.load"):
        Model.load(run).summarize(CODES, "python", neighbours=1)
    assert summaries(run, neighbours=1) == TEXTS
    assert Model.load(run).summarize(CODES, "python", neighbours=1) == TEXTS
    assert summaries([run, run / "best"], neighbours=1) == TEXTS


def test_the_search_and_score_give_a_text_the_same_probability(run):
    model = graphsum.load(run)
    graphs = [from_code(code, "python") for code in CODES[:3]]
    texts, scores = zip(*(best for (best,) in model.generate(graphs, 1, neighbours=4, length_penalty=0)), strict=True)
    assert model.score(graphs, texts, neighbours=4) == pytest.approx(scores, abs=1e-2)
    assert max(model.score(graphs, texts)) < min(scores)


def test_training_leaves_a_store_that_needs_no_data_and_follows_the_best_model(run):
    train(configure(run.parent, "decoding.neighbours=1"))
    first = (run / "neighbours.safetensors").read_bytes()
    train(configure(run.parent, "decoding.neighbours=1", "training.max_steps=12"))
    assert (run / "neighbours.safetensors").read_bytes() != first
    (run.parent / "train.jsonl").unlink()
    assert summaries(run) == TEXTS

    model = graphsum.load(run)
    with torch.no_grad():
        model.network.embedding.table.mul_(2)
    model.save(run / "best")
    with pytest.raises(InputError, match=r"needs the run's data.*train\.jsonl"):
        summaries(run)


def test_a_damaged_store_is_made_again_but_not_from_other_data(run):
    (run / "neighbours.safetensors").write_bytes(b"damaged")
    assert summaries(run, neighbours=1) == TEXTS
    (run / "neighbours.safetensors").unlink()
    (run.parent / "train.jsonl").write_text(json.dumps({"code": CODES[0], "language": "python", "summary": "Other."}))
    with pytest.raises(InputError, match="training data, and that has changed"):
        summaries(run, neighbours=1)


def test_a_bare_model_folder_refuses_it(run, tmp_path):
    train(configure(run.parent, "decoding.neighbours=2"))
    bare = shutil.copytree(run / "best", tmp_path / "bare/best")
    for folder, decoding in ((bare, {}), (None, {"neighbours": 2})):
        with pytest.raises(InputError, match="needs a run folder"):
            summaries(folder, **decoding)
    assert summaries(bare, neighbours=0) == summaries(run, neighbours=0)


def test_the_store_is_bounded(run, monkeypatch):
    monkeypatch.setattr(store, "MAX_BYTES", 64 * 50)
    monkeypatch.setattr("graphsum.inference.trained_model._BATCH_SIZE", 2)
    with pytest.warns(GraphsumWarning, match="keeps a random part"):
        (made,) = graphsum.load(run).stores()
    assert 20 < len(made.index.keys) <= 50


@pytest.mark.parametrize("file", [None, "test.jsonl"])
def test_it_is_a_row_in_a_comparison(run, file):
    for neighbours in (None, 1):
        evaluate(run, file and run.parent / file, metrics=["bleu-cn"], neighbours=neighbours)
    scores = {system.name: system.scores["bleu-cn"] for system in compare([run], metrics=["bleu-cn"]).systems}
    assert scores["run"][0] < 50
    assert scores["run, 1 neighbour"] == [pytest.approx(100)]
