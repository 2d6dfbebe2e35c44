"""The settings of data and of its preparation. docs/configs.md explains each."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator
from torch_geometric.data import Data

from graphsum.io.doc_comments import first_sentence
from graphsum.io.languages import language_named
from graphsum.models.settings import Settings
from graphsum.transforms import SplitSubtokens, Truncate

Split = Literal["train", "valid", "test"]
Fraction = Annotated[float, Field(gt=0.0, lt=0.5)]


class DataFile(Settings):
    """A file of records, or its rows from `start` up to `stop`. A plain path stands for the whole file."""

    path: Path
    summaries: Path | None = None
    start: NonNegativeInt = 0
    stop: PositiveInt | None = None

    def under(self, root: Path) -> "DataFile":
        summaries = self.summaries and root / self.summaries.expanduser()
        return self.model_copy(update={"path": root / self.path.expanduser(), "summaries": summaries})


def _as_files(value: Any) -> Any:
    entries = value if isinstance(value, list | tuple) else [] if value is None else [value]
    return [{"path": entry} if isinstance(entry, str | Path) else entry for entry in entries]


Files = Annotated[tuple[DataFile, ...], BeforeValidator(_as_files)]


class DataConfig(Settings):
    root: Path = Path()
    train: Files = ()
    valid: Files = ()
    test: Files = ()
    corpus: Files = ()
    split_by: Literal["file", "project"] | None = None
    valid_fraction: Fraction = 0.05
    test_fraction: Fraction = 0.05
    language: Annotated[str, AfterValidator(lambda name: language_named(name).name)] | None = None
    cache: Path | None = None
    workers: PositiveInt | None = None

    @model_validator(mode="after")
    def _names_splits_or_a_corpus(self) -> Self:
        has_splits = self.train and self.valid and not self.corpus and not self.split_by
        has_corpus = self.corpus and self.split_by and not (self.train or self.valid or self.test)
        if not has_splits and not has_corpus:
            raise ValueError("give either train, valid and optionally test, or corpus and split_by")
        return self


class Preprocessing(Settings):
    split_subtokens: bool = True
    max_nodes: PositiveInt = 200
    max_target_length: PositiveInt = 64
    plain_targets: bool = False

    def graph(self, graph: Data) -> Data:
        """The graph as the model reads it."""
        cut = Truncate(self.max_nodes)
        return cut(SplitSubtokens()(graph) if self.split_subtokens else graph)

    def target(self, reference: str) -> str:
        """The text that the model learns to write."""
        if not self.plain_targets:
            return reference
        sentence = first_sentence(re.sub(r" (?=[.!?](?: |$))", "", reference))  # also of tokenised text
        return " ".join(re.findall(r"[^\W_]+", sentence.lower()))


class VocabularyConfig(Settings):
    kind: Literal["subwords", "words"] = "subwords"
    size: PositiveInt = 8000
