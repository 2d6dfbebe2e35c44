"""A trained model on disk: its config, its tokenizer and its weights. None of them can hold code."""

import json
from contextlib import AbstractContextManager
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from graphsum.datasets import Preprocessing
from graphsum.datasets.vocabulary import Vocabulary
from graphsum.errors import InputError, reading_own
from graphsum.files.reading import read_text
from graphsum.files.writing import replacing, write_text
from graphsum.models import DecodingConfig, GraphToSequence, ModelConfig
from graphsum.settings import Settings

FORMAT_VERSION = 1
CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "weights.safetensors"
BEST = "best"  # the model folder inside a run folder
BUNDLED = Path(__file__).parent / "bundled"


class SavedConfig(Settings):
    format_version: int = FORMAT_VERSION
    preprocessing: Preprocessing
    model: ModelConfig
    decoding: DecodingConfig


class ModelFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()

    @classmethod
    def find(cls, path: str | Path) -> "ModelFolder":
        """The model folder at `path`, or the best one of a run folder."""
        path = Path(path).expanduser()
        folder = cls(path / BEST if (path / BEST / CONFIG).exists() else path)
        if not (folder.path / WEIGHTS).exists():
            raise InputError("not a model folder, nor a run folder that has saved a model", folder.path)
        return folder

    def config(self) -> SavedConfig:
        with self._reading():
            fields = json.loads(read_text(self.path / CONFIG))
            if fields["format_version"] > FORMAT_VERSION:
                raise InputError(f"has format {fields['format_version']}, which needs a newer graphsum", self.path)
            return SavedConfig.checked(fields, self.path / CONFIG)

    def vocabulary(self) -> Vocabulary:
        with self._reading():
            return Vocabulary.from_json(read_text(self.path / TOKENIZER))

    def network(self, config: ModelConfig, vocabulary: Vocabulary) -> GraphToSequence:
        with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random numbers as they were
            network = GraphToSequence(config, vocabulary.sizes)
        with self._reading():
            network.load_state_dict(self.weights())
        return network

    def weights(self) -> dict[str, Tensor]:
        with self._reading():
            return safetensors.torch.load_file(self.path / WEIGHTS)

    def write_config(self, config: SavedConfig) -> None:
        write_text(self.path / CONFIG, config.model_dump_json(indent=2) + "\n")

    def write(self, config: SavedConfig, vocabulary: Vocabulary, weights: dict[str, Tensor]) -> None:
        self.write_config(config)
        write_text(self.path / TOKENIZER, vocabulary.to_json())
        with replacing(self.path / WEIGHTS) as partial:
            partial.write_bytes(safetensors.torch.save(weights))

    def _reading(self) -> AbstractContextManager[None]:
        return reading_own(self.path, "model folder")
