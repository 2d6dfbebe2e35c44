import textwrap

import pytest
import tree_sitter
import tree_sitter_python
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.loader import DataLoader

from graphsum import InputError
from graphsum.io import from_code, from_tree_sitter, read_functions
from graphsum.source.functions import Source
from graphsum.source.languages import LANGUAGES
from tests.samples import FILES, SUMMARY

every_language = pytest.mark.parametrize("language", LANGUAGES)


def shape(graph):
    return graph.node_token, graph.edge_index.tolist(), graph.node_kind.tolist(), graph.signature_mask.tolist()


def tokens(source, language="python"):
    return from_code(source, language).node_token


def functions_in(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_functions(folder / name))


def assert_spans_hold_their_text(graph, content):
    for token, kind, (start, end) in zip(graph.node_token, graph.node_kind, graph.node_span.tolist(), strict=True):
        assert 0 <= start <= end <= len(content)
        assert not kind or content[start:end].decode().startswith(token)


@every_language
def test_functions_have_names_and_documentation_but_no_comments(language, tmp_path):
    name, qualified_name, text = FILES[language]
    first, second = functions_in(tmp_path, name, text)
    assert (first.name, first.qualified_name, first.references) == ("addUp", qualified_name, [SUMMARY])
    assert (second.name, second.references, second.documented) == ("other", [], False)
    assert first.documented
    assert not first.syntax_error
    assert "secret" not in " ".join(first.node_token)
    assert [token for token, kind in zip(first.node_token, first.node_kind, strict=True) if kind == 2] == ["addUp"]
    signature = {token for token, kept in zip(first.node_token, first.signature_mask, strict=True) if kept}
    assert signature & {"addUp", "a", "b", "total"} == {"addUp", "a", "b"}
    assert "total" in text.splitlines()[first.end_line - 2 + (language == "python")]
    assert "other" in text.splitlines()[second.line - 1]
    assert not set(first.node_token) & set("(){}[],;")
    assert_spans_hold_their_text(first, text.encode())


@every_language
def test_a_function_cut_out_of_its_file_gives_the_same_graph(language, tmp_path):
    name, _, text = FILES[language]
    in_file = functions_in(tmp_path, name, text)[0]
    code = Source(text, LANGUAGES[language]).functions()[0].code
    alone = from_code(code, language)
    assert shape(alone) == shape(in_file)
    assert alone.name == "addUp"
    assert "Adds" not in code
    assert_spans_hold_their_text(alone, code.encode())


@every_language
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_and_a_byte_order_mark_change_nothing(language, line_end, tmp_path):
    name, _, text = FILES[language]
    saved = "\ufeff" + text.rstrip().replace("\n", line_end)
    for found, clean in zip(
        functions_in(tmp_path, f"é {name.upper()}", saved), functions_in(tmp_path, name, text), strict=True
    ):
        assert shape(found) == shape(clean)
        assert (found.references, found.line, found.end_line) == (clean.references, clean.line, clean.end_line)
        assert_spans_hold_their_text(found, saved.encode())
    assert shape(from_code(saved, language)) == shape(from_code(text, language))


def test_a_string_of_several_lines_is_the_same_with_crlf():
    source = 'def f():\n    return """one\n    two"""\n'
    assert tokens(source.replace("\n", "\r\n")) == tokens(source)


def test_leaves_are_whole_after_other_alphabets():
    graph = from_code('label = "né"; count = 7', "python")
    assert [token for token, kind in zip(graph.node_token, graph.node_kind, strict=True) if kind] == [
        "label",
        "né",
        "count",
        "7",
    ]


@pytest.mark.parametrize("language", ["cpp", "python", "java", "javascript", "go", "rust", "csharp", "ruby"])
def test_both_words_survive_an_escape(language):
    prefix = {"cpp": "auto ", "java": "var ", "csharp": "var ", "go": "var ", "rust": "let "}.get(language, "")
    assert {"left", "right"} <= set(tokens(prefix + r's = "left\tright";', language))


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("python", "a - b", "a + b"),
        ("python", "x < y", "x > y"),
        ("python", "a[1:]", "a[:1]"),
        ("python", "a in b", "a not in b"),
        ("java", "boolean z = x < y;", "boolean z = x > y;"),
        ("cpp", "int f() { return ++i; }", "int f() { return i++; }"),
        ("php", "$a . $b;", "$a + $b;"),
        ("rust", "fn f() { a..b }", "fn f() { a..=b }"),
    ],
)
def test_operators_are_kept(language, first, second):
    assert tokens(first, language) != tokens(second, language)


