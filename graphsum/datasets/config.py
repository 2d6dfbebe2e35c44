"""Where data comes from. docs/configs.md explains each key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from graphsum.datasets.catalog import CATALOG, Name
from graphsum.datasets.columns import default_cache
from graphsum.datasets.local_copy import LocalCopy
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


def download_folder(name: Name, cache: Path | None = None) -> Path:
    """Where a cache keeps a public data set."""
    return (cache or default_cache()).expanduser() / "downloads" / name


class DataConfig(Settings):
    """A config's `data` section: the files of each split, or one corpus and how to split it.

    Their paths start at `root`, or else in the public data set that `name` names.
    """

    name: Name | None = None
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

    @model_validator(mode="before")
    @classmethod
    def _with_the_splits_of_its_name(cls, values: Any) -> Any:
        name = values.get("name") if isinstance(values, dict) else None
        if not isinstance(name, str) or name not in CATALOG:
            return values
        splits = CATALOG[cast(Name, name)].splits
        is_own_choice = values.get("train" if "corpus" in splits else "corpus")
        values = values if is_own_choice else {**splits, **values}
        return values | {"name": None} if "root" in values else values

    @model_validator(mode="after")
    def _names_splits_or_a_corpus(self) -> Self:
        has_splits = self.train and self.valid and not self.corpus and not self.split_by
        has_corpus = self.corpus and not (self.train or self.valid or self.test)
        if not has_splits and not has_corpus:
            raise ValueError("give either train, valid and optionally test, or corpus and optionally split_by")
        return self

    @model_serializer(mode="wrap")
    def _without_a_root_beside_a_name(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Read again, the root would replace the name."""
        return {key: value for key, value in dump(self).items() if key != "root" or not self.name}

    def paths(self) -> list[Path]:
        """The files and folders of all splits, as they are given."""
        files = (*self.train, *self.valid, *self.test, *self.corpus)
        return [path for file in files for path in (file.path, *file.targets)]

    def folder(self) -> Path:
        """Where the paths start. A public data set is checked, and downloaded if it is missing."""
        return self._local_copy(self.name).complete() if self.name else self.root.expanduser()

    def needs_download(self) -> bool:
        """Whether `folder` would use the network."""
        return bool(self.name and self._local_copy(self.name).missing())

    def _local_copy(self, name: Name) -> LocalCopy:
        return LocalCopy(CATALOG[name], download_folder(name, self.cache), self.paths())
