"""A config's training, validation and test sets."""

import numpy as np
import torch

from graphsum.datasets.config import DataConfig, DataFile, Preprocessing, Split
from graphsum.datasets.graph_dataset import GraphDataset
from graphsum.errors import InputError


def load_split(config: DataConfig, preprocessing: Preprocessing, split: Split) -> GraphDataset:
    files: tuple[DataFile, ...] = config.corpus or getattr(config, split)
    if not files:
        raise InputError(f"the config names no data.{split}")
    files = tuple(file.under(config.root.expanduser()) for file in files)
    dataset = GraphDataset(files, config.language, preprocessing, config.cache, config.workers)
    return dataset[torch.from_numpy(_rows_of_split(dataset, config, split))] if config.corpus else dataset


def _rows_of_split(corpus: GraphDataset, config: DataConfig, split: Split) -> np.ndarray:
    """Whole files, projects or sets of equal graphs go to one side, in the order of their hashes, whatever the seed."""
    assert config.split_by is not None
    group = corpus.facts("fingerprint" if config.split_by == "content" else config.split_by)
    if not group.all():
        field = "`path`" if config.split_by == "file" else "`project` or `repo`"
        raise InputError(
            f"to split by {config.split_by}, every record needs {field}", corpus[int(group.argmin())].origin
        )
    names, counts = np.unique(group, return_counts=True)
    if len(names) < 3:
        unit = "different record" if config.split_by == "content" else config.split_by
        cause = f"a split by {config.split_by} needs at least 3 {unit}s, but there are {len(names)}"
        raise InputError(cause, corpus.files[0].path)

    size = dict(zip(names.tolist(), counts.tolist(), strict=True))
    left = list(size)
    sides = {"train": left}
    for side, fraction, reserved in (("test", config.test_fraction, 2), ("valid", config.valid_fraction, 1)):
        # A group is taken if it fits, so that a large project is not lost to training.
        room, taken = fraction * len(group), []
        for name in left[: len(left) - reserved]:
            if size[name] <= room:
                room -= size[name]
                taken.append(name)
        sides[side] = taken or [min(left, key=size.__getitem__)]
        left[:] = sorted(set(left) - set(sides[side]))
    return np.flatnonzero(np.isin(group, sides[split]))
