"""A config's training, validation and test sets."""

import numpy as np

from graphsum.datasets.config import DataConfig, DataFile, Split
from graphsum.datasets.graph_dataset import GraphDataset
from graphsum.errors import InputError
from graphsum.examples import AnyTask
from graphsum.source.preprocessing import Preprocessing

SPLITS: tuple[Split, ...] = ("train", "valid", "test")


def load_files(config: DataConfig, preprocessing: Preprocessing, split: Split, task: AnyTask) -> GraphDataset:
    """The files that a split comes from: its own, or the whole corpus."""
    files: tuple[DataFile, ...] = config.corpus or getattr(config, split)
    if not files:
        raise InputError(f"the config names no data.{split}")
    folder = config.folder()
    files = tuple(file.under(folder) for file in files)
    task = task if config.corpus or split == "train" else task.for_evaluation()
    dataset = GraphDataset(files, config.language, preprocessing, config.cache, config.workers, task=task)
    return dataset.without_repeats() if config.remove_repeats else dataset


def split_corpus(corpus: GraphDataset, config: DataConfig) -> dict[Split, np.ndarray]:
    """The rows of each split.

    Whole files, projects or sets of equal graphs go to one side, in the order of their hashes, whatever the seed.
    """
    group = _groups(corpus, config.split_by)
    names, counts = np.unique(group, return_counts=True)
    if len(names) < 3:
        split_by = config.split_by or ("file" if corpus.metadata("file").any() else "content")
        unit = "different record" if split_by == "content" else split_by
        cause = f"a split by {split_by} needs at least 3 {unit}s, but there are {len(names)}"
        advice = "" if split_by == "content" else ": add more, or set data.split_by=content"
        raise InputError(cause + advice, corpus.files[0].path)

    size = dict(zip(names.tolist(), counts.tolist(), strict=True))
    remaining = list(size)
    sides = {}
    # `reserved` groups stay for the sides that come later.
    for side, fraction, reserved in (("test", config.test_fraction, 2), ("valid", config.valid_fraction, 1)):
        # A group is taken if it fits, so that a large project is not lost to training.
        room = fraction * len(group)
        taken = []
        for name in remaining[: len(remaining) - reserved]:
            if size[name] <= room:
                room -= size[name]
                taken.append(name)
        sides[side] = taken or [min(remaining, key=size.__getitem__)]
        remaining = sorted(set(remaining) - set(sides[side]))
    sides["train"] = remaining
    return {split: np.flatnonzero(np.isin(group, sides[split])) for split in SPLITS}


def _groups(corpus: GraphDataset, split_by: str | None) -> np.ndarray:
    """A hash for each record, which is equal for those that belong on one side."""
    if split_by is None:
        return np.where(corpus.metadata("file"), corpus.metadata("file"), corpus.metadata("fingerprint"))
    group = corpus.metadata("fingerprint" if split_by == "content" else split_by)
    if not group.all():
        field = "`path`" if split_by == "file" else "`project` or `repo`"
        raise InputError(
            f"to split by {split_by}, every record needs {field}", corpus.graph(int(group.argmin())).origin
        )
    return group
