from collections import Counter

import pytest

from graphsum.source.functions import Source
from graphsum.source.languages import LANGUAGES
from graphsum.source.mining import mine, reason_to_drop
from graphsum.source.walking import SourceWalk
from tests.samples import FILES, SUMMARY

DOC = "/** Does one useful thing. */\n"
PYTHON = '{}def {}(self):\n    "Does one useful thing."\n    {}'


@pytest.mark.parametrize(
    ("language", "source", "reason"),
    [
        ("java", "int f() { return 1; }", "undocumented"),
        ("java", "/** Does it. */ int f() { return 1; }", "summary under 4 words"),
        ("java", DOC + "Box() { a(); b(); }", "constructor"),
        ("cpp", DOC + "Box::Box() { a(); }", "constructor"),
        ("python", PYTHON.format("", "__init__", "a()"), "constructor"),
        ("java", DOC + "int getSize() { return size; }", "getter or setter"),
        ("java", DOC + "void setSize(int n) { size = n; }", "getter or setter"),
        ("python", PYTHON.format("@property\n", "size", "return self._size"), "getter or setter"),
        ("javascript", DOC + "get size() { return 1; }", "getter or setter"),
        ("ruby", "# Does one useful thing.\ndef size=(n)\n  @size = n\nend", "getter or setter"),
        ("java", DOC + "@Test void adds() { a(); }", "test"),
        ("rust", "/// Does one useful thing.\n#[test]\nfn adds() { a(); }", "test"),
        ("go", "// Does one useful thing.\nfunc TestAdd() { a() }", "test"),
        ("python", PYTHON.format("", "run", "pass"), "empty body"),
        ("java", DOC + "int f() { return n > = 2; }", "syntax error"),
        ("java", DOC + "int getMedian() { sort(); return middle(); }", None),
        ("java", DOC + "void settle() { a(); }", None),
        ("python", PYTHON.format("", "testify", "a()"), None),
    ],
)
def test_filters(language, source, reason):
    (function,) = Source(source, LANGUAGES[language]).functions()
    assert reason_to_drop(function) == reason


@pytest.mark.parametrize("workers", [1, 2])
def test_mines_every_language_and_drops_duplicates(tmp_path, workers):
    for name, _, text in FILES.values():
        (tmp_path / name).write_text(text)
    (tmp_path / "z.go").write_text(FILES["go"][2].replace("a + b // secret", "a+b"))
    (tmp_path / "z.js").write_bytes(b"\xe9")
    results = list(mine(SourceWalk([tmp_path]), workers=workers))
    records = [record for result in results for record in result.records]
    assert sorted(record["language"] for record in records) == sorted(LANGUAGES)
    assert {(record["summary"], record["project"]) for record in records} == {(SUMMARY, tmp_path.name)}
    assert sum((result.dropped for result in results), Counter()) == {"undocumented": 12, "duplicate": 1}
    assert [result.error.path.name for result in results if result.error] == ["z.js"]


def test_keep_all_names_the_filter_that_would_have_dropped_a_function(tmp_path):
    methods = ("Box() { a(); }", "int getSize() { return size; }", "void settle() { a(); }", "void idle() {}")
    (tmp_path / "Box.java").write_text("class Box {\n" + "\n".join(DOC + method for method in methods) + "\n}")
    (result,) = mine(SourceWalk([tmp_path]), keep_all=True)
    assert [record.get("kind") for record in result.records] == ["constructor", "getter or setter", None]
    assert result.dropped == {"empty body": 1}


def test_a_php_file_that_is_only_a_page_has_no_functions(tmp_path):
    (tmp_path / "view.php").write_text("<div>{{ $title }}</div>\n")
    (result,) = mine(SourceWalk([tmp_path]))
    assert (result.records, result.dropped, result.error) == ([], {}, None)


def test_a_property_of_one_line_is_an_accessor_and_functions_in_macros_are_counted(tmp_path):
    doc = "/// <summary>Gives the total of the rows.</summary>\n"
    members = [
        "int A => n;",
        "int B {\nget { return n; }\nset { n = value; }\n}",
        "int C { get { Go(); return n; } }",
    ]
    (tmp_path / "a.cs").write_text("class K {\n" + "".join(f"{doc}{member}\n" for member in members) + "}")
    (tmp_path / "b.rs").write_text("macro_rules! m { () => { fn f() {} } }")
    properties, macros = mine(SourceWalk([tmp_path]))
    assert [record["name"] for record in properties.records] == ["C"]
    assert properties.dropped + macros.dropped == Counter({"getter or setter": 2, "in a macro": 1})
