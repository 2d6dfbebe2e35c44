"""Data sets of code and summaries, in the layouts in which they are published."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphsum.errors import InputError
from graphsum.io.languages import language_named
from graphsum.io.text import read_aligned, read_text

# The first that a record has is its reference. CodeSearchNet is scored against its tokens.
_SUMMARY_FIELDS = ("summary", "docstring_tokens", "docstring", "nl", "text", "comment")
# Part of a code file's name, what stands there in its summaries' file, and the language of that data set.
_FILE_PAIRS = (
    (".token.code", ".token.nl", "java"),
    ("declbodies", "descriptions", "python"),
    ("code.original_subtoken", "javadoc.original", None),
    ("code.original", "javadoc.original", None),
)


@dataclass(frozen=True)
class Record:
    """A function and its summaries. `place` follows its file's path in messages, as in `:12`."""

    code: str
    language: str
    references: tuple[str, ...]
    place: str
    file: str = ""
    project: str = ""


def is_json(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".json", ".jsonl", ".ndjson"))


def summaries_file(path: Path) -> Path | None:
    """The file that goes with a file of code, line by line. None for JSON, which holds both."""
    if is_json(path):
        return None
    for code_part, summary_part, _ in _FILE_PAIRS:
        if code_part in path.name:
            return path.with_name(path.name.replace(code_part, summary_part))
    raise InputError("not a known layout: give a JSON file, or name the file of summaries that goes with it", path)


def read_records(path: Path, language: str | None = None, summaries: Path | None = None) -> Iterator[Record]:
    """Read JSON lines, a JSON array, or line-aligned files of code and summaries, gzipped or not.

    Args:
        language: For records that do not name theirs.
        summaries: The file aligned with `path`, if its name is not the layout's usual one.
    """
    if is_json(path):
        for place, fields in _json_objects(path):
            try:
                yield _from_fields(fields, language, place)
            except InputError as error:
                raise InputError(error.cause, f"{path}{place}") from error
        return

    summaries = summaries or summaries_file(path)
    assert summaries is not None
    codes, texts = read_aligned([path, summaries])
    language = language or next((known for part, _, known in _FILE_PAIRS if part in path.name), None)
    if language is None:
        raise InputError("this layout does not name its language: set data.language", path)
    for line, (code, text) in enumerate(zip(codes, texts, strict=True), start=1):
        if " DCNL " in code:
            code, text = _unfold_code(code), _unfold_docstring(text)
        if code or text:
            yield Record(code, language_named(language).name, (text,) if text else (), f":{line}")


def _json_objects(path: Path) -> Iterator[tuple[str, Any]]:
    text = read_text(path)
    if text.lstrip().startswith("["):
        for number, fields in enumerate(_load_json(text, path, 1), start=1):
            yield f" (record {number})", fields
    else:
        for line, row in enumerate(text.split("\n"), start=1):
            if row.strip():
                yield f":{line}", _load_json(row, path, line)


def _load_json(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, first_line + error.lineno - 1) from error


def _from_fields(fields: Any, language: str | None, place: str) -> Record:
    if not isinstance(fields, dict) or not isinstance(fields.get("code"), str):
        raise InputError("a record must be an object with a string in `code`")
    language = fields.get("language") or language
    if language is None:
        raise InputError("the record has no `language`: add it, or set data.language")
    field = next((name for name in _SUMMARY_FIELDS if fields.get(name) is not None), None)
    value = fields[field] if field else []
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"`{field}` must be a string or a list of strings")
    if field == "docstring_tokens":
        texts = [" ".join(texts)]
    return Record(
        code=fields["code"],
        language=language_named(language).name,
        # JSON can spell half a surrogate pair, which no tokenizer takes.
        references=tuple(text.strip().encode(errors="replace").decode() for text in texts if text.strip()),
        place=place,
        file=str(fields.get("path") or ""),
        project=str(fields.get("project") or fields.get("repo") or ""),
    )


def _unfold_code(line: str) -> str:
    """Undo the layout in which ` DCNL ` is a line end and ` DCSP ` an indent or a space in a string."""
    return "\n".join(re.sub(r" ?DCSP ", " ", part) for part in line.split(" DCNL ")).strip()


def _unfold_docstring(line: str) -> str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of unknown escapes
        try:
            line = str(ast.literal_eval(line))
        except (SyntaxError, ValueError):
            line = line.strip("'")
    return " ".join(re.sub(r"\bDC(?:NL|SP)\b", " ", line).encode(errors="replace").decode().split())
