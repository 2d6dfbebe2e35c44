"""Training, evaluating and comparing runs."""

from graphsum.training.comparison import compare
from graphsum.training.config import Config
from graphsum.training.config_file import load_config
from graphsum.training.evaluation import evaluate
from graphsum.training.loop import Observer, train

__all__ = ["Config", "Observer", "compare", "evaluate", "load_config", "train"]
