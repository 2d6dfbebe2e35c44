"""Public data sets as PyG data sets that download themselves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from pydantic import TypeAdapter
from torch_geometric.data import Data

from graphsum.datasets.catalog import AMR_SUBSETS, CATALOG, Name
from graphsum.datasets.config import DataConfig, DataFile, Files, Split, download_folder
from graphsum.datasets.graph_dataset import GraphDataset
from graphsum.datasets.local_copy import LocalCopy
from graphsum.datasets.splits import split_corpus
from graphsum.errors import InputError
from graphsum.examples.labels import ClassificationConfig

Choice = TypeVar("Choice")

_SPLITS: dict[str, Split] = {"train": "train", "valid": "valid", "val": "valid", "dev": "valid", "test": "test"}
_WEBNLG_YEARS: dict[int, Name] = {2017: "webnlg", 2020: "webnlg2020"}


class WebNLG(GraphDataset):
    """DBpedia's triples with English texts: 6,940 / 872 / 1,862 graphs from 2017, or 13,211 / 1,667 / 1,779 from 2020.

    The first 971 test graphs of 2017 are the seen categories. The training set of 2020 holds 149 of that test set's
    graphs, so never mix the years. The terms are CC BY-NC-SA 4.0.

    Args:
        root: The files go into a subfolder of this, unless it holds them itself. By default the user's cache.
        split: `train`, `valid` or `test`.
        year: 2017 (Gardent et al.) or 2020 (Castro Ferreira et al.).
        **options: As for `GraphDataset`, such as `transform` or `preprocessing`.
    """

    def __init__(self, root: str | Path | None = None, split: str = "train", year: int = 2017, **options: Any) -> None:
        name = _chosen("year", year, _WEBNLG_YEARS)
        super().__init__(_local_files(name, root, CATALOG[name].splits[_chosen("split", split, _SPLITS)]), **options)


class TLCodeSum(GraphDataset):
    """Java methods as syntax trees, with their summaries (Hu et al. 2018). No terms are stated.

    Args:
        root: The files go into a subfolder of this, unless it holds them itself. By default the user's cache.
        split: `train`, `valid` or `test`.
        **options: As for `GraphDataset`, such as `transform` or `preprocessing`.
    """

    def __init__(self, root: str | Path | None = None, split: str = "train", **options: Any) -> None:
        entries = CATALOG["tlcodesum"].splits[_chosen("split", split, _SPLITS)]
        super().__init__(_local_files("tlcodesum", root, entries), **options)


class AMR(GraphDataset):
    """The public gold AMRs with their sentences: Little Prince and Bio (Banarescu et al. 2013), and MASSIVE-AMR.

    MASSIVE-AMR is CC BY-NC 4.0. No terms are stated for the others.

    Args:
        root: The files go into a subfolder of this, unless it holds them itself. By default the user's cache.
        split: `train`, `valid` or `test`.
        subset: Only `little-prince`, `bio`, which has no test set here, or `massive`, which is all for training.
        **options: As for `GraphDataset`, such as `transform` or `preprocessing`.
    """

    def __init__(
        self, root: str | Path | None = None, split: str = "train", subset: str | None = None, **options: Any
    ) -> None:
        splits = CATALOG["amr"].splits if subset is None else _chosen("subset", subset, AMR_SUBSETS)
        entries = _chosen("split", _SPLITS.get(split, split), splits)
        super().__init__(_local_files("amr", root, entries), **options)


class POJ104(GraphDataset):
    """C and C++ programs as syntax trees, each of which solves one of 104 problems (Mou et al. 2016), under C-UDA.

    `label` is the problem's number from 1, as a string, and `y` is its class from 0. Repeats are removed, and the
    rest is split 3:1:1 as in the config `classification`.

    Args:
        root: The files go into a subfolder of this, unless it holds them itself. By default the user's cache.
        split: `train`, `valid` or `test`.
        **options: As for `GraphDataset`, such as `transform` or `preprocessing`.
    """

    num_classes = 104

    def __init__(self, root: str | Path | None = None, split: str = "train", **options: Any) -> None:
        side = _chosen("split", split, _SPLITS)
        files = _local_files("poj104", root, CATALOG["poj104"].splits["corpus"])
        super().__init__(files, task=ClassificationConfig(), **options)
        corpus = self.without_repeats()
        rows = split_corpus(corpus, DataConfig(name="poj104", valid_fraction=0.2, test_fraction=0.2))
        self._indices = list(corpus[rows[side]].indices())

    def get(self, index: int) -> Data:
        """The preprocessed graph of a program, by its row among all splits."""
        data = super().get(index)
        data.y = torch.tensor([int(data.label) - 1])
        return data


def _chosen(argument: str, value: Any, choices: Mapping[Any, Choice]) -> Choice:
    if value not in choices:
        raise InputError(f"{argument} must be one of {', '.join(map(str, choices))}, not {value!r}")
    return choices[value]


def _local_files(name: Name, root: str | Path | None, entries: Any) -> list[DataFile]:
    """A config's `entries` on this machine, where they are downloaded if need be."""
    files = TypeAdapter(Files).validate_python(entries)
    paths = [file.path for file in files]
    if root is None:
        folder = download_folder(name)
    else:
        folder = Path(root).expanduser()
        if LocalCopy(CATALOG[name], folder, paths).missing():
            folder /= name
    LocalCopy(CATALOG[name], folder, paths).complete()
    return [file.under(folder) for file in files]
