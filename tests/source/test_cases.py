"""Small source files, each with the right result."""

import json
from pathlib import Path

import pytest

from graphsum.io import read_functions
from graphsum.source.mining import mine
from graphsum.source.walking import SourceWalk

CASES = [
    json.loads(line) for line in (Path(__file__).parents[1] / "cases/source.jsonl").read_text("utf-8").splitlines()
]
CHECKS = {
    "summaries": lambda path: [[graph.name, "".join(graph.references[:1])] for graph in read_functions(path)],
    "qualified_names": lambda path: [graph.qualified_name for graph in read_functions(path)],
    "undocumented": lambda path: [graph.name for graph in read_functions(path) if not graph.documented],
    "mined": lambda path: [row["name"] for file in mine(SourceWalk([path]), keep_all=True) for row in file.records],
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_case_holds(case, tmp_path):
    path = tmp_path / case["file"]
    path.write_bytes(case["source"].encode())
    assert CHECKS[case["check"]](path) == case["expected"]
