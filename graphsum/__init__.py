"""Graphs to text with PyTorch Geometric."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from graphsum.errors import GraphsumError, InputError
from graphsum.notices import GraphsumWarning

if TYPE_CHECKING:
    from collections.abc import Sequence

    from graphsum.inference.model import Model

__version__ = "0.1.0"
__all__ = ["GraphsumError", "GraphsumWarning", "InputError", "__version__", "load"]


def load(
    folder: str | Path | Sequence[str | Path] | None = None, device: str = "auto", trust_code: bool = False
) -> Model:
    """Load the bundled model, which summarizes code, or else the model in a model folder or a run folder.

    A list of folders gives their ensemble. A model with a custom encoder is loaded only with `trust_code`.
    """
    from graphsum.inference.model import Model
    from graphsum.inference.model_folder import BUNDLED  # here, so that `import graphsum` does not import torch

    folders = [BUNDLED] if folder is None else [folder] if isinstance(folder, str | Path) else folder
    if not folders:
        raise InputError("the list of model folders is empty")
    return Model.load_ensemble(folders, device, trust_code)
