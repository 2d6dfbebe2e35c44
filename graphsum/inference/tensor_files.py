"""Plain safetensors files, with a checksum in their metadata."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from safetensors import safe_open
from torch import Tensor

from graphsum.errors import InputError, reading_own
from graphsum.files.writing import write_bytes

_CHECKSUM = "sha256"


class TensorFile(NamedTuple):
    tensors: dict[str, Tensor]
    metadata: dict[str, str]


def save_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: Mapping[str, str] | None = None) -> None:
    """Write the file whole or not at all. A tied tensor is stored under each of its names, as a state dict has it."""
    # safetensors takes only contiguous tensors that each have a storage of their own.
    separate = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    metadata = dict(metadata or {})
    metadata[_CHECKSUM] = checksum(separate, metadata)
    write_bytes(path, safetensors.torch.save(separate, metadata))


def load_tensors(path: Path, kind: str = "file") -> TensorFile:
    """Read a file to the CPU, and verify its checksum if it has one. `kind` names the file in errors."""
    with reading_own(path, kind), safe_open(path, "pt") as file:
        metadata = dict(file.metadata() or {})
        # Copies, so that no tensor keeps the file mapped while it is replaced.
        tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 (not a dict)
    expected = metadata.pop(_CHECKSUM, None)
    if expected is not None and expected != checksum(tensors, metadata):
        raise InputError(f"the {kind} is damaged: its checksum does not match", path)
    return TensorFile(tensors, metadata)


def first_non_finite(tensors: Mapping[str, Tensor]) -> str | None:
    """The name of the first tensor that holds NaN or infinity, or None."""
    return next((name for name, tensor in tensors.items() if not tensor.isfinite().all()), None)


def checksum(tensors: Mapping[str, Tensor], metadata: Mapping[str, str]) -> str:
    """A hash of some contiguous tensors on the CPU, with their names and metadata."""
    digest = hashlib.sha256(json.dumps(metadata, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(json.dumps([name, str(tensor.dtype), list(tensor.shape)]).encode())
        if tensor.numel():
            flat = tensor.as_strided([tensor.numel()], [1])
            digest.update(flat.view(torch.uint8).numpy().data)
    return digest.hexdigest()
