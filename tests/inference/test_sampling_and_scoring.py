import json

import pytest
import torch
from typer.testing import CliRunner

import graphsum
from graphsum import InputError
from graphsum.cli import app
from graphsum.io import from_code, from_record
from tests.conftest import toy_record
from tests.inference.test_model import GRAPHS, SOURCES

pytestmark = pytest.mark.filterwarnings("ignore:the text was cut")

HOT = {"sample": True, "temperature": 3.0, "top_p": 0.95}


@pytest.fixture(scope="module")
def model(toy_run):
    return graphsum.load(toy_run)


def test_a_seed_gives_the_same_texts_in_any_batch_and_leaves_torch_alone(model):
    before = torch.get_rng_state()
    texts = model.generate(GRAPHS, seed=1, **HOT)
    assert torch.get_rng_state().equal(before)
    assert model.generate(GRAPHS[::-1], seed=1, **HOT) == texts[::-1]
    assert [model.summarize(source, "python", seed=1, **HOT) for source in SOURCES] == texts
    assert set(model.generate(GRAPHS, seed=2, **HOT)).isdisjoint(texts)
    several = model.generate(GRAPHS, n_best=3, seed=1, **HOT)
    for graph, samples in zip(GRAPHS, several, strict=True):
        (alone,) = model.generate(graph, n_best=3, seed=1, **HOT)
        assert [(text, pytest.approx(score, abs=1e-3)) for text, score in alone] == samples


def test_without_a_seed_samples_follow_torch(model):
    torch.manual_seed(0)
    texts = model.generate([GRAPHS[0]] * 3, **HOT)
    assert len({*texts, *model.generate(GRAPHS[0], **HOT)}) == 4
    torch.manual_seed(0)
    assert model.generate([GRAPHS[0]] * 3, **HOT) == texts


def test_the_narrowest_nucleus_is_greedy(model):
    assert model.generate(GRAPHS, n_best=1, sample=True, top_p=1e-9) == model.generate(GRAPHS, n_best=1, beam=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample": True, "temperature": 0}, "temperature: .* greater than 0"),
        ({"sample": True, "temperature": float("nan")}, "temperature: .* finite"),
        ({"sample": True, "top_p": 0}, "top_p: .* greater than 0"),
        ({"sample": True, "top_p": 1.5}, "top_p: .* less than or equal to 1"),
        ({"sample": True, "seed": -1}, "seed: "),
        ({"sample": True, "beam": 4}, "sampling has no beam"),
        ({"sample": True, "n_best": 0}, "n_best must be at least 1"),
        ({"sample": True, "temprature": 2}, "did you mean 'temperature'"),
        ({"temperature": 0.8}, "temperature is only for sampling"),
        ({"seed": 0}, "seed is only for sampling"),
    ],
)
def test_bad_options(model, options, message):
    with pytest.raises(InputError, match=message):
        model.generate([], **options)


def test_the_command_samples_as_python_does(model, toy_run, toy_folder):
    file = toy_folder / "valid.jsonl"
    options = ["--sample", "--temperature=3", "--top-p=0.95", "--seed=1", "--device=cpu"]
    result = CliRunner().invoke(app, ["generate", str(file), f"--model={toy_run}", "--json", *options])
    graphs = [from_record(json.loads(line)) for line in file.read_text().splitlines()]
    assert [json.loads(line)["text"] for line in result.stdout.splitlines()] == model.generate(graphs, seed=1, **HOT)


def test_score_agrees_with_the_search(model):
    graphs = [from_code(toy_record(verb, "kemup")["code"], "python") for verb in ("count", "remove")]
    best = [beam[0] for beam in model.generate(graphs, n_best=1, length_penalty=0)]
    scores = model.score(graphs, [each.text for each in best])
    assert scores == pytest.approx([each.score for each in best], abs=1e-4)
    assert model.score(graphs[1], best[1].text) == pytest.approx(scores[1:], abs=1e-4)


def test_score_reads_whole_texts(model):
    long = "Count every word here. " * model.preprocessing.max_target_length
    empty, whole, longer = model.score([GRAPHS[0]] * 3, ["", long, f"{long} Łódź"])
    assert 0 > empty > whole > longer


def test_score_needs_a_text_for_each_graph(model):
    assert model.score([], []) == []
    with pytest.raises(InputError, match="got 1 for 4"):
        model.score(GRAPHS, "four")
    with pytest.raises(InputError, match="text 0 is a list"):
        model.score(GRAPHS[0], [["Two.", "Texts."]])