def test_a_sum_of_4000_terms():
    graph = from_code(f"def f(x):\n    return {' + '.join(['x'] * 4000)}", "python")
    assert graph.node_token.count("+") == 3999
    assert graph.node_position.max() > 3999


@pytest.mark.parametrize("docstring", ['"""Say hello."""', "r'Say hello.'", '("Say " "hello.")'])
def test_a_docstring_after_a_comment_is_the_target_and_not_the_input(docstring):
    graph = from_code(f"def greet():\n    # note\n    {docstring}\n    return 1", "python")
    assert graph.references == ["Say hello."]
    assert shape(graph) == shape(from_code("def greet():\n    return 1", "python"))


def test_a_comment_goes_and_a_string_that_looks_like_one_stays():
    assert tokens('url = "s3://bucket"  # where')[-1] == "s3://bucket"
    assert tokens('#define URL "s3://bucket" // where\n', "c")[-1] == '"s3://bucket"'


def test_a_syntax_error_is_raised_with_its_line_or_kept_and_marked():
    source = "int f ( int n ) {\n return n > = 2 ; }"
    with pytest.raises(InputError, match=r"line 2: syntax error in java"):
        from_code(source, "java")
    graph = from_code(source, "java", on_error="keep")
    assert (graph.name, graph.syntax_error) == ("f", True)


def test_nested_functions_have_their_own_names_and_lines(tmp_path):
    found = functions_in(tmp_path, "a.py", "def outer():\n    def inner():\n        return 1\n    return inner\n")
    assert [(f.qualified_name, f.line, f.end_line) for f in found] == [("outer", 1, 4), ("outer.inner", 2, 3)]


@pytest.mark.parametrize(
    ("language", "source", "root", "name"),
    [
        ("java", "public Box(int size) { this.size = size; }", "constructor_declaration", "Box"),
        ("java", "Box() { super(); }", "constructor_declaration", "Box"),
        ("javascript", "async load(id) { return id; }", "method_definition", "load"),
        ("javascript", "load(id)\n{\n  run(id)\n}", "method_definition", "load"),
        ("javascript", "load: function (id) { return id; },", "pair", "load"),
        ("php", "private static function load($id) { return $id; }", "method_declaration", "load"),
        ("php", "function load() { return '<?xml'; }", "function_definition", "load"),
        ("php", "<?php function load() { return 1; } ?>", "function_definition", "load"),
        ("csharp", "public Box(int size) : base(size) { }", "constructor_declaration", "Box"),
        ("cpp", "Box::~Box() { free(p); }", "function_definition", "~Box"),
        ("typescript", "function View() { return <div>hi</div>; }", "function_declaration", "View"),
    ],
)
def test_a_bare_function_is_parsed_as_what_it_is(language, source, root, name):
    graph = from_code(source, language)
    assert (graph.node_token[0], graph.name, graph.qualified_name.rpartition(".")[2]) == (root, name, name)
    assert_spans_hold_their_text(graph, source.encode())


def test_a_statement_is_not_taken_for_a_method():
    assert "if_statement" in tokens("if (ready) { run() }", "javascript")


def test_an_indented_method_equals_the_dedented_one():
    method = '    @cached\n    def f(self):\n        """Doc."""\n        return """a\n        b"""\n'
    assert shape(from_code(method, "python")) == shape(from_code(textwrap.dedent(method), "python"))


