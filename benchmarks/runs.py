"""Reading the run folders that `graphsum train` and `graphsum evaluate` wrote."""

import json
from pathlib import Path
from typing import Any

from graphsum.datasets import GraphDataset
from graphsum.datasets.config import Split
from graphsum.datasets.splits import load_split
from graphsum.io.text import read_lines
from graphsum.training.config import load_saved_config
from graphsum.training.evaluation import OUTPUTS
from graphsum.training.run_folder import RunFolder


class Run:
    def __init__(self, path: str | Path) -> None:
        self.folder = RunFolder(path)
        self.name, self.config = self.folder.path.name, load_saved_config(self.folder.config)

    def graphs(self, split: Split) -> GraphDataset:
        """With their own edges, also where the model read Levi graphs."""
        return load_split(self.config.data, self.config.preprocessing.model_copy(update={"levi_graph": False}), split)

    def outputs(self, evaluation: str = "test") -> list[dict[str, Any]]:
        return list(map(json.loads, read_lines(self.folder.evaluations / evaluation / OUTPUTS)))

    def score(self, rows: list[dict[str, Any]], *metrics: str) -> dict[str, float]:
        outputs = [(row["text"], row["references"]) for row in rows if row["references"]]
        return {name: result.value for name, result in self.config.scoring.score(outputs, metrics).items()}
