import gzip
import json

import pytest

from graphsum import InputError
from graphsum.files import reading
from graphsum.files.limits import MAX_GRAPH_NODES, MAX_NESTING, MAX_SOURCE_BYTES
from graphsum.formats.reading import read_records
from graphsum.io import from_amr, from_code, read_functions


def test_a_huge_source_is_refused_without_being_read(tmp_path):
    with (tmp_path / "a.c").open("wb") as file:
        file.truncate(2**36)
    with pytest.raises(InputError, match=r"a\.c: is larger than the limit of 16 MB"):
        list(read_functions(tmp_path / "a.c"))
    with pytest.raises(InputError, match="16 MB"):
        from_code(" " * (MAX_SOURCE_BYTES + 1), "c")


def test_a_line_counts_as_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_WHOLE_BYTES", 2**20)
    (tmp_path / "a.amr.gz").write_bytes(gzip.compress(b"(a / b)\n" + b" " * 2**21))
    with pytest.raises(InputError, match=r"a\.amr\.gz:2: is larger than the limit of 1 MB"):
        list(read_records(tmp_path / "a.amr.gz"))


def test_nesting_is_read_up_to_the_limit(tmp_path):
    def amr(depth):
        return "".join(f"(v{level} / c :r " for level in range(depth)) + "1" + ")" * depth

    assert from_amr(amr(MAX_NESTING)).num_nodes == MAX_NESTING + 1
    with pytest.raises(InputError, match="the limit is 200 levels"):
        from_amr(amr(MAX_NESTING + 1))
    (tmp_path / "a.js").write_text("function g() {}\n" * 300 + "function f() {\n" * 5000 + "}" * 5000)
    with pytest.raises(InputError, match=r"a\.js:501: functions are nested more than 200 deep"):
        list(read_functions(tmp_path / "a.js"))


def test_a_huge_graph_is_named(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"nodes": ["a"] * (MAX_GRAPH_NODES + 1), "edges": []}))
    with pytest.raises(InputError, match=r"a\.jsonl:1: has 100,001 nodes"):
        list(read_records(tmp_path / "a.jsonl"))
