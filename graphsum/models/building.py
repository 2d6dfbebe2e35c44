"""The one place that chooses a config's generator."""

from graphsum.models.config import ModelConfig
from graphsum.models.generator import Generator
from graphsum.models.graph_to_sequence import GraphToSequence
from graphsum.text.vocabulary import Vocabulary


def build_generator(config: ModelConfig, vocabulary: Vocabulary) -> Generator:
    """The generator that a config's `model` section describes, with random weights."""
    return GraphToSequence(config, vocabulary.sizes)
