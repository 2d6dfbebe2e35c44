import pytest

from graphsum.files.aligned import read_aligned, references_by_row
from graphsum.formats.reading import read_records


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b"a\rb\nc\rd", ["a\rb", "c\rd"]),
        (b"a\rb\r\nc\r\r\n", ["a\rb", "c"]),
        (b"a\rb\r", ["a", "b"]),
        ("a\x0c\x85\u2028b\n".encode(), ["a\x0c\x85\u2028b"]),
    ],
)
def test_only_a_line_feed_ends_a_line_unless_there_is_none(content, lines, tmp_path):
    (tmp_path / "a").write_bytes(content)
    assert read_aligned([tmp_path / "a"]) == [lines]


@pytest.mark.parametrize("targets", [b"a\rb\tc\nd\t\n", b"7\ta\rb\tc\n8\td\n"])
@pytest.mark.parametrize("records", [b"# ::id x\ry\n(a / b)\n(c / d)\n", b"void f() {\r}\nvoid g() {}\n"])
def test_tabs_separate_targets(records, targets, tmp_path):
    (tmp_path / "records").write_bytes(records)
    (tmp_path / "targets").write_bytes(targets)
    found = read_records(tmp_path / "records", "java", [tmp_path / "targets"])
    assert [record.references for _, record in found] == [("a\rb", "c"), ("d",)]


def test_a_stray_tab_in_a_long_file_is_white_space():
    assert references_by_row([["a\tb", *["c"] * 200]])[0] == ["a\tb"]


@pytest.mark.parametrize(("outputs", "references"), [("ex-1\ta", ["b", "c"]), ("a", ["ex-1", "b", "c"])])
def test_a_word_is_an_id_if_every_file_starts_with_it(outputs, references, tmp_path):
    (tmp_path / "outputs").write_text(outputs)
    (tmp_path / "references").write_text("ex-1\tb\tc")
    found, lines = read_aligned([tmp_path / "outputs", tmp_path / "references"])
    assert (found, references_by_row([lines])) == (["a"], [references])
