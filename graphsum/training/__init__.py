"""Training and evaluating runs."""

from graphsum.training.config import Config, load_config
from graphsum.training.evaluation import evaluate
from graphsum.training.loop import Observer, train

__all__ = ["Config", "Observer", "evaluate", "load_config", "train"]
