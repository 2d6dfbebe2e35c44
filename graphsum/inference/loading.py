"""The one place that chooses the class of a trained model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graphsum.inference.classifying import ClassificationModel, NodeClassificationModel
from graphsum.inference.finding import find_model
from graphsum.inference.misuse import MisuseModel
from graphsum.inference.model import Model
from graphsum.inference.naming import NamingModel
from graphsum.inference.retrieval.retrieving import RunReader
from graphsum.inference.trained_model import TrainedModel

MODELS: dict[str, type[TrainedModel[Any]]] = {
    model.task.name: model for model in (Model, ClassificationModel, NodeClassificationModel, NamingModel, MisuseModel)
}


def load_model(
    folders: Sequence[str | Path], device: str = "auto", trust_code: bool = False, read_run: RunReader | None = None
) -> Any:
    """The model of a folder, or the ensemble of several, in the class of its task.

    Args:
        read_run: Lets the model make a run's store for `decoding.neighbours`.
    """
    found = [find_model(folder) for folder in folders]  # once, since that may ask the hub
    model = MODELS[found[0].config().task.name].load_ensemble(found, device, trust_code)
    if isinstance(model, Model):
        model.read_run = read_run
    return model
