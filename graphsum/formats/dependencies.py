"""Dependency trees, in CoNLL-U and in Cai and Lam's layout of four lines."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from graphsum.errors import InputError, errors_at
from graphsum.formats.records import Record, as_references, labelled_graph

_USUAL_COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()
_NEEDED_COLUMNS = ("FORM", "HEAD", "DEPREL")
COLUMNS_HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")  # of CoNLL-U Plus
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword token or an empty node
_METADATA = re.compile(r"#\s*(sent_id|text)\s*=(.*)")


def conllu_records(lines: Iterable[str], path: Path | None) -> Iterator[Record]:
    count = 0
    columns = _USUAL_COLUMNS
    for is_blank, block in itertools.groupby(enumerate(lines, start=1), key=lambda row: not row[1].strip()):
        if is_blank:
            continue
        metadata: dict[str, str] = {}
        rows: list[tuple[int, list[str]]] = []
        first = 0
        for number, line in block:
            first = first or number
            if header := COLUMNS_HEADER.match(line):
                columns = _declared_columns(header[1], path, number)
            elif match := _METADATA.match(line):
                metadata[match[1]] = match[2].strip()
            elif not _is_comment(line, columns):
                rows.append((number, line.split("\t")))
        if not rows and not metadata:
            continue
        count += 1
        try:
            words = _words(rows, columns)
            forms, heads, labels = ([word[column] for word in words] for column in _NEEDED_COLUMNS)
            yield _tree(forms, heads, labels, metadata.get("text", ""), metadata.get("sent_id", ""), first)
        except InputError as error:
            sentence = f"sentence {metadata.get('sent_id') or count}"
            raise InputError(f"{sentence}: {error.cause}", path, error.line or first) from None


def _declared_columns(header: str, path: Path | None, line: int) -> list[str]:
    columns = header.upper().split()
    if missing := [name for name in _NEEDED_COLUMNS if name not in columns]:
        raise InputError(f"global.columns lacks {' and '.join(missing)}, which a dependency tree needs", path, line)
    if repeated := [name for name in ("ID", *_NEEDED_COLUMNS) if columns.count(name) > 1]:
        raise InputError(f"global.columns names {repeated[0]} twice", path, line)
    return columns


def _is_comment(line: str, columns: Sequence[str]) -> bool:
    """Where a row does not start with its number, it may start with the word `#`."""
    return line.startswith("#") and (columns[0] == "ID" or line.count("\t") < len(columns) - 1)


def _words(rows: Iterable[tuple[int, list[str]]], columns: Sequence[str]) -> list[dict[str, str]]:
    """The values of each word by column, from a sentence's rows and their line numbers."""
    words: list[dict[str, str]] = []
    for line, values in rows:
        if len(values) < len(columns) or "".join(values[len(columns) :]).strip():
            cause = f"a row needs {len(columns)} columns with tabs between them, but this has {len(values)}"
            raise InputError(cause, line=line)
        word = dict(zip(columns, values, strict=False))
        word[columns[-1]] = word[columns[-1]].rstrip(" ")
        expected = str(len(words) + 1)
        found = word.get("ID", expected).strip()
        if _NOT_A_WORD.fullmatch(found):
            continue
        if found != expected:
            raise InputError(f"expected word {expected}, not {found!r}", line=line)
        words.append(word)
    return words


def four_line_records(lines: Iterable[str], path: Path) -> Iterator[Record]:
    """Labels, heads, words, and the target text, whose `@@` subword marks are undone."""
    rows = ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
    while record := list(itertools.islice(rows, 4)):
        first = record[0][0]
        if len(record) < 4:
            raise InputError(f"a record has 4 lines, but the last has {len(record)}", path, first)
        labels, heads, words = (re.findall(r"[^ \t]+", line) for _, line in record[:3])
        with errors_at(path, first):
            if not len(labels) == len(heads) == len(words):
                raise InputError(f"the record has {len(labels)} labels, {len(heads)} heads and {len(words)} words")
            yield _tree(words, heads, labels, re.sub(r"@@(?:\s|$)", "", record[3][1]), "", first)


def _tree(words: Sequence[str], heads: Sequence[str], labels: Sequence[str], text: str, name: str, line: int) -> Record:
    if not words:
        raise InputError("there are no words")
    for word, head in enumerate(heads, start=1):
        if not re.fullmatch(r"[0-9]{1,9}", head) or int(head) > len(words):
            raise InputError(f"the head of word {word} must be from 0 to {len(words)}, not {head!r}")
    parent = ancestor = [0, *map(int, heads)]
    for _ in range(len(words).bit_length()):
        ancestor = [ancestor[word] for word in ancestor]
    if any(ancestor):
        raise InputError(f"the heads form a cycle through word {max(ancestor)}")
    edges = [(head - 1, word, labels[word]) for word, head in enumerate(parent[1:]) if head]
    graph = labelled_graph(words, edges, range(len(words)), name, kind="sentence")
    return Record(graph, as_references([text]), f":{line}")
