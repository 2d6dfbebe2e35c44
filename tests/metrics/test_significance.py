import numpy as np
import pytest

from graphsum.metrics import Score, score
from graphsum.metrics.significance import _reweighted, paired_bootstrap


def scored(values):
    return Score(float(np.mean(values)), "", list(values))


def test_it_is_paired_and_agrees_with_the_normal_approximation():
    random = np.random.default_rng(0)
    difficulty, noise = 50 * random.random(400), random.normal(size=400)
    noise = (noise - noise.mean()) / noise.std()
    assert paired_bootstrap([scored(difficulty)], [scored(difficulty)]) == 1
    assert paired_bootstrap([scored(difficulty + 0.01)], [scored(difficulty)]) < 0.002
    seeds = [scored(difficulty + noise + 1.96 / 20 + offset) for offset in (-3, 3)]
    assert paired_bootstrap([scored(difficulty)], seeds) == pytest.approx(0.05, abs=0.02)


def test_corpus_bleu_of_a_resample_is_that_of_the_repeated_lines():
    pairs = [("a b c d e", "a b c d f g"), ("x y", "x y z"), ("p q r s", "p q r s")]
    found = _reweighted(score(*zip(*pairs, strict=True), ["bleu"])["bleu"], np.array([[2, 1, 0]]))
    assert found[0] == pytest.approx(score(*zip(pairs[0], pairs[0], pairs[1], strict=True), ["bleu"])["bleu"].value)
