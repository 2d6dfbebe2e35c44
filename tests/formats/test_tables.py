import csv
import datetime
import gzip
import io
import json
import sys

import numpy as np
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from graphsum import InputError
from graphsum.datasets import GraphDataset
from graphsum.formats.reading import read_records

CODE = '    @cached\n    def f(a, b):\n\n        return "é;|\t" + a'
ROW = {
    "repository_name": "me/mine",
    "func_path_in_repository": "a.py",
    "language": "python",
    "whole_func_string": "def other(): pass",
    "func_code_string": CODE,
    "func_code_tokens": ["def", "f"],
    "func_documentation_string": "Adds it's [sic], and more.",
    "func_documentation_tokens": ["Adds", "it's", "[", "sic", "]"],
}
EXPECTED = (CODE, "python", ("Adds it's [ sic ]",), "a.py", "me/mine", ["path", "repo"])


def as_csv(rows, delimiter=",", end="\n", write_list=str):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=csv.QUOTE_MINIMAL if "\n" in end else 1)
    writer.writerow(rows[0])
    writer.writerows([write_list(cell) if isinstance(cell, list) else cell for cell in row.values()] for row in rows)
    return text.getvalue()


def as_numpy(items):
    array = np.empty(len(items), object)
    array[:] = [as_numpy(item) if isinstance(item, list) else item for item in items]
    return array


