"""Evaluating and comparing runs."""

from graphsum.experiments.comparison import Comparison, compare
from graphsum.experiments.evaluation import Evaluation, evaluate
from graphsum.experiments.system import System

__all__ = ["Comparison", "Evaluation", "System", "compare", "evaluate"]