BROKEN = {
    "a.py": (
        "def {}(a):\n    return a\n\n",
        ["def bad(a:\n    return a\n\n", "def bad(a)\n    return a\n\n", "def bad(a):\n    x = [a, (\n\n"],
    ),
    "a.js": (
        "function {}(a) {{\n  return a;\n}}\n",
        ["function bad(a) {\n  if (a) {\n  return a;\n}\n", "function bad(a {\n  return a;\n}\n"],
    ),
    "a.c": (
        "int {}(int a) {{\n  return a;\n}}\n",
        ["int bad(int a) {\n  EACH(x, a) WITH y {\n    f(x\n  }\n}\n", "int bad(int a) {\n  if (a) {\n}\n"],
    ),
    "a.go": (
        "func {}(a int) {{\n\tf(a)\n}}\n",
        ["func bad(a int) {\n\tf(a, \n}\n", "func bad(a int) {\n\tif a {\n}\n"],
    ),
    "a.rb": ("def {}(a)\n  a\nend\n", ["def bad(a)\n  if a\nend\n", "def bad(a\n  [a, \nend\n"]),
    "a.rs": (
        "fn {}(a: i32) {{\n    f(a);\n}}\n",
        ["fn bad(a: i32) {\n    f(a;\n}\n", "fn bad(a: i32) {\n    if a {\n}\n"],
    ),
    "A.java": (
        "int {}(int a) {{\n  return a;\n}}\n",
        ["int bad(int a) {\n  if (a) {\n}\n", "int bad(int a {\n  return a;\n}\n"],
    ),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_function_is_marked_and_hides_no_other(name, tmp_path):
    good, breakages = BROKEN[name]
    for broken in breakages:
        text = good.format("one") + broken + good.format("two") + good.format("three")
        in_class = name.endswith("java")
        found = functions_in(tmp_path, name, f"class A {{\n{textwrap.indent(text, '  ')}}}" if in_class else text)
        names = [(graph.qualified_name.removeprefix("A."), graph.syntax_error) for graph in found]
        assert names == [("one", False), ("bad", True), ("two", False), ("three", False)], broken


@pytest.mark.parametrize(
    ("name", "source"),
    [("a.py", "def größe(x):\n    return x x +\n"), ("a.c", "int größe(int x) {\n  return (x;\n}\n")],
)
def test_a_broken_function_keeps_its_whole_name(tmp_path, name, source):
    (tmp_path / name).write_text(source, "utf-8")
    assert [(graph.name, graph.syntax_error) for graph in read_functions(tmp_path / name)] == [("größe", True)]


def test_a_declared_encoding_is_followed_and_other_bytes_are_named(tmp_path):
    text = "def f():\n    return 'café'\n"
    assert "café" in functions_in(tmp_path, "a.py", f"# coding: latin-1\n{text}".encode("latin-1"))[0].node_token
    for name, content in [("b.py", text.encode("latin-1")), ("c.js", b"\n\n'\xe9'"), ("d.go", text.encode("utf-16"))]:
        with pytest.raises(InputError, match=f"{name}.*UTF-8"):
            functions_in(tmp_path, name, content)


def test_from_tree_sitter_equals_from_code():
    source = '@cached\ndef f(a):\n    """Doc."""\n    return a'
    tree = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language())).parse(source.encode())
    graph = from_tree_sitter(tree.root_node.children[0])
    assert shape(graph) == shape(from_code(source, "python"))
    assert graph.references == from_tree_sitter(tree.root_node).references == ["Doc."]


def test_graphs_batch_with_pygs_loader(tmp_path):
    graphs = [*functions_in(tmp_path, "a.go", FILES["go"][2]), from_code("", "python")]
    batch = next(iter(DataLoader(graphs, batch_size=3)))
    assert [shape(graph) for graph in batch.to_data_list()] == [shape(graph) for graph in graphs]


@every_language
@given(data=st.data())
def test_damaged_source_still_gives_trees_in_pre_order(language, data):
    text = FILES[language][2]
    start = data.draw(st.integers(0, len(text)))
    text = (
        text[:start]
        + data.draw(st.text("({[\"'\n é<?/*", max_size=3))
        + text[data.draw(st.integers(start, len(text))) :]
    )
    graph = from_code(text, language, on_error="keep")
    parent, child = graph.edge_index
    assert child.tolist() == list(range(1, graph.num_nodes))
    assert (graph.node_position[child] == graph.node_position[parent] + 1).all()
    assert 0 <= graph.node_span.min() <= graph.node_span.max() <= len(text.encode())
    assert all(1 <= f.line <= f.end_line <= text.count("\n") + 1 for f in Source(text, LANGUAGES[language]).functions())


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(InputError, match="csharp"):
        from_code("x", "cobol")


def test_a_codec_that_is_no_encoding_is_named(tmp_path):
    (tmp_path / "a.py").write_text("# coding: hex\n")
    with pytest.raises(InputError, match=r"a\.py: 'hex' is not a text encoding"):
        list(read_functions(tmp_path / "a.py"))
