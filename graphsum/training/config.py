"""The settings of one experiment. docs/configs.md explains each key."""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from ruamel.yaml import YAML

from graphsum.datasets import GraphDataset
from graphsum.datasets.config import DataConfig, Split
from graphsum.datasets.splits import load_files
from graphsum.errors import InputError
from graphsum.examples import AnyTask, TaskConfig, TextConfig
from graphsum.inference.finding import find_model
from graphsum.inference.model_folder import BEST, BUNDLED, ModelFolder
from graphsum.metrics.scoring import Score, Tokenizer, score
from graphsum.models import DecodingConfig, ModelConfig
from graphsum.models.encoders.given_classes import UNIMPORTABLE
from graphsum.settings import Probability, Settings, as_list
from graphsum.source.preprocessing import Preprocessing
from graphsum.text.vocabulary import VocabularyConfig
from graphsum.training.config_layers import merged
from graphsum.training.objectives import ObjectiveConfig
from graphsum.training.objectives.likelihood import LikelihoodConfig

# These do not change what a step computes, so they may differ when a run is resumed. Data is known by content.
_FREE_KEYS = (
    "output", "decoding", "data.root", "data.train", "data.valid", "data.test", "data.corpus", "data.cache",
    "data.workers", "training.max_epochs", "training.max_steps", "training.max_minutes", "training.patience",
    "training.checkpoint_minutes", "training.device", "training.precision", "training.micro_batches",
    "training.trackers", "data.name",
)  # fmt: skip
_MOVABLE_KEYS = (
    "start_from",
    "model.encoder.source",
    "model.backbone",
)  # paths that may change but for their last part
BUNDLED_NAME = "bundled"
_TASK = TypeAdapter[AnyTask](TaskConfig)
_BATCH_NODES = 4096  # for the tasks that cut nothing
_UNUSED_DECODER = {"heads": 1, "copying": False}  # fits any width and vocabulary
_BACKBONE_DEFAULTS = {
    "preprocessing": {"max_nodes": 600},
    "optimizer": {"name": "adamw", "learning_rate": 5e-4, "weight_decay": 0.0},
    "training": {"batch_size": 32, "label_smoothing": 0.0},
}
_READ_BY_A_BACKBONE = {"source_code": True, "split_subtokens": False, "enclosing_name": False, "levi_graph": False}


