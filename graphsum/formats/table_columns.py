"""The names of a table's columns, as the fields of records."""

import re
from collections import Counter
from collections.abc import Sequence

from graphsum.errors import InputError
from graphsum.formats.record_fields import CONTENT_FIELDS, KNOWN_FIELDS

_ROW_NUMBERS = re.compile(r"Unnamed: \d+(?:\.\d+)?|__index_level_\d+__")  # as pandas saves its index


def column_name(header: str) -> str:
    """A known field in any case, or a name of the user's own. `""` for a column that is not read."""
    name = header.strip()
    if _ROW_NUMBERS.fullmatch(name):
        return ""
    spelled = re.sub(r"[\s-]+", "_", name.lower())
    return spelled if spelled in KNOWN_FIELDS else name


def column_names(headers: Sequence[str]) -> list[str]:
    names = list(map(column_name, headers))
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"{count} columns are named `{name}`")
    return names


def has_content(names: Sequence[str]) -> bool:
    return not CONTENT_FIELDS.isdisjoint(names)


def require_content(names: Sequence[str]) -> None:
    if not has_content(names):
        wanted = "`code`, `func_code_string`, `mr`, `tripleset` or another that docs/data.md lists"
        raise InputError(f"a table needs a column named {wanted}, but has {list(filter(None, names))!r:.200}")
