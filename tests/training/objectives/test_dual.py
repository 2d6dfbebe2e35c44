import math

import pytest
import torch
from safetensors.torch import load_file

from graphsum.training import train
from graphsum.training.objectives.dual import disagreement
from tests.systems import Subject, tiny


def test_disagreement_is_the_jensen_shannon_divergence_of_rows_and_columns():
    sharp, is_pair = 100 * torch.eye(3)[None], torch.ones(1, 3, 3, dtype=torch.bool)
    assert disagreement(sharp, sharp, is_pair) == pytest.approx(0, abs=1e-5)
    assert disagreement(sharp, sharp.roll(1, 2), is_pair) == pytest.approx(6 * math.log(2), abs=1e-4)
    is_pair[:, 2] = is_pair[:, :, 2] = False
    assert disagreement(sharp, sharp.roll(1, 2) * ~is_pair + sharp, is_pair) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("term", ["probability", "attention"])
def test_each_dual_loss_moves_both_models_and_is_a_sum_over_examples(term):
    subject, config = Subject.of("code/dual-model"), tiny("code/dual-model")
    dual = config.objective.build(config.model, subject.vocabulary, 0.0)
    terms, nll = dual.terms(subject.network, subject.batch())
    torch.testing.assert_close(nll, subject.network(subject.batch()).nll)
    alone = sum(dual.terms(subject.network, subject.batch(slice(row, row + 1)))[0][term] for row in range(4))
    torch.testing.assert_close(terms[term], alone, rtol=1e-3, atol=1e-3)
    terms[term].backward()
    assert all(decoder.queries[-1].weight.grad.any() for decoder in (subject.network.decoder, dual.decoder))
    assert dual.code_model.lstm.weight_hh_l0.grad is None


def test_a_run_with_an_objective_of_its_own_resumes_exactly(toy_config, tmp_path):
    for name, stops in {"whole": [4], "broken": [2, 4]}.items():
        for steps in stops:
            settings = "objective.name=dual", "model.decoder={name: lstm}", "training.metric=loss"
            train(toy_config(tmp_path / name, *settings, f"training.max_steps={steps}"))
    whole, broken = (load_file(tmp_path / name / "last.safetensors") for name in ("whole", "broken"))
    assert any(name.startswith("objective.") for name in whole)
    torch.testing.assert_close(whole, broken, rtol=0, atol=0)
