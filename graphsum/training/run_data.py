"""The examples of a run, as it had them when it started."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch

from graphsum.datasets import GraphDataset, Preprocessing
from graphsum.datasets.config import Split
from graphsum.datasets.splits import SPLITS, split_corpus
from graphsum.errors import InputError, reading_own
from graphsum.graph.fingerprint import load_fingerprints
from graphsum.inference.retrieval.retrieving import RunSplits
from graphsum.inference.tensor_files import load_tensors, save_tensors
from graphsum.training.config import Config
from graphsum.training.config_file import load_saved_config
from graphsum.training.run_folder import RunFolder
from graphsum.training.state import saved_progress

SplitRows = dict[Split, np.ndarray]

_ADVICE = "evaluate on a file, or train into another output folder"


@dataclass(frozen=True)
class DataRecord:
    """What a run folder keeps about its data, beside the rows of each split. Runs of format 1 have none.

    Attributes:
        content_key: The hash of the training files, or of the corpus.
        graphs, references: Checksums of the training and validation examples, as they were read.
        fingerprints: The checksum of the run's training-fingerprints.npy.
        unknown, outdated: As in `Seen`, for the models that the run started from.
    """

    content_key: str
    graphs: str
    references: str
    fingerprints: str = ""
    unknown: str | None = None
    outdated: str | None = None

    @classmethod
    def of(cls, training: GraphDataset, validation: GraphDataset) -> Self:
        def checksum_of(*names: str) -> str:
            columns = [split.metadata(name) for split in (training, validation) for name in names]
            return checksum(np.concatenate(columns))

        graphs = checksum_of("fingerprint", "num_nodes")
        return cls(training.content_key, graphs, checksum_of("references"))

    def save(self, folder: RunFolder, rows: SplitRows) -> None:
        tensors: dict[str, torch.Tensor] = {split: torch.from_numpy(numbers) for split, numbers in rows.items()}
        save_tensors(folder.split, tensors, {"data": json.dumps(asdict(self))})


def checksum(hashes: np.ndarray) -> str:
    return hashlib.sha256(hashes.astype("<i8").tobytes()).hexdigest()


class RunData:
    """The data of a run that has started. A corpus is never split anew, unless that is shown to give the same split."""

    def __init__(self, folder: RunFolder, config: Config) -> None:
        self.folder = folder
        self.config = config
        self.record: DataRecord | None = None
        self._rows: dict[str, torch.Tensor] = {}
        if folder.split.exists():
            stored = load_tensors(folder.split)
            self._rows = stored.tensors
            with reading_own(folder.split):
                self.record = DataRecord(**json.loads(stored.metadata["data"]))

    @cached_property
    def content_key(self) -> str | None:
        """The hash of the training files or the corpus. A run of format 1 has it only in its checkpoint."""
        if self.record:
            return self.record.content_key
        return saved_progress(self.folder.last).data_key.split()[0] if self.folder.last.exists() else None

    @cached_property
    def fingerprints(self) -> np.ndarray:
        """The fingerprints of training input that the run stored when it started."""
        stored = load_fingerprints(self.folder.fingerprints)
        if self.record and checksum(stored) != self.record.fingerprints:
            raise InputError("the file is damaged: its checksum does not match", self.folder.fingerprints)
        return stored

    def load(self, split: Split, preprocessing: Preprocessing | None = None) -> GraphDataset:
        """One of the run's splits, as it is evaluated, and by default with its own preprocessing."""
        dataset = self.config.load_files(split, preprocessing)
        return (dataset[self.rows(dataset)[split]] if self.config.data.corpus else dataset).for_evaluation()

    def rows(self, corpus: GraphDataset) -> SplitRows:
        """The rows of each split. In any other split, what the run trained on could fall to the test side."""
        path = corpus.files[0].path
        if self.content_key not in (None, corpus.content_key):
            cause = f"has changed since {self.folder.path} was trained, so its split is unknown"
            raise InputError(f"{cause}: {_ADVICE}", path)
        if self.record:
            count = sum(map(len, self._rows.values()))
            if count != len(corpus):
                cause = f"is now read as {len(corpus):,} records, and {self.folder.path} split {count:,}"
                raise InputError(f"{cause}: {_ADVICE}", path)
            return {split: self._rows[split].numpy() for split in SPLITS}
        rows = split_corpus(corpus, self.config.data)
        follows_from_names = self.content_key and self.config.data.split_by in ("file", "project")
        if not follows_from_names and not self.has_stored_graphs(corpus[rows["train"]]):
            change = "is parsed differently now" if self.content_key else "has changed or is parsed differently now"
            cause = f"{change}, and {self.folder.path} did not store its split, so that is unknown"
            raise InputError(f"{cause}: {_ADVICE}", path)
        return rows

    def has_stored_graphs(self, training: GraphDataset) -> bool:
        """Whether a run of format 1 stored exactly the fingerprints of these graphs."""
        if not self.folder.fingerprints.exists():
            return False
        return np.array_equal(np.unique(training.metadata("fingerprint")), self.fingerprints)


def read_run(path: Path, preprocessing: Preprocessing) -> RunSplits:
    """The examples that a run trained and validated on, for its store of neighbours."""
    folder = RunFolder(path)
    data = RunData(folder, load_saved_config(folder.config))
    try:
        splits = RunSplits(data.load("train", preprocessing), data.load("valid", preprocessing))
    except InputError as error:
        raise InputError(f"decoding.neighbours needs the run's data to make its store: {error}", path) from None
    if data.content_key not in (None, splits.training.content_key):
        raise InputError("decoding.neighbours needs the run's training data, and that has changed", path)
    return splits
