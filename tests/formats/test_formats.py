import gzip
import json

import pytest

from graphsum import InputError
from graphsum.formats.reading import read_records
from graphsum.io import from_code

CODE, TEXT = "def f(a):\n  return 'x y'", "Gives it's \u2028 value."
LAYOUTS = {
    "lines": {"a.jsonl": json.dumps({"code": CODE, "summary": TEXT}, ensure_ascii=False) + "\n\n"},
    "lines named json": {"a.json": json.dumps({"code": CODE, "nl": TEXT}) + "\n"},
    "array": {"a.JSON": json.dumps([{"code": CODE, "text": f" {TEXT}"}], indent=2)},
    "tokens": {"a.jsonl": json.dumps({"code": CODE, "docstring": "no", "docstring_tokens": TEXT.split(" ")})},
    "folded": {
        "declbodies.test": "def f(a): DCNL  DCSP return 'x DCSP y'\n",
        "descriptions.test": "'Gives it\\'s DCNL value.'",
    },
    "ids": {"a.token.code": "7\tdef f(a): return 'x y'\n", "a.token.nl": f"7\t{TEXT}\n\n"},
    "ids on one side": {"a.token.code": "7\tdef f(a): return 'x y'\n", "a.token.nl": TEXT},
    "aligned": {"code.original": "def f(a): return 'x y'", "javadoc.original": TEXT},
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder / next(iter(files))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("saved", ["plain", "windows", "gzip"])
def test_every_layout_gives_the_same_record(layout, saved, tmp_path):
    suffix = ".gz" if saved == "gzip" else ""
    for name, text in LAYOUTS[layout].items():
        content = ("\ufeff" + text.replace("\n", "\r\n") if saved == "windows" else text).encode()
        (tmp_path / (name + suffix)).write_bytes(gzip.compress(content) if suffix else content)
    ((_, record),) = read_records(tmp_path / (next(iter(LAYOUTS[layout])) + suffix), "python")
    assert from_code(record.content.text, record.content.language).node_token == from_code(CODE, "python").node_token
    assert [text.split() for text in record.references] == [TEXT.split()]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.jsonl": '\n{"code": "x", "language": "go"}\n{"code": '}, r"a.jsonl:3: not valid JSON"),
        ({"a.jsonl": '{"code": "x"}'}, r"a.jsonl:1: .*data.language"),
        ({"a.json": '[{"code": "x", "language": "go"}, {"source": "x"}]'}, r"record 2.*`code`"),
        ({"a.jsonl": '{"code": "x", "language": "go", "summary": 3}'}, "`summary` must be a string"),
        ({"a.token.code": "1\tx\n2\ty\n", "a.token.nl": "1\tx\n"}, "code has 2, .*nl has 1"),
        ({"a.token.code": "1\tx\n2\ty\n", "a.token.nl": "1\tx\n3\ty\n"}, "code:2: the ids differ"),
        ({"a.jsonl.gz": "plain"}, "a.jsonl.gz: Not a gzipped file"),
        ({"a.txt": "x"}, "not a known layout"),
        ({"a.txt": ""}, "a.txt: holds no records"),
    ],
)
def test_bad_files_are_named_with_the_cause(files, message, tmp_path):
    with pytest.raises(InputError, match=message):
        list(read_records(write(tmp_path, files)))


@pytest.mark.parametrize(
    ("archive", "name", "language", "count"),
    [
        ("tlcodesum", "test.token.code", None, 8714),
        *(
            ("codesearchnet", f"{name}.jsonl", None, 400)
            for name in ("go", "java", "javascript", "php", "python", "ruby")
        ),
        ("code-layouts", "transfer2nl/test.json", "java", 6602),
        ("code-layouts", "codescribe/java/train_data.json", "java", 100),
        ("code-layouts", "codescribe/python/train_data.json", "python", 100),
        ("code-layouts", "neuralcodesum/code.original", "java", 200),
        ("code-layouts", "code-docstring-corpus/data_ps.declbodies.test", None, 500),
    ],
)
def test_published_data_sets(shared, archive, name, language, count):
    records = [record for _, record in read_records(shared(archive) / name, language)]
    assert len(records) == count
    assert all(record.references for record in records)
    assert (
        sum(from_code(record.content.text, record.content.language, "keep").syntax_error for record in records[:100])
        <= 3
    )


def test_anyones_own_graphs(tmp_path):
    edges = [[0, 1, "a"], [1, "b", 0], {"source": 0, "target": 0, "label": "c"}, [1, 1]]
    rows = [{"nodes": ["New York", 7], "edges": edges, "text": ["One.", "Two."]}, {"nodes": ["x"], "edges": []}]
    first, second = (r.graph() for _, r in read_records(write(tmp_path, {"a.jsonl": "\n".join(map(json.dumps, rows))})))
    assert (first.node_token, first.edge_token, first.references) == (["New York", "7"], [*"abc", ""], ["One.", "Two."])
    assert first.edge_index.tolist() == [[0, 1, 0, 1], [1, 0, 0, 1]]
    assert (second.edge_index.shape, second.references) == ((2, 0), [])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"nodes": []}, "`nodes`"),
        ({"nodes": [["a"]]}, "`nodes`"),
        ({"edges": None}, "`edges`"),
        ({"edges": [[0, 1]]}, "out of range"),
        ({"edges": [[0, -1]]}, "out of range"),
        ({"edges": [["a", "b", "a"]]}, "by their number"),
        ({"edges": [{"source": 0, "target": 0, "relation": "r"}]}, "`label`"),
        ({"positions": [0, 1]}, "`positions`"),
    ],
)
def test_bad_graphs_are_named(fields, message, tmp_path):
    with pytest.raises(InputError, match=f"a.jsonl:1: .*{message}"):
        list(read_records(write(tmp_path, {"a.jsonl": json.dumps({"nodes": ["a"], "edges": []} | fields)})))


def test_a_folder_is_its_files_in_order(tmp_path):
    write(tmp_path, {"amrs-wb.txt": "# header\n\n(b / b)", "amrs-bolt.txt": "(a / a)\n(c / c)", ".DS_Store": "\0"})
    found = [(path.name, record.content.node_token) for path, record in read_records(tmp_path)]
    assert found == [("amrs-bolt.txt", ["a"]), ("amrs-bolt.txt", ["c"]), ("amrs-wb.txt", ["b"])]


@pytest.mark.parametrize(
    ("archive", "counts"),
    [
        ("amr", {"little-prince/train.txt": 1274, "little-prince/dev.txt": 145, "little-prince/test.txt": 143}),
        ("amr", {"bio/train.partial.txt": 838, "bio/dev.txt": 500, "massive": 1685}),
        ("amr", {"silver/train.txt": 26973, "silver/dev.txt": 1000, "silver/test.txt": 1000}),
        ("webnlg", {"train": 6940, "dev": 872, "test": 1862}),
        ("multi30k", {"train.en.conllu": 29000, "val.en.conllu": 1014, "test.en.conllu": 1000}),
        ("dependency", {"ud": 1000 + 1000 + 2001, "newstest2015-ende/dev.txt": 2169}),
    ],
)
def test_published_graphs(shared, archive, counts):
    found = {name: sum(bool(r.references) for _, r in read_records(shared(archive) / name)) for name in counts}
    assert found == counts
