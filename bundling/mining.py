"""Each source's documented functions, mined once."""

import json
from pathlib import Path
from typing import Any

from bundling.fetching import folders_of
from bundling.sources import Source
from graphsum.files.reading import read_lines
from graphsum.files.writing import write_json_lines
from graphsum.source.mining import mine
from graphsum.source.walking import SourceWalk


def mined_records(source: Source, work: Path) -> list[dict[str, Any]]:
    """As `graphsum mine --keep-all` writes them, each with its `fingerprint`."""
    output = work / "mined" / f"{source.language}-{source.name.replace('/', '-')}.jsonl"
    if not output.exists():
        walk = SourceWalk(folders_of(source, work / "downloads"), source.exclude, source.language)
        write_json_lines(output, (
            record | {"project": source.name, "fingerprint": fingerprint}
            for mined in mine(walk, source.language, keep_all=True)
            for record, fingerprint in zip(mined.records, mined.fingerprints, strict=True)
        ))  # fmt: skip
    return [json.loads(line) for line in read_lines(output) if line]
