"""The settings of data and of its preparation. docs/configs.md explains each."""

import copy
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator
from torch_geometric.data import Data

from graphsum.datasets.plain_targets import plain_target
from graphsum.errors import InputError
from graphsum.io.formats import Format, Record
from graphsum.io.text_languages import language_setting
from graphsum.settings import Settings
from graphsum.transforms import AddEnclosingName, LeviGraph, SplitSubtokens, Truncate

Split = Literal["train", "valid", "test"]
Fraction = Annotated[float, Field(gt=0.0, lt=0.5)]


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


class DataFile(Settings):
    """A file or folder of records, or its rows from `start` up to `stop`. A plain path stands for all of it."""

    path: Path
    targets: Annotated[tuple[Path, ...], BeforeValidator(_as_list)] = ()
    format: Format | None = None
    start: NonNegativeInt = 0
    stop: PositiveInt | None = None

    def under(self, root: Path) -> "DataFile":
        targets = tuple(root / target.expanduser() for target in self.targets)
        return self.model_copy(update={"path": root / self.path.expanduser(), "targets": targets})


def _as_files(value: Any) -> Any:
    return [{"path": entry} if isinstance(entry, str | Path) else entry for entry in _as_list(value)]


Files = Annotated[tuple[DataFile, ...], BeforeValidator(_as_files)]


class DataConfig(Settings):
    root: Path = Path()
    train: Files = ()
    valid: Files = ()
    test: Files = ()
    corpus: Files = ()
    split_by: Literal["file", "project", "content"] | None = None
    valid_fraction: Fraction = 0.05
    test_fraction: Fraction = 0.05
    language: Annotated[str, AfterValidator(language_setting)] | None = None
    cache: Path | None = None
    workers: PositiveInt | None = None

    @model_validator(mode="after")
    def _names_splits_or_a_corpus(self) -> Self:
        has_splits = self.train and self.valid and not self.corpus and not self.split_by
        has_corpus = self.corpus and not (self.train or self.valid or self.test)
        if not has_splits and not has_corpus:
            raise ValueError("give either train, valid and optionally test, or corpus and optionally split_by")
        return self


class Preprocessing(Settings):
    all_tokens: bool = False
    split_subtokens: bool = True
    enclosing_name: bool = False
    max_nodes: PositiveInt = 200
    levi_graph: bool = False
    plain_entities: bool = False
    max_target_length: PositiveInt = 256
    plain_targets: bool = False

    def parse(self, record: Record) -> Data:
        return record.graph(self.all_tokens)

    def graph(self, graph: Data) -> Data:
        """The graph as the model reads it. Only syntax trees are split and cut."""
        if "node_kind" in graph:
            if graph.get("all_tokens", False) != self.all_tokens:
                raise InputError(f"this model needs code that was read with all_tokens={self.all_tokens}")
            graph = AddEnclosingName()(graph) if self.enclosing_name else graph
            return Truncate(self.max_nodes)(SplitSubtokens()(graph) if self.split_subtokens else graph)
        graph = LeviGraph()(graph) if self.levi_graph else copy.copy(graph)
        if self.plain_entities:
            graph.node_token = [_plain_entity(token) for token in graph.node_token]
        return graph

    def target(self, reference: str) -> str:
        """The text that the model learns to write."""
        return plain_target(reference) if self.plain_targets else reference


def _plain_entity(token: str) -> str:
    return re.sub(r'^"(.*)"', r"\1", token).replace("_", " ").strip() or token


class VocabularyConfig(Settings):
    kind: Literal["subwords", "words"] = "subwords"
    size: PositiveInt = 8000
