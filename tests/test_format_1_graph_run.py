"""The folder format_1_graph_run is never regenerated: it stands for users' Graph Transformers with role features."""

import shutil
from pathlib import Path

import pytest

import graphsum
from graphsum.io import from_record
from graphsum.training import load_config, train

FOLDER = Path(__file__).parent / "format_1_graph_run"


@pytest.mark.filterwarnings("ignore:the text was cut")
def test_its_model_gives_what_it_always_gave():
    edges = [[0, 1, "in"], [0, 1, "by"], [0, 2, "is"], [2, 2, "is"]]
    graph = from_record({"nodes": ["Oslo", "Bern", "town"], "edges": edges})
    ((best,),) = graphsum.load(FOLDER / "run", "cpu").generate([graph], n_best=1)
    assert best == ("lo", pytest.approx(-0.96326, abs=1e-4))


def test_it_resumes_with_the_losses_that_it_always_had(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "copy"))
    best = train(load_config("tiny.yaml", ["training.max_epochs=12"])).best
    assert best["step"] == 24
    assert best["train"]["loss"] == pytest.approx(1.960336, abs=1e-4)
    assert best["valid"]["loss"] == pytest.approx(1.769612, abs=1e-4)