def _training_device(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise ValueError(f"must be auto, cpu, cuda, or one GPU such as cuda:1, not {name!r}")
    return name


class OptimizerConfig(Settings):
    """A config's `optimizer` section."""

    name: Literal["muon", "adamw"] = "muon"
    learning_rate: PositiveFloat = 2e-3
    betas: tuple[Probability, Probability] = (0.9, 0.98)
    epsilon: PositiveFloat = 1e-8
    weight_decay: NonNegativeFloat = 0.1
    warmup_steps: NonNegativeInt = 100
    schedule: Literal["constant", "inverse-sqrt"] = "constant"
    clip_norm: PositiveFloat | None = 1.0


class TrainingConfig(Settings):
    """A config's `training` section: batches, budgets, validation and hardware."""

    batch_size: PositiveInt = 64
    batch_nodes: PositiveInt | None = None
    micro_batches: PositiveInt = 1
    label_smoothing: Probability = 0.1
    renaming: Probability = 0.0
    name_hiding: Probability = 0.0
    average_steps: NonNegativeInt = 500
    max_epochs: PositiveInt = 100
    max_steps: PositiveInt | None = None
    max_minutes: PositiveFloat | None = None
    validate_every: PositiveInt = 1
    metric: str = "bleu-ncs"
    patience: PositiveInt | None = 10
    checkpoint_minutes: NonNegativeFloat = 5.0
    device: Annotated[str, AfterValidator(_training_device)] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    trackers: Annotated[tuple[Literal["tensorboard", "wandb", "mlflow"], ...], BeforeValidator(as_list)] = ()


class ScoringConfig(Settings):
    """A config's `scoring` section, which holds in validation and in evaluation."""

    lowercase: bool = False
    tokenize: Tokenizer | None = None
    max_references: PositiveInt | None = None
    english: bool = True

    def check(self, metrics: Collection[str]) -> None:
        """Refuse a metric that does not suit the texts' language."""
        if "meteor" in metrics and not self.english:
            raise InputError("meteor is for English, and the config has scoring.english=false")

    def score_rows(self, rows: Iterable[Mapping[str, Any]], metrics: Sequence[str]) -> dict[str, Score]:
        """Score the rows of an evaluation's outputs.jsonl that have references. Without any, there are no scores."""
        outputs = [(row["text"], row["references"]) for row in rows if row["references"]]
        return self.score(outputs, metrics) if outputs else {}

    def score(self, outputs: Sequence[tuple[str, Sequence[str]]], metrics: Sequence[str]) -> dict[str, Score]:
        """Score texts, each of which comes with its references."""
        self.check(metrics)
        references = [texts[: self.max_references] for _, texts in outputs]
        scores = score([text for text, _ in outputs], references, metrics, self.lowercase, self.tokenize)
        limit = f", the first {self.max_references} references" if self.max_references else ""
        return {name: replace(result, variant=result.variant + limit) for name, result in scores.items()}


class Config(Settings):
    """The checked and immutable settings of one experiment, as `load_config` gives them.

    Each attribute is a key or a section of the config file.

    Examples:
        >>> config = Config.checked({"output": "runs/a", "data": {"corpus": "pairs.jsonl"}})
        >>> config.training.batch_size
        64
    """

    output: Path
    seed: NonNegativeInt = 0
    start_from: str | None = None
    task: TaskConfig = TextConfig()
    data: DataConfig
    preprocessing: Preprocessing = Preprocessing()
    vocabulary: VocabularyConfig = VocabularyConfig()
    model: ModelConfig = ModelConfig()
    objective: ObjectiveConfig = LikelihoodConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    training: TrainingConfig = TrainingConfig()
    decoding: DecodingConfig = DecodingConfig()
    scoring: ScoringConfig = ScoringConfig()

    @model_validator(mode="before")
    @classmethod
    def _with_the_defaults_of_the_task(cls, values: Any) -> Any:
        try:
            task = _TASK.validate_python(values["task"])
        except (KeyError, TypeError, ValidationError):
            return values  # which have the default task, or get their error later
        defaults = task.defaults()
        training = values.get("training", {})
        if task != TextConfig() and isinstance(training, dict) and "batch_size" not in training:
            defaults = merged(defaults, {"training": {"batch_nodes": _BATCH_NODES}})
        if not task.writes_text:
            defaults = merged(defaults, {"model": {"decoder": _UNUSED_DECODER}})
        return merged(defaults, values)

    @model_validator(mode="before")
    @classmethod
    def _with_the_defaults_of_a_backbone(cls, values: Any) -> Any:
        model = values.get("model") if isinstance(values, dict) else None
        if not (isinstance(model, dict) and model.get("backbone")):
            return values
        return merged(_BACKBONE_DEFAULTS, {key: value for key, value in values.items() if key != "vocabulary"})

    @model_validator(mode="after")
    def _a_backbone_learns_to_write(self) -> Self:
        refused = {
            f"the task {self.task.name}": self.task != TextConfig(),
            f"the {self.objective.name} objective": self.objective.name != "likelihood",
            "preprocessing.hide, since it reads code as it is written": self.preprocessing.hide,
        }
        for setting, is_used in refused.items():
            if is_used and self.model.backbone:
                raise ValueError(f"model.backbone does not go with {setting}")
        return self

    @model_validator(mode="after")
    def _with_the_preprocessing_that_is_needed(self) -> Self:
        needed = {
            "relations": [*self.preprocessing.relations, *self.model.encoder.relations()],
            "hide": sorted({*self.preprocessing.hide, *self.task.hides}),
            **(_READ_BY_A_BACKBONE if self.model.backbone else {}),
        }
        vars(self)["preprocessing"] = Preprocessing.model_validate(self.preprocessing.model_dump() | needed)
        return self

    @model_validator(mode="after")
    def _the_settings_fit_the_task(self) -> Self:
        if self.training.metric not in (choices := (*self.task.metrics, "loss")):
            cause = f"the task {self.task.name} has no metric {self.training.metric!r}"
            raise ValueError(f"training.metric: {cause}: choose from {', '.join(choices)}")
        only_for_text = {
            "training.renaming": self.training.renaming,
            "training.name_hiding": self.training.name_hiding,
            f"the {self.objective.name} objective": self.objective.name != "likelihood",
        }
        for setting, is_used in only_for_text.items():
            if is_used and self.task != TextConfig():
                raise ValueError(f"{setting} is only for the task text, not for {self.task.name}")
        return self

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

    @model_validator(mode="after")
    def _the_parts_fit(self) -> Self:
        self.scoring.check([self.training.metric])
        for key in self.model.encoder.needs():
            if not getattr(self.preprocessing, key):
                raise ValueError(f"this encoder needs preprocessing.{key}=true")
        if self.decoding.int8:
            self.model.check_int8()
        if self.objective.name == "dual" and self.model.decoder.name != "lstm":
            raise ValueError("the dual objective needs model.decoder.name=lstm")
        if self.objective.name == "matching" and (
            self.training.batch_nodes or self.training.batch_size % self.objective.group_size
        ):
            cause = "needs a training.batch_size that is a multiple of objective.group_size, and no batch_nodes"
            raise ValueError(f"the matching objective {cause}")
        if self.objective.name == "actor-critic" and self.objective.actor_from_epoch >= self.training.max_epochs:
            raise ValueError("the actor-critic stage would never start: lower objective.actor_from_epoch")
        return self

    @property
    def base(self) -> ModelFolder | None:
        """The model whose vocabulary and weights the run starts from."""
        return model_named(self.start_from) if self.start_from else None

    def load_files(self, split: Split, preprocessing: Preprocessing | None = None) -> GraphDataset:
        """The task's examples from a split's own files, or from the whole corpus."""
        return load_files(self.data, preprocessing or self.preprocessing, split, self.task)

    def to_yaml(self) -> str:
        """Every setting as YAML, with paths that hold from any working folder."""
        values = self.model_dump(mode="json")
        if not self.data.name:
            values["data"]["root"] = str(self.data.root.expanduser().resolve())
        values["data"]["cache"] = self.data.cache and str(self.data.cache.expanduser().resolve())
        values["output"] = str(self.output.expanduser().resolve())
        stream = io.StringIO()
        YAML(pure=True).dump(values, stream)
        return stream.getvalue()

    def differences(self, earlier: "Config") -> list[str]:
        """Describe each setting in which this differs from an earlier config, and which may not change on a resume."""
        before = dict(leaves(earlier.model_dump(mode="json")))
        now = dict(leaves(self.model_dump(mode="json")))
        for key in _MOVABLE_KEYS:
            if _without_place(str(before.get(key))) == _without_place(str(now.get(key))):
                before[key] = now[key] = None
        return [
            f"{key} was {before.get(key)} and is now {now.get(key)}"
            for key in now | before
            if now.get(key) != before.get(key) and key not in _FREE_KEYS and key.partition(".")[0] not in _FREE_KEYS
        ]


def _without_place(path: str) -> str:
    return Path(UNIMPORTABLE.sub("", path).removesuffix(f"/{BEST}")).name


def model_named(name: str) -> ModelFolder:
    """The model that a value of `start_from` names."""
    return find_model(BUNDLED if name == BUNDLED_NAME else name)


def leaves(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value of nested mappings, with its dotted key."""
    for key, value in values.items():
        yield from leaves(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
