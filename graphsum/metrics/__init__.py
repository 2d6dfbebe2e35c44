"""Scores of texts against references, each from 0 to 100."""

from graphsum.metrics.scoring import DEFAULT_METRICS, METRICS, TOKENIZERS, Score, score

__all__ = ["DEFAULT_METRICS", "METRICS", "TOKENIZERS", "Score", "score"]