def as_parquet(rows):
    content = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(rows), content, row_group_size=1)
    return content.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def records(content, name="a.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [record for _, record in read_records(folder / name)]

    return records


SAVED = {
    "plain.csv": as_csv([ROW] * 2),
    "excel.CSV": "\ufeffsep=;\r\n" + as_csv([ROW] * 2, ";").replace("\n", "\r\n") + ";;;;;;;\r\n",
    "mac.csv": as_csv([ROW] * 2, end="\r"),
    "titled.csv": "My functions, with code\n\n" + as_csv([ROW] * 2, "|"),
    "joined.csv": as_csv([ROW]) * 2,
    "pandas.csv": as_csv([{"": n, "Unnamed: 0": n} | ROW for n in range(2)], write_list=as_numpy),
    "capitals.tsv": as_csv([{name.replace("_", " ").title(): cell for name, cell in ROW.items()}] * 2, "\t"),
    "wide.txt": as_csv([ROW | {"": "", " ": "", "Unnamed: 9": ""}] * 2, "\t", write_list=json.dumps),
    "a.csv.gz": gzip.compress(as_csv([ROW] * 2).encode()),
    "a.jsonl": f"{json.dumps(ROW)}\n" * 2,
    "a.parquet": as_parquet([ROW] * 2),
    "pandas": as_parquet([ROW | {"__index_level_0__": 7, "summary": float("nan"), "note": None}] * 2),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_is_the_same_however_it_was_saved(read, name):
    found = [
        (each.content.text, each.content.language, each.references, each.file, each.project, sorted(each.values))
        for each in read(SAVED[name], name)
    ]
    assert found == [EXPECTED] * 2


def test_a_cell_may_be_huge_and_the_process_keeps_its_limit(read):
    limit = csv.field_size_limit()
    code = "x = 1\n" * limit
    assert read(as_csv([ROW | {"func_code_string": code}]))[0].content.text == code
    assert csv.field_size_limit() == limit


def test_tokens_that_numpy_cut_give_way_to_the_string(read):
    many = {"func_code_tokens": ["x"] * 1001, "func_documentation_tokens": ["x"] * 1001}
    (record,) = read(as_csv([ROW | many], write_list=as_numpy))
    assert (record.content.text, record.references) == (CODE, (ROW["func_documentation_string"],))


words = st.text("a'\"\\[]{}(), é\n", min_size=1, max_size=5).map(lambda text: f"<{text}>")


@given(
    triples=st.lists(st.lists(words, min_size=3, max_size=3), min_size=1, max_size=4),
    texts=st.lists(words, max_size=12),
    write_list=st.sampled_from([str, json.dumps, as_numpy]),
)
def test_lists_in_cells_come_back_whole(read, triples, texts, write_list):
    row = {"tripleset": triples, "annotations": [{"source": "a", "text": text} for text in texts]}
    (found,), (expected,) = read(as_csv([row], write_list=write_list)), read(json.dumps(row), "a.json")
    assert found.references == tuple(texts)
    assert found.content.node_token == expected.content.node_token
    assert found.content.edge_token == expected.content.edge_token


@pytest.mark.parametrize("text", ["[1]", "[Deprecated] Adds.", "007", "NA", "=1+1", "['cut"])
def test_text_stays_text(read, text):
    (record,) = read(as_csv([{"code": "[1]", "language": "python", "summary": text}]))
    assert (record.content.text, record.references) == ("[1]", (text,))


def test_ones_own_graphs_and_fields(read, tmp_path):
    row = {"nodes": ["a", "b"], "edges": [[0, 1]], "is_sentence": True, "x": [[0.5], [1.0]], "label": "07"}
    graph = read(as_csv([row]))[0].graph()
    assert (graph.kind, graph.fields["x"].value.tolist(), graph.fields["label"].value) == ("sentence", row["x"], "07")
    (tmp_path / "a.parquet").write_bytes(as_parquet([row | {"day": datetime.date(2020, 1, 2), "raw": b"a"}]))
    (data,) = GraphDataset(tmp_path / "a.parquet")
    assert (data.x.tolist(), data.day, data.raw) == (row["x"], "2020-01-02", "a")


def test_e2e_with_and_without_texts(read):
    rows = [{"mr": "name[A], a[b]", "ref": text} for text in ("One, two.", 'A "b".')]
    assert [record.references for record in read(as_csv(rows, ";"))] == [("One, two.", 'A "b".')]
    assert [record.content.node_token for record in read('MR\n"name[A], a[b]"\n"name[A], a[b]"')] == [["A", "b"]] * 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "source;doc\na;b", r":1: a table needs a column named .* has \['source', 'doc'\]"),
        ("a.csv", "mr,ref,Ref\na,b,c", ":1: 2 columns are named `ref`"),
        ("a.csv", "mr,ref\n\nname[A],Hello, you", ":3: the header has 2 columns, and this row has 3"),
        ("a.csv", 'mr,ref\nname[A],"a\nb"\nname[B]', ":4: the header has 2 columns, and this row has 1"),
        ("a.csv", 'mr,ref\nname[A],"Hello\nname[B],Hello', ":2: not valid CSV"),
        ("a.csv", "mr,ref\n,Hello", ":2: `mr` must be like"),
        ("a.csv", "code_tokens,language\n['a' ... 'b'],go", ":2: `code_tokens` does not hold a whole list"),
        ("a.csv", "code\nx", ":2: the record has no `language`"),
        ("a.csv", "mr,ref\nname[Café],A".encode("cp1252"), ":2: not valid UTF-8"),
        ("a.csv", "mr,ref\n", ": holds no records"),
        ("a.xlsx", b"PK\3\4", ": is a spreadsheet: save it as CSV"),
        ("a.parquet", as_parquet([ROW])[:-9], ": not a readable Parquet file"),
        ("a.parquet", as_parquet([{"source": "a"}]), ": a table needs a column named"),
        ("a.parquet", as_parquet([{"mr": "a[b]"}, {"mr": "c"}]), r" \(row 2\): `mr` must be like"),
    ],
    ids=range(14),
)
def test_a_bad_table_is_named_with_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=name + message):
        read(content, name)


@pytest.mark.parametrize("name", ["plain.csv", "a.parquet"])
@given(damage=st.data())
def test_any_damage_gives_records_or_an_error_that_names_the_file(read, name, damage):
    content = SAVED[name].encode() if name == "plain.csv" else SAVED[name]
    start = damage.draw(st.integers(0, len(content)))
    inserted = damage.draw(st.binary(max_size=2) | st.text(",\"'[]\n\r", max_size=2).map(str.encode))
    try:
        assert read(content[:start] + inserted + content[start + 2 :], name)
    except InputError as error:
        assert name in str(error.path)


def test_without_pyarrow_one_line_says_what_to_install(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(
        InputError, match=r"a.parquet: reading Parquet needs pyarrow: pip install 'graphsum\[parquet]'$"
    ):
        read(SAVED["a.parquet"], "a.parquet")
