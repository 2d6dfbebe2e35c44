"""What holds for every format, on random graphs."""

import io
import json
import os
import sys
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsum import InputError
from graphsum.datasets import GraphDataset
from graphsum.formats.choosing import read_one
from graphsum.formats.reading import read_records
from graphsum.transforms.conversion import to_data

words = st.text("abZé語&<'_", min_size=1, max_size=4)
# Each tree is its words, each with the head that it takes among those before it.
trees = st.lists(words, min_size=2, max_size=6, unique=True).flatmap(
    lambda tokens: st.tuples(*(st.tuples(st.just(word), st.integers(min(n, 1), n)) for n, word in enumerate(tokens)))
)


def edges(tree):
    return [(head - 1, node) for node, (_, head) in enumerate(tree) if head]


def sentence(tree):
    return " ".join(word for word, _ in tree)


def conllu(tree):
    rows = (f"{n}\t{word}\t_\t_\t_\t_\t{head}\tdep\t_\t_\n" for n, (word, head) in enumerate(tree, start=1))
    return f"# text = {sentence(tree)}\n{''.join(rows)}\n"


def four_lines(tree):
    return f"{'dep ' * len(tree)}\n{' '.join(str(head) for _, head in tree)}\n{sentence(tree)}\n{sentence(tree)}\n"


def json_line(tree):
    fields = {"nodes": [word for word, _ in tree], "edges": edges(tree), "text": sentence(tree)}
    return json.dumps(fields, ensure_ascii=False) + "\n"


def webnlg(tree):
    triples = (f"<mtriple>{escape(tree[a][0])} | dep | {escape(tree[b][0])}</mtriple>\n" for a, b in edges(tree))
    return f"<entry>\n{''.join(triples)}<lex>{escape(sentence(tree))}</lex></entry>\n"


def amr(tree):
    def written(node):
        return f"(n{node} / {tree[node][0]}{''.join(f' :dep {written(b)}' for a, b in edges(tree) if a == node)})"

    return f"# ::snt {sentence(tree)}\n{written(0)}\n\n"


WRITERS = {"conllu": conllu, "txt": four_lines, "jsonl": json_line, "dat": json_line, "xml": webnlg, "amr": amr}
every_format = pytest.mark.parametrize("suffix", WRITERS)


def text_of(suffix, forest):
    text = "".join(map(WRITERS[suffix], forest))
    return f"<entries>\n{text}</entries>\n" if suffix == "xml" else text


@st.composite
def habits(draw):
    """A way in which people save a text."""
    mark, line_end = draw(st.sampled_from(["", "\ufeff"])), draw(st.sampled_from(["\n", "\r\n", "\r\r\n", "\r"]))
    before, after = draw(st.sampled_from(["", "\n"])), draw(st.sampled_from(["", "\n", "\n\n\n"]))
    return lambda text, before=before: (mark + (before + text.rstrip("\n") + after).replace("\n", line_end)).encode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("my données")


@every_format
@given(forest=st.lists(trees, min_size=1, max_size=3), saved=habits())
def test_graphs_are_read_as_written_however_they_were_saved(folder, suffix, forest, saved):
    path = folder / f"é 1.{suffix.upper()}"
    path.write_bytes(saved(text_of(suffix, forest)))
    for (_, record), tree in zip(read_records(path), forest, strict=True):
        found = {(record.content.node_token[a], record.content.node_token[b]) for a, b in record.content.edge_index.T}
        assert found == {(tree[a][0], tree[b][0]) for a, b in edges(tree)}
        assert (len(record.content.node_token), record.references) == (len(tree), (sentence(tree),))


@given(forest=st.lists(trees, min_size=1, max_size=3), saved=habits())
def test_lines_stay_aligned_however_they_were_saved(folder, forest, saved):
    texts = [f"text {number}" for number in range(len(forest))]
    (folder / "a.amr").write_text(text_of("amr", forest), "utf-8")
    (folder / "A.TOKEN.CODE").write_bytes(saved("void f ( ) { }\n" * len(forest), ""))
    (folder / "A.TOKEN.NL").write_bytes(saved("\n".join(texts), ""))
    for records in (
        read_records(folder / "a.amr", targets=[folder / "A.TOKEN.NL"]),
        read_records(folder / "A.TOKEN.CODE"),
    ):
        assert [record.references for _, record in records] == [(text,) for text in texts]


@every_format
@given(forest=st.lists(trees, min_size=1, max_size=2), damage=st.data())
def test_any_damage_gives_graphs_or_an_error_that_names_the_file(folder, suffix, forest, damage):
    content, path = text_of(suffix, forest).encode(), folder / f"damaged.{suffix}"
    start = damage.draw(st.integers(0, len(content)))
    inserted = damage.draw(st.binary(max_size=2) | st.text('09-\t\n"[]{}(<>|', max_size=2).map(str.encode))
    path.write_bytes(content[:start] + inserted + content[start + damage.draw(st.integers(0, 4)) :])
    try:
        assert all(to_data(record.graph()).validate() for _, record in read_records(path))
    except InputError as error:
        assert str(error).startswith(str(path))


@pytest.fixture(params=["-", "/dev/stdin", "/dev/fd"])
def pipe(request, monkeypatch):
    """Gives a path from which a text can be read once."""

    def holding(text):
        if request.param != "/dev/fd":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
            return Path(request.param)
        reader, writer = os.pipe()
        request.addfinalizer(lambda: os.close(reader))
        os.write(writer, text.encode())
        os.close(writer)
        return Path(f"/dev/fd/{reader}")

    return holding


@every_format
def test_a_pipe_is_read_like_a_file(suffix, pipe):
    text = text_of(suffix, [[("a", 0), ("b", 1)], [("c", 0), ("d", 1)]])
    assert [record.references for _, record in read_records(pipe(text))] == [("a b",), ("c d",)]
    assert [graph.references for graph in GraphDataset(pipe(text))] == [["a b"], ["c d"]]
    assert read_one(pipe(text), "2").node_token == ["c", "d"]


def test_an_empty_pipe_is_named_as_one(pipe):
    with pytest.raises(InputError, match="a pipe can be read only once"):
        list(read_records(pipe("")))


def test_a_pipe_with_a_language_is_source_code_unless_it_is_json(pipe):
    code = "def f(): pass"
    assert [read_one(pipe(text), language="py").name for text in (code, json.dumps({"code": code}))] == ["f", "f"]
    with pytest.raises(InputError, match="give --language"):
        read_one(pipe(code))
