"""One experiment, as a YAML file. docs/configs.md explains each key."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator
from ruamel.yaml import YAML, YAMLError

from graphsum.datasets.config import DataConfig, Preprocessing, VocabularyConfig
from graphsum.errors import InputError
from graphsum.io.text import read_text
from graphsum.metrics.scoring import Score, Tokenizer, score
from graphsum.model_folder import BUNDLED, ModelFolder
from graphsum.models import DecodingConfig, ModelConfig
from graphsum.models.settings import Probability, Settings

# These do not change what a step computes, so they may differ when a run is resumed. Data is known by content.
_FREE_KEYS = (
    "output", "decoding", "data.root", "data.train", "data.valid", "data.test", "data.corpus", "data.cache",
    "data.workers", "training.max_epochs", "training.max_steps", "training.max_minutes", "training.patience",
    "training.checkpoint_minutes", "training.device", "training.precision", "training.micro_batches",
)  # fmt: skip
_BUNDLED_NAME = "bundled"


class OptimizerConfig(Settings):
    name: Literal["muon", "adamw"] = "muon"
    learning_rate: PositiveFloat = 2e-3
    betas: tuple[Probability, Probability] = (0.9, 0.98)
    epsilon: PositiveFloat = 1e-8
    weight_decay: NonNegativeFloat = 0.1
    warmup_steps: NonNegativeInt = 100
    schedule: Literal["constant", "inverse-sqrt"] = "constant"
    clip_norm: PositiveFloat | None = 1.0


class TrainingConfig(Settings):
    batch_size: PositiveInt = 64
    micro_batches: PositiveInt = 1
    label_smoothing: Probability = 0.1
    renaming: Probability = 0.0
    name_hiding: Probability = 0.0
    average_steps: NonNegativeInt = 500
    max_epochs: PositiveInt = 100
    max_steps: PositiveInt | None = None
    max_minutes: PositiveFloat | None = None
    validate_every: PositiveInt = 1
    metric: Literal["bleu", "chrf++", "bleu-ncs", "bleu-cn", "rouge-l", "meteor", "loss"] = "bleu-ncs"
    patience: PositiveInt | None = 10
    checkpoint_minutes: NonNegativeFloat = 5.0
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"


class ScoringConfig(Settings):
    lowercase: bool = False
    tokenize: Tokenizer | None = None
    max_references: PositiveInt | None = None

    def score(self, outputs: Sequence[tuple[str, Sequence[str]]], metrics: Sequence[str]) -> dict[str, Score]:
        """Score texts, each of which comes with its references."""
        references = [texts[: self.max_references] for _, texts in outputs]
        scores = score([text for text, _ in outputs], references, metrics, self.lowercase, self.tokenize)
        limit = f", the first {self.max_references} references" if self.max_references else ""
        return {name: replace(result, variant=result.variant + limit) for name, result in scores.items()}


class Config(Settings):
    output: Path
    seed: NonNegativeInt = 0
    start_from: str | None = None
    data: DataConfig
    preprocessing: Preprocessing = Preprocessing()
    vocabulary: VocabularyConfig = VocabularyConfig()
    model: ModelConfig = ModelConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    training: TrainingConfig = TrainingConfig()
    decoding: DecodingConfig = DecodingConfig()
    scoring: ScoringConfig = ScoringConfig()

    @model_validator(mode="after")
    def _copying_needs_subwords(self) -> Self:
        if self.model.decoder.copying and self.vocabulary.kind == "words":
            raise ValueError("copying needs subwords: with vocabulary.kind=words, set model.decoder.copying=false")
        return self

    @model_validator(mode="after")
    def _the_vocabulary_comes_with_the_weights(self) -> Self:
        if self.start_from and self.vocabulary != VocabularyConfig():
            raise ValueError("with start_from, the vocabulary is that model's: remove the vocabulary section")
        return self

    @property
    def base(self) -> ModelFolder | None:
        """The model whose vocabulary and weights the run starts from."""
        return _model_named(self.start_from) if self.start_from else None

    def to_yaml(self) -> str:
        """Every setting, with paths that hold from any working folder."""
        values = self.model_dump(mode="json")
        values["data"]["root"] = str(self.data.root.expanduser().resolve())
        values["data"]["cache"] = self.data.cache and str(self.data.cache.expanduser().resolve())
        values["output"] = str(self.output.expanduser().resolve())
        stream = io.StringIO()
        YAML(pure=True).dump(values, stream)
        return stream.getvalue()

    def differences(self, earlier: "Config") -> list[str]:
        """The settings that would make this another experiment."""
        before = dict(_leaves(earlier.model_dump(mode="json")))
        return [
            f"{key} was {before.get(key)} and is now {value}"
            for key, value in _leaves(self.model_dump(mode="json"))
            if value != before.get(key) and key not in _FREE_KEYS and key.partition(".")[0] not in _FREE_KEYS
        ]


def load_config(path: str | Path, overrides: Sequence[str] = ()) -> Config:
    """Read a YAML file, apply overrides such as `model.width=128`, and check the result."""
    path = Path(path)
    values = _parse_yaml(read_text(path), path)
    if not isinstance(values, dict):
        raise InputError("a config must map keys to values", path)
    values.setdefault("output", str(Path("runs", path.stem)))
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals or not key:
            raise InputError(f"an override has the form key=value, unlike {override!r}")
        *sections, name = key.split(".")
        section = values
        for part in sections:
            if section.get(part) is None:
                section[part] = {}
            section = section[part]
            if not isinstance(section, dict):
                raise InputError(f"{key}: {part} has no keys")
        # Anything else stays text until its key's type is known, so a path may be `2024` or hold ` #`.
        is_structured = text.startswith(("[", "{")) or text == "null"
        section[name] = _parse_yaml(text, override) if is_structured else text
    return Config.checked(_inheriting(values), path)


def load_saved_config(path: Path) -> Config:
    """Read what `to_yaml` wrote. It is complete, so the model that the run started from may be gone."""
    return Config.checked(_parse_yaml(read_text(path), path), path)


def _model_named(name: str) -> ModelFolder:
    return ModelFolder.find(BUNDLED if name == _BUNDLED_NAME else name)


def _inheriting(values: dict[str, Any]) -> dict[str, Any]:
    """The values, laid over the settings of the model that `start_from` names."""
    if not (name := values.get("start_from")):
        return values
    inherited = _model_named(str(name)).config().model_dump(mode="json", exclude={"format_version"})
    located = name if name == _BUNDLED_NAME else str(Path(str(name)).expanduser().resolve())
    return _merged(inherited, values | {"start_from": located})


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}


def _parse_yaml(text: str, source: str | Path) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or " ".join(str(error).split())
        raise InputError(f"not valid YAML: {cause}", source, mark.line + 1 if mark else None) from error


def _leaves(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        yield from _leaves(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
