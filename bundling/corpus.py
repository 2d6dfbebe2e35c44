"""Choosing the training and validation pairs from all that was mined."""

import itertools
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bundling.mining import mined_records
from bundling.sources import SOURCES
from bundling.summaries import as_sentence, pattern_of
from graphsum.files.writing import write_json_lines
from graphsum.source.languages import LANGUAGES

Record = dict[str, Any]

PAIRS_PER_LANGUAGE = {"train": 24_000, "valid": 200}
# The most pairs of a project that may have one of these in common.
_SAME_SUMMARY = 2
_SAME_PATTERN = 12
_SAME_FILE = 150
# Few functions of these kinds teach a model how to describe them. Shares are of a project's functions.
_SHARE_OF_KIND = {"constructor": 0.05, "getter or setter": 0.12, "test": 0.02}
_FIELDS = ("code", "language", "summary", "qualified_name", "project")


def write_corpus(work: Path) -> Counter[tuple[str, str, str]]:
    """Write train.jsonl and valid.jsonl, and count their pairs by split, language and project."""
    draw = random.Random(0)
    seen = set[int]()
    counts = Counter[tuple[str, str, str]]()
    for split, limit in PAIRS_PER_LANGUAGE.items():
        chosen: list[Record] = []
        for language in LANGUAGES:
            sources = [source for source in SOURCES if (source.language, source.split) == (language, split)]
            projects = [list(_usable(mined_records(source, work), seen, draw)) for source in sources]
            # Projects take turns, so a language's limit cuts only its largest ones.
            chosen += itertools.islice(filter(None, itertools.chain(*itertools.zip_longest(*projects))), limit)
        draw.shuffle(chosen)
        if split == "train":
            for record in chosen[::2]:  # a function that is passed alone has no class around it
                record["qualified_name"] = record["name"]
        write_json_lines(work / f"{split}.jsonl", ({key: record[key] for key in _FIELDS} for record in chosen))
        counts.update((split, record["language"], record["project"]) for record in chosen)
    return counts


def _usable(records: list[Record], seen: set[int], draw: random.Random) -> Iterator[Record]:
    """A project's pairs in random order, without code that is in `seen`, and with what repeats capped."""
    used: Counter[tuple[str, str]] = Counter()
    for record in draw.sample(records, len(records)):
        sentence = as_sentence(record["summary"], record["name"], record["language"])
        if sentence is None or record["fingerprint"] in seen:
            continue
        kind = record.get("kind", "")
        limits = {
            ("summary", sentence.lower()): _SAME_SUMMARY,
            ("pattern", pattern_of(sentence, record["name"])): _SAME_PATTERN,
            ("file", record["path"]): _SAME_FILE,
            ("kind", kind): _SHARE_OF_KIND.get(kind, 1.0) * len(records),
        }
        if all(used[key] < limit for key, limit in limits.items()):
            used.update(limits.keys())
            seen.add(record["fingerprint"])
            yield record | {"summary": sentence}
