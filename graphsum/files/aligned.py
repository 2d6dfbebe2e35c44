"""Files in which line n of one belongs to line n of the others."""

import re
from collections.abc import Sequence
from pathlib import Path

from graphsum.errors import InputError
from graphsum.files.reading import read_lines

_ROW_ID = re.compile(r"(\d+)\t")
_ROW_NAME = re.compile(r"\S+\t")
_STRAY_TABS = 0.01  # of the lines; Multi30k has one in 29,000 sentences


def read_aligned(paths: Sequence[Path]) -> list[list[str]]:
    """The lines of each file, without the white space around them.

    Where every line of a file starts with `id<TAB>`, the ids are removed. Those of several files must agree.
    An id is a number, or any word with which the same line of every file starts.
    """
    files = [list(read_lines(path)) for path in paths]
    # Blank lines at the end count only as far as another file has text there.
    count = max((row + 1 for lines in files for row, line in enumerate(lines) if line.strip()), default=0)
    if any(len(lines) < count for lines in files):
        counts = ", ".join(f"{path} has {len(lines)}" for path, lines in zip(paths, files, strict=True))
        raise InputError(f"the files must have the same number of lines, but {counts}")
    files = [lines[:count] for lines in files]
    if _share_names(files):
        return [[line.partition("\t")[2].strip() for line in lines] for lines in files]
    ids = {
        path: [line.partition("\t")[0].strip() for line in lines]
        for path, lines in zip(paths, files, strict=True)
        if _has_ids(lines)
    }
    for row, row_ids in enumerate(zip(*ids.values(), strict=True)):
        if len(set(row_ids) - {""}) > 1:
            listed = " and ".join(f"{id_!r} in {path}" for id_, path in zip(row_ids, ids, strict=True))
            raise InputError(f"the ids differ: {listed}", paths[0], row + 1)
    return [without_ids(lines) for lines in files]


def without_ids(lines: Sequence[str]) -> list[str]:
    """A file's lines without the white space around them, and without `id<TAB>` if all start so."""
    if _has_ids(lines):
        return [line.partition("\t")[2].strip() for line in lines]
    return [line.strip() for line in lines]


def references_by_row(files: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each row's references, from the lines of some files. Tabs separate several on one line."""
    columns = [_split_at_tabs(lines) for lines in files]
    return [[text for texts in row for text in texts] for row in zip(*columns, strict=True)]


def _has_ids(lines: Sequence[str]) -> bool:
    return all(_ROW_ID.match(line) for line in lines if line.strip())


def _share_names(files: Sequence[Sequence[str]]) -> bool:
    starts = ({found and found[0] for found in map(_ROW_NAME.match, row)} for row in zip(*files, strict=True))
    return len(files) > 1 and all(len(names) == 1 and None not in names for names in starts)


def _split_at_tabs(lines: Sequence[str]) -> list[list[str]]:
    if sum("\t" in line for line in lines) < _STRAY_TABS * len(lines):
        return [[line] for line in lines]
    return [line.split("\t") for line in lines]
