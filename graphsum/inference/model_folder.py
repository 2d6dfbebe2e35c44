"""A trained model on disk: its config, its tokenizer and its weights, none of which can hold code, and the file
of a custom encoder, which only `network` runs."""

import hashlib
import json
from contextlib import AbstractContextManager
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import torch
from pydantic import Field
from torch import Tensor

from graphsum.datasets import Preprocessing
from graphsum.errors import InputError, reading_own
from graphsum.examples import TaskConfig, TextConfig
from graphsum.files.reading import read_text
from graphsum.files.writing import write_bytes, write_text
from graphsum.inference.tensor_files import first_non_finite, load_tensors, save_tensors
from graphsum.models import DecodingConfig, ModelConfig, Network
from graphsum.models.building import NETWORKS
from graphsum.settings import Settings
from graphsum.text.stored import read_vocabulary
from graphsum.text.vocabulary import Vocabulary

FORMAT_VERSION = 2
CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
WEIGHTS = "weights.safetensors"
CARD = "README.md"
BEST = "best"  # the model folder inside a run folder
SAVED_CONFIG = "config.yaml"  # in a run folder
BUNDLED = Path(__file__).parents[1] / "bundled"


class SavedConfig(Settings):
    """The content of a model folder's config.json."""

    format_version: int = FORMAT_VERSION
    task: TaskConfig = TextConfig()
    preprocessing: Preprocessing
    model: ModelConfig
    decoding: DecodingConfig
    # By file name. Saved weights hold their own checksum, so that replacing them is one step.
    sha256: dict[str, str] = Field(default_factory=dict)


class ModelFolder:
    """Reads and writes the files of one model, and verifies their checksums."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()

    def __str__(self) -> str:
        return str(self.path)

    def run(self) -> Path | None:
        """The run folder whose best model this is. None for a bare model folder."""
        whole = self.path if self.path.name == BEST else self.path.resolve()
        return whole.parent if whole.name == BEST and (whole.parent / SAVED_CONFIG).exists() else None

    def config(self) -> SavedConfig:
        with self._reading():
            fields = json.loads(read_text(self.path / CONFIG))
            if fields["format_version"] > FORMAT_VERSION:
                raise InputError(f"has format {fields['format_version']}, which needs a newer graphsum", self.path)
            if source := file_source(fields):
                fields["model"]["encoder"]["source"] = self._located(source)
            return SavedConfig.checked(fields, self.path / CONFIG)

    def vocabulary(self) -> Vocabulary:
        self._verify(TOKENIZER)
        with self._reading():
            return read_vocabulary(read_text(self.path / TOKENIZER))

    def network(self, config: SavedConfig, vocabulary: Vocabulary) -> Network:
        with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random numbers as they were
            network = NETWORKS[config.task.name](config.model, vocabulary)
        with self._reading():
            network.load_state_dict(self.weights())
        if name := first_non_finite(dict(network.named_parameters())):  # a buffer, such as a mask, may hold infinity
            raise self._diverged(name)
        return network

    def weights(self) -> dict[str, Tensor]:
        self._verify(WEIGHTS)
        weights = load_tensors(self.path / WEIGHTS, "model folder").tensors
        if name := next((name for name, weight in weights.items() if weight.isnan().any()), None):
            raise self._diverged(name)
        return weights

    def write_config(self, config: SavedConfig) -> None:
        fields: dict[str, Any] = config.model_dump(mode="json") | {"format_version": FORMAT_VERSION}
        if (source := file_source(fields)) and self._own_copy(source).exists():
            fields["model"]["encoder"]["source"] = f"{self._own_copy(source).name}:{source.class_name}"
        write_text(self.path / CONFIG, json.dumps(fields, indent=2) + "\n")

    def write(
        self, config: SavedConfig, vocabulary: Vocabulary, weights: dict[str, Tensor], encoder_code: bytes | None = None
    ) -> None:
        """Write the whole folder. `encoder_code` is the content of a custom encoder's file."""
        if (source := file_source(config.model_dump())) and encoder_code is not None:
            copy = self._own_copy(source)
            if not (copy.exists() and copy.resolve() == Path(source.file)):  # the original may have been edited since
                write_bytes(copy, encoder_code)
        tokenizer = vocabulary.to_json()
        checksums = {TOKENIZER: hashlib.sha256(tokenizer.encode()).hexdigest()}
        self.write_config(config.model_copy(update={"sha256": checksums}))
        write_text(self.path / TOKENIZER, tokenizer)
        save_tensors(self.path / WEIGHTS, weights)

    def _own_copy(self, source: "FileSource") -> Path:
        return self.path / PureWindowsPath(source.file).name  # which splits at either system's separator

    def _located(self, source: "FileSource") -> str:
        """The folder's own copy of an encoder. A folder of format 1 has none, and names the original."""
        copy = self._own_copy(source)
        named = self.path / source.file
        return f"{named if named.exists() and not copy.exists() else copy}:{source.class_name}"

    def _verify(self, name: str) -> None:
        # A run has its tokenizer before its first model, and so before a config.
        expected = self.config().sha256.get(name) if (self.path / CONFIG).exists() else None
        with self._reading():
            if expected and hashlib.sha256((self.path / name).read_bytes()).hexdigest() != expected:
                raise InputError("the model folder is damaged: this file's checksum does not match", self.path / name)

    def _diverged(self, name: str) -> InputError:
        cause = f"the weight {name} holds NaN or infinity, so training diverged: train with a lower learning rate"
        return InputError(cause, self.path)

    def _reading(self) -> AbstractContextManager[None]:
        return reading_own(self.path, "model folder")


class FileSource(NamedTuple):
    file: str
    class_name: str


def file_source(config: dict[str, Any]) -> FileSource | None:
    """The `file.py:Class` that a config's values name as the encoder, if they do."""
    file, _, class_name = config["model"].get("encoder", {}).get("source", "").rpartition(":")
    return FileSource(file, class_name) if file.endswith(".py") else None
