"""Configs, the training loop and run folders."""

from graphsum.training.config import Config
from graphsum.training.config_file import load_config
from graphsum.training.loop import train
from graphsum.training.observer import Observer

__all__ = ["Config", "Observer", "load_config", "train"]
