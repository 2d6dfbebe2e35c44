"""Rows of arrays of any length, kept in flat files and read through memory maps."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from platformdirs import user_cache_path

from graphsum.errors import InputError

_OFFSETS = "offsets.bin"  # [rows + 1, columns]
_CHECKSUM = "checksum"


def default_cache() -> Path:
    """graphsum's folder in the user's cache, or where that cannot be written, one that lasts as long as the process."""
    folder = user_cache_path("graphsum")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(_temporary_cache().name)


@cache
def _temporary_cache() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="graphsum-", ignore_cleanup_errors=True)


def cached_columns(folder: Path, dtypes: Mapping[str, str], rows: Iterable[Mapping[str, np.ndarray]]) -> "Columns":
    """Open the folder. Only if it is absent or damaged are `rows` read, to make it."""
    if folder.exists():
        with suppress(FileNotFoundError):
            if (folder / _CHECKSUM).read_bytes() == _checksum(folder, dtypes):
                return Columns(folder, dtypes)
        shutil.rmtree(folder)
    _write(folder, dtypes, rows)
    return Columns(folder, dtypes)


def _write(folder: Path, dtypes: Mapping[str, str], rows: Iterable[Mapping[str, np.ndarray]]) -> None:
    """The folder appears whole or not at all, so runs can share a cache."""
    partial = folder.with_name(f".partial-{uuid.uuid4().hex}")
    try:
        partial.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"cannot hold the cache ({error.strerror}): set data.cache", folder.parent) from error
    try:
        with ExitStack() as stack:
            offsets = stack.enter_context((partial / _OFFSETS).open("wb"))
            files = [stack.enter_context((partial / f"{name}.bin").open("wb")) for name in dtypes]
            ends = np.zeros(len(dtypes), "<i8")
            offsets.write(ends.tobytes())
            for row in rows:
                for column, (name, dtype) in enumerate(dtypes.items()):
                    files[column].write(row[name].astype(dtype).tobytes())
                    ends[column] += row[name].size
                offsets.write(ends.tobytes())
            for file in (offsets, *files):
                file.flush()
                os.fsync(file.fileno())
        (partial / _CHECKSUM).write_bytes(_checksum(partial, dtypes))
        try:
            partial.rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another run was faster
                raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _checksum(folder: Path, columns: Iterable[str]) -> bytes:
    digest = hashlib.sha256()
    for name in (_OFFSETS, *(f"{column}.bin" for column in columns)):
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest().encode()


class Columns:
    def __init__(self, folder: Path, dtypes: Mapping[str, str]) -> None:
        self.folder = folder
        self.dtypes = dtypes
        offsets = _mapped(folder / _OFFSETS, "<i8").reshape(-1, len(dtypes))
        self._offsets = dict(zip(dtypes, offsets.T, strict=True))
        self.flat = {name: _mapped(folder / f"{name}.bin", dtype) for name, dtype in dtypes.items()}

    def get(self, name: str, row: int) -> np.ndarray:
        return self.flat[name][self._offsets[name][row] : self._offsets[name][row + 1]]

    def __reduce__(self) -> tuple[type, tuple[Path, Mapping[str, str]]]:
        return Columns, (self.folder, self.dtypes)  # a worker maps the files itself


def _mapped(path: Path, dtype: str) -> np.ndarray:
    return np.asarray(np.memmap(path, dtype, mode="r")) if path.stat().st_size else np.zeros(0, dtype)
