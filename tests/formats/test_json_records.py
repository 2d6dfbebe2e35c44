import json

import pytest

from graphsum import InputError
from graphsum.formats.reading import read_records

FUNCTION = {"code": "int f() { return 1; }", "language": "c"}
GRAPH = {"nodes": ["a"], "edges": []}


@pytest.fixture
def read(tmp_path):
    def records(text):
        (tmp_path / "a.json").write_text(text if isinstance(text, str) else json.dumps(text))
        return [record for _, record in read_records(tmp_path / "a.json")]

    return records


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("INDENTED", [":1"]),
        ("\nINDENTED\n\nINDENTED\n", [":2", ":7"]),
        ("LINE\nINDENTEDLINE LINE", [":1", ":2", ":5", ":5"]),
        ("[LINE]\n[\nINDENTED]", [" (record 1)", " (record 2)"]),
    ],
)
def test_records_may_be_laid_out_in_any_way(read, text, places):
    records = read(text.replace("INDENTED", json.dumps(FUNCTION, indent=2)).replace("LINE", json.dumps(FUNCTION)))
    assert [(record.content.text, record.place) for record in records] == [
        (FUNCTION["code"], place) for place in places
    ]


@pytest.mark.parametrize(("text", "line"), [('{"code": "x",\n{"code": "y"}', 1), ('{\n"a": 1,\n"b" 2\n}', 3)])
def test_broken_json_is_named_by_its_line(read, text, line):
    with pytest.raises(InputError, match=f"a.json:{line}: not valid JSON"):
        read(text)


@pytest.mark.parametrize(("name", "language"), [("C#", "csharp"), ("C++", "cpp"), ("c_sharp", "csharp")])
def test_languages_as_data_sets_spell_them(read, name, language):
    assert read(FUNCTION | {"language": name})[0].content.language == language


@pytest.mark.parametrize(
    ("fields", "references"),
    [
        (FUNCTION | {"summary": ["Return", "the", "size"]}, ["Return the size"]),
        (FUNCTION | {"text": ["Return", "it"], "nodes": None}, ["Return it"]),
        (FUNCTION | {"summary": ["Return it", "Size"]}, ["Return it", "Size"]),
        (FUNCTION | {"nl": [["Return", "it"], ["Size"]]}, ["Return it", "Size"]),
        (FUNCTION | {"docstring_tokens": [], "docstring": "Size."}, ["Size."]),
        (FUNCTION | {"summary": " ", "docstring_tokens": [""], "docstring": None, "comment": "Size."}, ["Size."]),
        (GRAPH | {"text": ["Yes.", "No."]}, ["Yes.", "No."]),
        (GRAPH | {"summary": "", "text": "Yes.", "positions": None}, ["Yes."]),
    ],
)
def test_references(read, fields, references):
    assert list(read(fields)[0].references) == references


@pytest.mark.parametrize(
    "fields",
    [
        {"code": ["int", "f", "(", ")", "{", "// a note", "return", "1", ";", "}"]},
        {"code": ["int f() {  // a note", "  return 1;", "}"]},
        {"code": "", "code_tokens": "int f ( ) { return 1 ; }".split()},
    ],
)
def test_code_as_tokens_or_lines(read, fields):
    assert read(FUNCTION | fields)[0].graph().node_token == read(FUNCTION)[0].graph().node_token
