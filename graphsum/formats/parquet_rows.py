"""The rows of a Parquet table, as the values that JSON would give."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphsum.errors import InputError, errors_at
from graphsum.files.reading import opened
from graphsum.formats.table_columns import column_names, require_content

_MAGIC = b"PAR1"
_BATCH_ROWS = 1024


def is_parquet(path: Path) -> bool:
    with opened(path) as file:
        return file.read(len(_MAGIC)) == _MAGIC


def parquet_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row, after its place as messages give it."""
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise InputError("reading Parquet needs pyarrow: pip install 'graphsum[parquet]'", path) from None

    with opened(path) as file:
        try:
            # No threads, since the parsing workers are forked meanwhile.
            table = parquet.ParquetFile(file, pre_buffer=False)
            with errors_at(path):
                names = column_names(table.schema_arrow.names)
                require_content(names)
            batches = table.iter_batches(_BATCH_ROWS, use_threads=False)
            rows = (zip(*(column.to_pylist() for column in batch.columns), strict=True) for batch in batches)
            for number, row in enumerate(itertools.chain.from_iterable(rows), start=1):
                cells = {name: cell for name, cell in zip(names, row, strict=True) if name and not _is_missing(cell)}
                yield f" (row {number})", _plain(cells)
        except InputError:
            raise
        except (pyarrow.ArrowException, ValueError, OverflowError) as error:
            raise InputError(f"not a readable Parquet file: {' '.join(str(error).split())}", path) from error


def _is_missing(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _plain(value: Any) -> Any:
    """Bytes, dates and the like become text."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
