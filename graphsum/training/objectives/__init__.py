"""What training minimizes. An objective's own weights are in the checkpoint, and not in the model."""

from typing import Annotated

from graphsum.settings import BY_NAME, named_by_default
from graphsum.training.objectives.actor_critic import ActorCriticConfig
from graphsum.training.objectives.dual import DualConfig
from graphsum.training.objectives.likelihood import LikelihoodConfig
from graphsum.training.objectives.matching import MatchingConfig

AnyObjective = LikelihoodConfig | MatchingConfig | DualConfig | ActorCriticConfig
ObjectiveConfig = Annotated[AnyObjective, BY_NAME, named_by_default("objective")]
