"""The one place that chooses a config's network."""

from collections.abc import Callable

from graphsum.models.backbone.generator import Backbone
from graphsum.models.config import ModelConfig
from graphsum.models.generator import Generator
from graphsum.models.graph_to_sequence import GraphToSequence
from graphsum.models.heads.classifiers import GraphClassifier, NodeClassifier
from graphsum.models.heads.pointer import MisusePointer
from graphsum.models.network import Network
from graphsum.text.pretrained import PretrainedVocabulary
from graphsum.text.vocabulary import Vocabulary


def build_generator(config: ModelConfig, vocabulary: Vocabulary) -> Generator:
    """The generator that a config's `model` section describes, before it has its `pretrained_weights`."""
    if isinstance(vocabulary, PretrainedVocabulary):
        return Backbone(config, vocabulary)
    return GraphToSequence(config, vocabulary.sizes)


# By task, what builds its network with random weights.
NETWORKS: dict[str, Callable[[ModelConfig, Vocabulary], Network]] = {
    "text": build_generator,
    "classification": GraphClassifier,
    "node-classification": NodeClassifier,
    "name-prediction": build_generator,
    "variable-misuse": MisusePointer,
}
