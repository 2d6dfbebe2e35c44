"""Evaluating and comparing runs."""

from graphsum.experiments.comparison import compare
from graphsum.experiments.evaluation import evaluate

__all__ = ["compare", "evaluate"]
