"""What a run learns. A config's `task.name` chooses it."""

from typing import Annotated

from graphsum.settings import BY_NAME, named_by_default
from graphsum.training.tasks.text import TextConfig

TaskConfig = Annotated[TextConfig, BY_NAME, named_by_default("task")]
