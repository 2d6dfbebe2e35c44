"""What a run learns. A config's `task.name` chooses it."""

from graphsum.training.tasks.base import Task
from graphsum.training.tasks.classification import ClassificationTask, NodeClassificationTask
from graphsum.training.tasks.misuse import VariableMisuseTask
from graphsum.training.tasks.names import NamePredictionTask
from graphsum.training.tasks.text import TextTask

TASKS: dict[str, type[Task]] = {
    "text": TextTask,
    "classification": ClassificationTask,
    "node-classification": NodeClassificationTask,
    "name-prediction": NamePredictionTask,
    "variable-misuse": VariableMisuseTask,
}
