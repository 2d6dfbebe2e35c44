"""The functions of many source files as preprocessed graphs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data

from graphsum.datasets.config import Preprocessing
from graphsum.datasets.parallel import map_over_files
from graphsum.errors import InputError
from graphsum.io.code import function_graph
from graphsum.source.functions import Source


@dataclass
class ParsedFile:
    """What one file gave: its functions, how many others were left out for each reason, or why it is unreadable."""

    # With arrays for tensors, each of which torch would send between processes through a file of its own.
    functions: list[dict[str, Any]] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    error: InputError | None = None

    def graphs(self) -> Iterator[Data]:
        for fields in self.functions:
            yield Data(**{key: torch.from_numpy(v) if isinstance(v, np.ndarray) else v for key, v in fields.items()})


def parse_files(
    paths: Sequence[Path], preprocessing: Preprocessing, language: str | None, undocumented: bool, workers: int | None
) -> Iterator[ParsedFile]:
    """One result for each file, in order."""
    return map_over_files(partial(_parse_file, preprocessing, language, undocumented), paths, workers)


def _parse_file(preprocessing: Preprocessing, language: str | None, undocumented: bool, path: Path) -> ParsedFile:
    try:
        source = Source.read(path, language)
        functions = source.functions()
    except InputError as error:
        return ParsedFile(error=error)
    wanted = [function for function in functions if not (undocumented and function.is_documented)]
    left_out = Counter({"documented functions": len(functions) - len(wanted), "functions in macros": source.in_macros})
    result = ParsedFile(left_out=+left_out)
    for function in wanted:
        fields = preprocessing.graph(function_graph(function, preprocessing.all_tokens)).to_dict()
        fields |= {"path": str(path), "origin": f"{path}:{function.line}"}
        result.functions.append({key: v.numpy() if torch.is_tensor(v) else v for key, v in fields.items()})
    return result
