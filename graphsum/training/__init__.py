"""Configs, the training loop and run folders."""

from graphsum.training.config import Config
from graphsum.training.config_file import load_config
from graphsum.training.loop import Observer
from graphsum.training.tracking import train

__all__ = ["Config", "Observer", "load_config", "train"]
