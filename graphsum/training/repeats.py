"""Which inputs a model has learned from, in its own run and in those that it started from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from graphsum.datasets import GraphDataset
from graphsum.errors import InputError
from graphsum.formats.cache_rows import name_hash
from graphsum.graph.fingerprint import load_fingerprints
from graphsum.inference.model_folder import BUNDLED, ModelFolder
from graphsum.training.config import BUNDLED_NAME, Config
from graphsum.training.config_file import load_saved_config
from graphsum.training.run_data import RunData
from graphsum.training.run_folder import RunFolder

# Runs of format 1 stored only hashes of graphs. These inputs still give the same graphs; "" is all that is not code.
_PARSED_AS_IN_FORMAT_1 = ("", "java", "php", "python", "ruby")


@dataclass(frozen=True)
class Seen:
    """The fingerprints of training input, as far as they are known.

    Attributes:
        unknown: Why some are missing, if so.
        outdated: Why some may be those of an earlier parser, if so.
    """

    fingerprints: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    unknown: str | None = None
    outdated: str | None = None

    def __or__(self, other: "Seen") -> "Seen":
        fingerprints = np.union1d(self.fingerprints, other.fingerprints)
        return Seen(fingerprints, self.unknown or other.unknown, self.outdated or other.outdated)

    def doubt(self, dataset: GraphDataset) -> str | None:
        """Why an example of `dataset` could be a repeat without being found, if so."""
        is_comparable = np.isin(dataset.metadata("language"), [name_hash(name) for name in _PARSED_AS_IN_FORMAT_1])
        return self.unknown or (None if is_comparable.all() else self.outdated)

    def repeats(self, dataset: GraphDataset) -> list[bool | None]:
        """For each example, whether it repeats training input, or None where that cannot be told."""
        is_found = np.isin(dataset.fingerprints(), self.fingerprints)
        otherwise = None if self.doubt(dataset) else False
        return [True if any(by_hash) else otherwise for by_hash in is_found.tolist()]


def seen_in(dataset: GraphDataset) -> Seen:
    """What a model learns from when it trains on this dataset."""
    return Seen(np.unique(dataset.fingerprints()))


def seen_by(path: str | Path, descendants: Sequence[Path] = ()) -> Seen:
    """What the model of a run folder or a model folder has learned from."""
    folder = RunFolder.around(path)
    missing = Seen(unknown=f"{folder.path} has no {folder.fingerprints.name}")
    if not folder.config.exists():
        return Seen(load_fingerprints(folder.fingerprints)) if folder.fingerprints.exists() else missing
    replaced = Seen(unknown=f"the model that {folder.path} started from has been replaced")
    if folder.path.resolve() in descendants:
        return replaced
    data = RunData(folder, load_saved_config(folder.config))
    has_file = folder.fingerprints.exists()
    stored = Seen(data.fingerprints) if has_file else Seen()
    recomputed = _from_training_data(data)
    if recomputed:
        seen = stored | recomputed
    elif not has_file:
        seen = missing
    elif data.record:
        seen = stored
    else:
        cause = f"the training data of {folder.path} is gone or has changed, and its hashes are an earlier parser's"
        seen = stored | Seen(outdated=cause)
    if data.record and has_file:
        return seen | Seen(unknown=data.record.unknown, outdated=data.record.outdated)
    if data.config.task.writes_text and _has_another_base(folder, data.config):  # other tasks add their classes
        return seen | replaced
    return seen | seen_by_base(data.config, [*descendants, folder.path.resolve()])


def seen_by_base(config: Config, descendants: Sequence[Path] = ()) -> Seen:
    """What the model that a run starts from has learned from."""
    if not config.start_from:
        return Seen()
    path = BUNDLED if config.start_from == BUNDLED_NAME else Path(config.start_from)
    if not path.exists():
        return Seen(unknown=f"{path}, which {config.output} started from, is gone")
    return seen_by(path, descendants)


def _has_another_base(folder: RunFolder, config: Config) -> bool:
    """A run keeps the vocabulary of the model that it started from, so a model with another has taken its place."""
    try:
        base = config.base
        return base is not None and base.vocabulary().to_json() != ModelFolder(folder.best).vocabulary().to_json()
    except InputError:
        return False


def _from_training_data(data: RunData) -> Seen | None:
    """The fingerprints that today's parser gives, or None if the data is gone or has changed."""
    if data.config.data.needs_download():
        return None
    try:
        training = data.load("train")
    except (InputError, OSError):
        return None
    is_same = training.content_key == data.content_key if data.content_key else data.has_stored_graphs(training)
    return seen_in(training) if is_same else None
