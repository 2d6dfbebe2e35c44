"""How each task makes its examples from records. A config's `task` section is one of these classes."""

from typing import Annotated

from graphsum.examples.base import TaskSettings
from graphsum.examples.labels import ClassificationConfig, NodeClassificationConfig
from graphsum.examples.misuse import VariableMisuseConfig
from graphsum.examples.names import NamePredictionConfig
from graphsum.examples.text import TextConfig
from graphsum.settings import BY_NAME, named_by_default

AnyTask = TextConfig | ClassificationConfig | NodeClassificationConfig | NamePredictionConfig | VariableMisuseConfig
TaskConfig = Annotated[AnyTask, BY_NAME, named_by_default("task")]

__all__ = ["AnyTask", "TaskConfig", "TaskSettings", "TextConfig"]
