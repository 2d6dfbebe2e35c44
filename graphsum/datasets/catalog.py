"""The public data sets: their terms, their splits, and the address and git id of each of their files."""

import csv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

Name = Literal["amr", "poj104", "tlcodesum", "webnlg", "webnlg2020"]

FILE_LIST = Path(__file__).with_name("public_files.tsv")


class Item(NamedTuple):
    """A file, or a folder that comes in an archive.

    Attributes:
        path: Its place in the data set's folder.
        git_id: Of its blob, or of its tree.
        in_archive: For a folder, its name in the archive's top folder.
        num_files: How many files it is.
    """

    path: str
    url: str
    git_id: str
    in_archive: str = ""
    num_files: int = 1


@dataclass(frozen=True)
class PublicData:
    """A data set that downloads itself.

    Attributes:
        terms: What its users have to know, as a sentence.
        splits: Its files by split, or its corpus, as a config names them.
        origin: Where a person gets the files, if one place has them under their names.
    """

    title: str
    terms: str
    splits: Mapping[str, Any]
    items: tuple[Item, ...]
    origin: str = ""


def _listed(name: Name) -> Iterator[Item]:
    for row in csv.DictReader(FILE_LIST.read_text("utf-8").splitlines(), delimiter="\t"):
        if row["data set"] == name:
            yield Item(row["path"], row["url"], row["git blob id"])


AMR_SUBSETS: dict[str, dict[str, Any]] = {
    "little-prince": {
        "train": "little-prince/train.txt",
        "valid": {"path": "little-prince/all.txt", "stop": 145},
        "test": "little-prince/test.txt",
    },
    "bio": {"train": "bio/train.txt", "valid": "bio/dev.txt"},
    "massive": {"train": "massive/massive_amr.txt"},
}
_SPLITS = ("train", "valid", "test")
_WEBNLG_SPLITS = {"train": "train", "valid": "dev", "test": "test"}
_WEBNLG_TERMS = "CC BY-NC-SA 4.0, so not for commercial use."
_POJ104 = "https://github.com/guilhermeivo/dataset-poj-104/archive/28790c701b1d595ad61665c95752581a751da1f0.tar.gz"

CATALOG: dict[Name, PublicData] = {
    "amr": PublicData(
        title="the gold AMR sets (Banarescu et al. 2013)",
        terms="MASSIVE-AMR is CC BY-NC 4.0, so not for commercial use. None are stated for Little Prince and Bio.",
        splits={split: [each[split] for each in AMR_SUBSETS.values() if split in each] for split in _SPLITS},
        items=tuple(_listed("amr")),
    ),
    "poj104": PublicData(
        title="POJ-104 (Mou et al. 2016)",
        terms="the Computational Use of Data Agreement, C-UDA.",
        splits={"corpus": "poj104"},
        items=(Item("poj104", _POJ104, "7f47e5f69fb875078aeab3fb81f684284b7a66f7", "codexglue", 53_000),),
        origin=f"the folder codexglue in {_POJ104}",
    ),
    "tlcodesum": PublicData(
        title="TL-CodeSum (Hu et al. 2018)",
        terms="none are stated.",
        splits={split: f"{split}.token.code" for split in _SPLITS},
        items=tuple(_listed("tlcodesum")),
        origin="the subfolders of https://github.com/xing-hu/TL-CodeSum/tree/f2c176eb/data",
    ),
    "webnlg": PublicData(
        title="WebNLG 2017 (Gardent et al. 2017)",
        terms=_WEBNLG_TERMS,
        splits=_WEBNLG_SPLITS,
        items=tuple(_listed("webnlg")),
        origin="https://github.com/fuzihaofzh/webnlg-dataset/tree/1c777e22/webnlg_challenge_2017",
    ),
    "webnlg2020": PublicData(
        title="WebNLG 2020 (Castro Ferreira et al. 2020)",
        terms=_WEBNLG_TERMS,
        splits=_WEBNLG_SPLITS,
        items=tuple(_listed("webnlg2020")),
        origin="https://github.com/OHonSam/webnlg-dataset/tree/f99e81e3/release_v3.0/en",
    ),
}
