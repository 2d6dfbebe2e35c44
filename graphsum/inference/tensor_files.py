"""Plain safetensors files, with a checksum in their metadata."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from torch import Tensor

from graphsum.errors import InputError, reading_own
from graphsum.files.writing import replacing

_CHECKSUM = "sha256"
_DTYPES = {
    torch.float64: "F64", torch.float32: "F32", torch.float16: "F16", torch.bfloat16: "BF16", torch.complex64: "C64",
    torch.int64: "I64", torch.int32: "I32", torch.int16: "I16", torch.int8: "I8", torch.bool: "BOOL",
    torch.uint64: "U64", torch.uint32: "U32", torch.uint16: "U16", torch.uint8: "U8",
    torch.float8_e4m3fn: "F8_E4M3", torch.float8_e5m2: "F8_E5M2",
}  # fmt: skip


class TensorFile(NamedTuple):
    tensors: dict[str, Tensor]
    metadata: dict[str, str]


def save_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: Mapping[str, str] | None = None) -> None:
    """Write the file whole or not at all. A tied tensor is stored under each of its names, as a state dict has it.

    The library's `save` holds the tensors twice more in memory. Its `save_file` refuses tied tensors, makes a file
    that only its owner can read, and raises no `OSError` on a full disk.
    """
    widest_first = sorted(tensors, key=lambda name: (-tensors[name].element_size(), name))  # so that all are aligned
    plain = {name: tensors[name].detach().cpu().contiguous() for name in widest_first}
    metadata = dict(metadata or {})
    header = _header(plain, metadata | {_CHECKSUM: checksum(plain, metadata)})
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(len(header).to_bytes(8, "little") + header)
        file.writelines(map(_content, plain.values()))


def _header(tensors: Mapping[str, Tensor], metadata: Mapping[str, str]) -> bytes:
    entries: dict[str, object] = {"__metadata__": metadata}
    start = 0
    for name, tensor in tensors.items():
        end = start + tensor.nbytes
        entries[name] = {"dtype": _DTYPES[tensor.dtype], "shape": list(tensor.shape), "data_offsets": [start, end]}
        start = end
    header = json.dumps(entries, separators=(",", ":")).encode()
    return header + b" " * (-len(header) % 8)


def _content(tensor: Tensor) -> bytes | memoryview:
    return tensor.as_strided([tensor.numel()], [1]).view(torch.uint8).numpy().data if tensor.numel() else b""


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
        digest.update(_content(tensor))
    return digest.hexdigest()
