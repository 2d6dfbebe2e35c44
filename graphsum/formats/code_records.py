"""The line-aligned layouts in which functions and their summaries are published."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from graphsum.errors import InputError
from graphsum.files.aligned import read_aligned, references_by_row
from graphsum.formats.records import Code, Record, as_references
from graphsum.source.languages import language_named

# Part of a code file's name, what stands there in its summaries' file, and the language of that data set.
_FILE_PAIRS = (
    (".token.code", ".token.nl", "java"),
    ("declbodies", "descriptions", "python"),
    ("code.original_subtoken", "javadoc.original", None),
    ("code.original", "javadoc.original", None),
)


def summaries_file(path: Path) -> Path | None:
    """The file that goes with a file of code, line by line, if the name is one of a known layout."""
    for code_part, summary_part, _ in _FILE_PAIRS:
        if found := re.search(re.escape(code_part), path.name, re.IGNORECASE):
            in_its_case = summary_part.upper() if found[0].isupper() else summary_part
            return path.with_name(path.name.replace(found[0], in_its_case))
    return None


def aligned_code_records(path: Path, language: str | None, summaries: Sequence[Path]) -> Iterator[Record]:
    usual = summaries_file(path)
    codes, *columns = read_aligned([path, *(summaries or ([usual] if usual and usual.exists() else []))])
    language = language or next((known for part, _, known in _FILE_PAIRS if part in path.name.lower()), None)
    if language is None:
        raise InputError("this layout does not name its language: set data.language or --language", path)
    if summaries and list(summaries) != [usual]:
        rows = references_by_row(columns)
    else:  # the published layouts have one summary a line, whatever it holds
        rows = [[column[row] for column in columns] for row in range(len(codes))]
    for line, (code, texts) in enumerate(zip(codes, rows, strict=True), start=1):
        if " DCNL " in code:
            code = _unfold_code(code)
            texts = [_unfold_docstring(text) for text in texts]
        if code or any(texts):
            yield Record(Code(code, language_named(language).name), as_references(texts), f":{line}")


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
    return " ".join(re.sub(r"\bDC(?:NL|SP)\b", " ", line).split())
