"""The functions on which models are judged. A project may hold a copy of one, which the corpus must then lack."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.truth.opposites import read_pairs
from graphsum.formats.reading import read_records
from graphsum.graph.fingerprint import fingerprint, load_fingerprints, save_fingerprints
from graphsum.source.code_graphs import code_graph
from graphsum.source.languages import LANGUAGES
from graphsum.source.mining import mine
from graphsum.source.walking import SourceWalk


def kept_out(sources: Sequence[str], work: Path) -> set[int]:
    """The fingerprints of the Opposites, and of the functions in `sources` and in those that `work` had before."""
    file = work / "kept-out.npy"
    given = set(load_fingerprints(file).tolist()) if file.exists() else set()
    if sources:
        given.update(key for source in sources for key in _fingerprints(source))
        save_fingerprints(file, np.array(sorted(given), np.int64))
    opposites = (function for pair in read_pairs() for function in pair.functions)
    return given | {fingerprint(code_graph(each.code, each.language, "raise")) for each in opposites}


def _fingerprints(source: str) -> Iterator[int]:
    """Of a folder's documented functions, or of a file's records. `java:PATH` names their language."""
    prefix, _, rest = source.partition(":")
    language, path = (prefix, Path(rest)) if prefix in LANGUAGES and rest else (None, Path(source))
    if path.is_dir():
        for mined in mine(SourceWalk([path], language=language), language, keep_all=True):
            yield from mined.fingerprints
    else:
        for _, record in read_records(path, language, needs_references=False):
            yield fingerprint(record.graph())
