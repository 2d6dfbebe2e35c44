"""Dependency trees, in CoNLL-U and in Cai and Lam's layout of four lines."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from torch_geometric.data import Data

from graphsum.errors import InputError
from graphsum.files.reading import lines_of, read_lines
from graphsum.io.graph_record import GraphRecord, as_references, only

_ID, _FORM, _HEAD, _RELATION, _COLUMNS = 0, 1, 6, 7, 10
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multiword token or an empty node
_METADATA = re.compile(r"#\s*(sent_id|text)\s*=(.*)")


def from_conllu(text: str) -> Data:
    """The tree, or forest, of one sentence: a node for each word, and an edge from each head to its dependent.

    `node_position` counts the words from 0. `references` holds the `# text` line.
    """
    return only(conllu_records(lines_of(text), None), "sentence").graph()


def read_conllu(path: str | Path) -> Iterator[Data]:
    """The sentences of a CoNLL-U file, as `from_conllu` makes them."""
    return (record.graph() for record in conllu_records(read_lines(Path(path)), Path(path)))


def conllu_records(lines: Iterable[str], path: Path | None) -> Iterator[GraphRecord]:
    count = 0
    for is_blank, group in itertools.groupby(enumerate(lines, start=1), key=lambda row: not row[1].strip()):
        block = [] if is_blank else list(group)
        metadata = {match[1]: match[2].strip() for _, line in block if (match := _METADATA.match(line))}
        rows = [(number, line.split("\t")) for number, line in block if not line.startswith("#")]
        if not rows and not metadata:
            continue
        count += 1
        sentence, first = f"sentence {metadata.get('sent_id') or count}", block[0][0]
        words: list[list[str]] = []
        for number, columns in rows:
            if len(columns) < _COLUMNS or "".join(columns[_COLUMNS:]).strip():
                cause = f"a row needs {_COLUMNS} columns with tabs between them, but this has {len(columns)}"
                raise InputError(f"{sentence}: {cause}", path, number)
            if _NOT_A_WORD.fullmatch(columns[_ID]):
                continue
            if columns[_ID].strip() != str(len(words) + 1):
                raise InputError(f"{sentence}: expected word {len(words) + 1}, not {columns[_ID]!r}", path, number)
            words.append(columns)
        forms, heads, labels = ([word[column] for word in words] for column in (_FORM, _HEAD, _RELATION))
        try:
            yield _tree(forms, heads, labels, metadata.get("text", ""), metadata.get("sent_id", ""), first)
        except InputError as error:
            raise InputError(f"{sentence}: {error.cause}", path, first) from None


def four_line_records(lines: Iterable[str], path: Path) -> Iterator[GraphRecord]:
    """Labels, heads, words, and the target text, whose `@@` subword marks are undone."""
    rows = ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
    while record := list(itertools.islice(rows, 4)):
        first = record[0][0]
        if len(record) < 4:
            raise InputError(f"a record has 4 lines, but the last has {len(record)}", path, first)
        labels, heads, words = (re.findall(r"[^ \t]+", line) for _, line in record[:3])
        try:
            if not len(labels) == len(heads) == len(words):
                raise InputError(f"the record has {len(labels)} labels, {len(heads)} heads and {len(words)} words")
            yield _tree(words, heads, labels, re.sub(r"@@(?:\s|$)", "", record[3][1]), "", first)
        except InputError as error:
            raise InputError(error.cause, path, first) from None


def _tree(
    words: Sequence[str], heads: Sequence[str], labels: Sequence[str], text: str, name: str, line: int
) -> GraphRecord:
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
    return GraphRecord(words, edges, range(len(words)), as_references([text]), name, f":{line}", is_sentence=True)
