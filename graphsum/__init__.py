"""Graphs to text with PyTorch Geometric."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from graphsum.errors import GraphsumError, InputError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from graphsum.pipeline import Model

__version__ = "0.1.0"
__all__ = ["GraphsumError", "InputError", "__version__", "load"]


def load(folder: str | Path | Sequence[str | Path] | None = None, device: str = "auto") -> Model:
    """Load the model in a model folder, or the best one of a run folder. A list of folders gives their ensemble."""
    from graphsum.pipeline import Model  # here, so that `import graphsum` does not import torch

    if not folder:
        raise InputError("no model is bundled yet: train one with `graphsum train` and name its folder")
    return Model.load_ensemble([folder] if isinstance(folder, str | Path) else folder, device)
