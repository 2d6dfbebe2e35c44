"""What a run says of itself in its model's card."""

from typing import Any

from graphsum.inference.model_card import table
from graphsum.training.config import Config
from graphsum.training.trainer import Trainer


def training_section(trainer: Trainer, entry: dict[str, Any]) -> str:
    """For the model of one entry of metrics.jsonl. Of a user's own data it gives only the size."""
    config = trainer.config
    name = config.data.name
    facts = {
        "Data": f"`{name}`" if name else "the author's own files",
        "Examples": f"{len(trainer.training):,} for training, {len(trainer.validation):,} for validation",
        "Started from": _starting_point(config),
        "Steps": f"{entry['step']:,}, which are {entry['epoch']:.3g} epochs",
        "Time": f"{entry['minutes']:.1f} minutes on {trainer.processes.count} × {trainer.device.type}",
        "Optimizer": f"`{config.optimizer.name}`, at a learning rate of {config.optimizer.learning_rate:g}",
        "Seed": config.seed,
        **{f"Validation {metric}": f"{value:.2f}" for metric, value in entry["valid"].items()},
    }
    caution = "The validation data chose this model, and any text was decoded greedily, so these are no test scores."
    return f"{table(facts)}\n\n{caution}\n"


def _starting_point(config: Config) -> str:
    if config.start_from:
        return "another graphsum model"
    return "its backbone" if config.model.backbone else "random weights"
