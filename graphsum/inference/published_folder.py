"""A Hugging Face encoder-decoder that graphsum has not trained, read as a model folder."""

from functools import cached_property

import torch
from torch import Tensor

from graphsum.datasets import Preprocessing
from graphsum.files.hub import ModelFiles
from graphsum.inference.model_folder import ModelFolder, SavedConfig
from graphsum.models import DecodingConfig, ModelConfig
from graphsum.models.backbone.generator import Backbone
from graphsum.models.backbone.published import PublishedModel
from graphsum.text.pretrained import PretrainedVocabulary
from graphsum.text.vocabulary import Vocabulary

# Transformers' names for keys of `decoding`. Its `max_length` is for the texts of pretraining, or just a default.
_DECODING = {"num_beams": "beam", "length_penalty": "length_penalty", "no_repeat_ngram_size": "no_repeat"}


class PublishedFolder(ModelFolder):
    """It has its own tokenizer, no adapters, and the settings of its own search."""

    def __init__(self, files: ModelFiles) -> None:
        super().__init__(files.folder)
        self._published = PublishedModel(files)

    def config(self) -> SavedConfig:
        files = self._published.files
        model = {"backbone": str(files), "revision": files.commit, "adapter": {"name": "none"}}
        generation = self._published.generation
        decoding = {key: generation[name] for name, key in _DECODING.items() if name in generation}
        return SavedConfig(
            preprocessing=Preprocessing(source_code=True, split_subtokens=False, max_nodes=None, plain_entities=True),
            model=ModelConfig.checked(model),
            decoding=DecodingConfig.checked({"beam": 1} | decoding, str(files)),
        )

    def vocabulary(self) -> PretrainedVocabulary:
        return self._vocabulary

    def weights(self) -> dict[str, Tensor]:
        return self.network(self.config(), self._vocabulary).state_dict()

    def network(self, config: SavedConfig, vocabulary: Vocabulary) -> Backbone:
        with torch.random.fork_rng(devices=[]):
            network = Backbone(config.model, self._vocabulary)
        network.pretrained_weights()
        return network

    @cached_property
    def _vocabulary(self) -> PretrainedVocabulary:
        return self._published.vocabulary()
