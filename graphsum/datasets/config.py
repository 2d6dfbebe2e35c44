"""Where data comes from. docs/configs.md explains each key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from graphsum.formats.reading import Format
from graphsum.formats.text_languages import language_setting
from graphsum.settings import Settings, as_list

Split = Literal["train", "valid", "test"]
Fraction = Annotated[float, Field(gt=0.0, lt=0.5)]


class DataFile(Settings):
    """A file or folder of records, or a range of its rows. In a config, a plain path stands for all of it.

    Attributes:
        path: The file or folder.
        targets: Files with one line for each record, which take the place of the records' own texts.
        format: The layout of the records. By default it is told from the file.
        start: The first row, from 0.
        stop: The row after the last one. By default the end.
    """

    path: Path
    targets: Annotated[tuple[Path, ...], BeforeValidator(as_list)] = ()
    format: Format | None = None
    start: NonNegativeInt = 0
    stop: PositiveInt | None = None

    def under(self, root: Path) -> "DataFile":
        """This entry with its relative paths taken from `root`."""
        targets = tuple(root / target.expanduser() for target in self.targets)
        return self.model_copy(update={"path": root / self.path.expanduser(), "targets": targets})


def _as_files(value: Any) -> Any:
    return [{"path": entry} if isinstance(entry, str | Path) else entry for entry in as_list(value)]


Files = Annotated[tuple[DataFile, ...], BeforeValidator(_as_files)]


class DataConfig(Settings):
    """A config's `data` section: the files of each split, or one corpus and how to split it."""

    root: Path = Path()
    train: Files = ()
    valid: Files = ()
    test: Files = ()
    corpus: Files = ()
    split_by: Literal["file", "project", "content"] | None = None
    remove_repeats: bool = False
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
