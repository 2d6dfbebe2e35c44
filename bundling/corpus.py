"""Choosing the training and validation pairs from all that was mined."""

import itertools
import random
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from bundling.mining import Record, mined_records, undocumented_records
from bundling.sources import SOURCES
from bundling.summaries import as_sentence, pattern_of
from bundling.telling import are_tellable
from graphsum.files.writing import write_json_lines
from graphsum.source.hiding import spelling
from graphsum.source.languages import LANGUAGES

VALIDATION_PAIRS = 200  # for each language
VALIDATION_PROJECTS = "validation-projects.jsonl"  # whole files, as Matching needs them
# The most pairs of a project that may have one of these in common.
_SAME_SUMMARY = 2
_SAME_PATTERN = 12
_SAME_FILE = 150
_SAME_NAME = 30  # of undocumented functions
# Few functions of these kinds teach a model how to describe them. Shares are of a project's functions.
_SHARE_OF_KIND = {"constructor": 0.05, "getter or setter": 0.12, "test": 0.02}
_FIELDS = ("code", "language", "summary", "qualified_name", "project", "path")
_NAMELESS = "NAMELESS"  # in place of a name that is to be written


def write_corpus(work: Path, kept_out: Collection[int] = ()) -> Counter[tuple[str, str, str]]:
    """Write the files that a run reads, and all pairs of the validation projects. Count by file, language and project.

    Args:
        kept_out: The fingerprints of functions that must not be in the corpus.
    """
    draw = random.Random(0)
    seen = set(kept_out)

    def projects_of(split: str, language: str) -> list[list[Record]]:
        sources = [source for source in SOURCES if (source.language, source.split) == (language, split)]
        return [list(_usable(mined_records(source, work), seen, draw)) for source in sources]

    training = [record for language in LANGUAGES for project in projects_of("train", language) for record in project]
    draw.shuffle(training)
    for record in training[::2]:  # a function that is passed alone has no class around it
        record["qualified_name"] = record["name"]
    held_out = [_in_turns(projects_of("valid", language)) for language in LANGUAGES]
    validation = [record for records in held_out for record in records[:VALIDATION_PAIRS]]
    draw.shuffle(validation)

    training.sort(key=lambda record: (record["path"], record["line"]))
    is_tellable = are_tellable(training)
    undocumented = (undocumented_records(source, work) for source in SOURCES if source.split == "train")
    files = {
        "train": [record for record, is_kept in zip(training, is_tellable, strict=True) if is_kept],
        "untellable": [record for record, is_kept in zip(training, is_tellable, strict=True) if not is_kept],
        "names": list(_to_be_named(itertools.chain.from_iterable(undocumented), seen)),
        "valid": validation,
    }
    write_json_lines(work / VALIDATION_PROJECTS, itertools.chain(*held_out))
    counts = Counter[tuple[str, str, str]]()
    for name, chosen in files.items():
        write_json_lines(work / f"{name}.jsonl", ({key: record[key] for key in _FIELDS} for record in chosen))
        counts.update((name, record["language"], record["project"]) for record in chosen)
    return counts


def _to_be_named(records: Iterable[Record], seen: set[int]) -> Iterator[Record]:
    """Undocumented functions that are not in `seen`, with their name hidden. A project gives few of any one name."""
    used: Counter[tuple[str, str]] = Counter()
    for record in records:
        name = record["name"]
        key = record["project"], name
        if record["fingerprint"] in seen or used[key] >= _SAME_NAME or not name.rstrip("?!").isidentifier():
            continue
        used[key] += 1
        seen.add(record["fingerprint"])
        spelled = spelling(name)
        hidden = {field: spelled.sub(_NAMELESS, record[field]) for field in ("code", "qualified_name")}
        # `training.name_hiding` spares a name that the text spells, so a function called f never gets such a text.
        yield record | hidden | {"summary": f"{_NAMELESS} {record['summary']}"}


def _in_turns(projects: list[list[Record]]) -> list[Record]:
    """One pair of each project after another, so that a limit cuts only the largest projects."""
    return [record for turn in itertools.zip_longest(*projects) for record in turn if record]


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
