"""The folder beside this file is never regenerated: it stands for the models that users have."""

from pathlib import Path

import pytest

import graphsum
from graphsum.io import from_code
from tests.conftest import toy_record


def test_a_model_folder_of_format_1_gives_what_it_always_gave():
    model = graphsum.load(Path(__file__).parent / "format_1", "cpu")
    ((best,),) = model.generate([from_code(toy_record("count", "lemle")["code"], "python")], n_best=1)
    assert best == ("Count every lemle here.", pytest.approx(-0.08736, abs=1e-4))
