"""Evaluating and comparing runs."""

from graphsum.experiments.comparison import Comparison, System, compare
from graphsum.experiments.evaluation import Evaluation, evaluate

__all__ = ["Comparison", "Evaluation", "System", "compare", "evaluate"]
