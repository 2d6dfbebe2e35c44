import shutil
from pathlib import Path

import numpy as np
import pytest

from benchmarks.graph_analysis import attention_distances, lead_by_property, properties
from graphsum.experiments.finished_run import FinishedRun
from graphsum.io import from_amr


def test_properties_of_a_graph_with_one_reentrancy():
    graph = from_amr("(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b :time (n / now)))")
    assert properties(graph) == {"nodes": 4, "diameter": 2, "reentrancies": 1}


def test_a_lead_that_grows_with_the_property():
    values, theirs = np.repeat([1, 2, 3, 4], 2), np.arange(8.0)
    result = lead_by_property(values, theirs + 2 * values + np.tile([-1, 1], 4), theirs)
    assert [(entry["range"], entry["graphs"], entry["lead"]) for entry in result["bins"]] == [
        ("1", 2, 2), ("2", 2, 4), ("3", 2, 6), ("4", 2, 8),
    ]  # fmt: skip
    assert result["bins"][0]["chrf++"] == [2.5, 0.5]
    assert result["bins"][0]["margin"] == pytest.approx(1.96)
    assert result["lead's slope"] == pytest.approx(2)
    assert result["slope's margin"] == pytest.approx(1.96 * np.sqrt(8 / 6 / 10))


def test_each_head_gets_a_mean_distance(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[1] / "format_1_graph_run", tmp_path / "copy"))
    (layer,) = attention_distances(FinishedRun(Path("run")))
    assert len(layer) == 2
    assert all(0 < distance < 2 for distance in layer)
