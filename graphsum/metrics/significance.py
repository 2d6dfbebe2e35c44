"""Whether one system's lead could be the luck of the test set."""

from collections.abc import Sequence

import numpy as np

from graphsum.metrics.scoring import Score

RESAMPLES = 1000


def paired_bootstrap(first: Sequence[Score], second: Sequence[Score]) -> float:
    """The two-sided p-value of the difference between two systems' means over their runs (Koehn, 2004).

    All runs are scored on the same examples, and each resample draws the same ones for all.
    """
    count = len(first[0].per_example)
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    weights = np.vstack([np.ones(count), draws])
    ours, theirs = (np.mean([_reweighted(score, weights) for score in side], axis=0) for side in (first, second))
    observed = (ours - theirs)[0]
    resampled = (ours - theirs)[1:]
    return float((np.count_nonzero(np.abs(resampled - observed) >= abs(observed)) + 1) / (RESAMPLES + 1))


def _reweighted(score: Score, weights: np.ndarray) -> np.ndarray:
    """The score of each resample. Corpus BLEU is computed anew, and any other is the mean of the examples' own."""
    if score.weights:
        totals = weights @ np.array(score.weights)
        return weights @ np.multiply(score.per_example, score.weights) / np.where(totals, totals, 1)
    if not score.bleu_counts:
        return weights @ np.array(score.per_example) / weights.shape[1]
    sums = weights @ np.array(score.bleu_counts)
    matches = sums[:, :4]
    totals = sums[:, 4:8]
    length = sums[:, 8]
    reference_length = sums[:, 9]
    brevity = np.exp(np.minimum(0.0, 1 - reference_length / np.maximum(length, 1)))
    return 100 * brevity * (matches / np.maximum(totals, 1)).prod(1) ** 0.25
