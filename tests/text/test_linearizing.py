import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsum import InputError
from graphsum.formats.records import labelled_graph
from graphsum.io import from_amr, from_code, from_triples, read_functions, to_text
from graphsum.text.linearizing import linearize
from graphsum.transforms import LeviGraph, SplitSubtokens, Truncate


def spelled_by(written, node):
    return "".join(np.array(list(written.text))[written.char_node == node])


@pytest.mark.parametrize(
    ("language", "code", "text"),
    [
        ("python", "def f(é):\n\tif é < 1:  # small\n\n\t\treturn {é: 'Łódź  </s>'}", None),
        ("java", "int f(List<T> a) {\n    return a.size(); /* all */\n}", None),
        ("c", "int f(int a) {\n#ifdef A\n  a++;\n#endif\n  return a;\n}", None),
        ("python", 'def f():\r\n    """Secret.\r\n\r\n    More."""\r\n    return 1', "def f():\n    return 1"),
        ("java", "/** Secret. */\nint f() { return 1; }", "int f() { return 1; }"),
        ("javascript", "// Secret.\nfunction f() {}\nf();", "function f() {}\nf();"),
        ("rust", 'fn f() {\n    #![doc = "Secret."]\n    g()\n}', "fn f() {\n    g()\n}"),
    ],
)
def test_code_is_read_as_written_without_its_documentation(language, code, text):
    tree = from_code(code, language)
    written = to_text(tree)
    assert written.text.strip() == (text or code)
    for node in tree.node_kind.nonzero().flatten().tolist():
        assert spelled_by(written, node) == tree.node_token[node]
    assert to_text(SplitSubtokens()(tree)).text == written.text


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("java", "@Override\n/** Secret words. */\npublic int f() { /* Kept. */ return 1; }"),
        ("java", "class A {\n  /** Secret words. */\n  int f() { /* Kept. */ return 1; }\n}"),
        ("rust", "fn f() {\n  //! Secret words.\n  g() // Kept.\n}"),
        ("csharp", "[Pure]\n/// <summary>Secret words.</summary>\nint F() { /* Kept. */ return 1; }"),
        ("cpp", "template <class T>\n/// Secret words.\nT f(T a) { /* Kept. */ return a; }"),
        ("c", "int g;\nint f(int a) { /* Kept. */ return 1; } /**< Secret words. */"),
        ("javascript", "export /** Secret words. */ function f() { /* Kept. */ return 1 }"),
        ("go", "package a\n// Secret words.\nfunc F() int { /* Kept. */ return 1 }"),
    ],
)
def test_no_comment_that_gives_the_reference_is_read(language, code):
    tree = from_code(code, language)
    assert tree.references == ["Secret words."]
    assert "Secret" not in tree.source_code
    assert "Kept." in to_text(tree).text


def test_a_method_of_a_file_reads_as_it_does_alone(tmp_path):
    (tmp_path / "a.py").write_text(
        '\ufeffclass É:\n    def f(self):\n        "Secret."\n        return self.é\n', "utf-8"
    )
    (method,) = read_functions(tmp_path / "a.py")
    assert to_text(method).text == "def f(self):\n    return self.é"


def test_the_text_follows_a_tree_that_was_cut_or_renamed():
    tree = from_code("def add_up(a):\n    x = 1\n    y = 2\n", "python")
    assert to_text(Truncate(tree.node_token.index("1") + 1)(tree)).text == "def add_up(a):\n    x = 1"
    tree.node_token = ["f" if token == "add_up" else token for token in tree.node_token]
    assert to_text(tree).text.startswith("def f(a):\n")


def test_an_amr_turns_an_edge_round_only_where_it_must():
    graph = from_amr("(b / boy :ARG0-of (w / want-01 :ARG1 (g / go-02 :ARG0 b)) :mod (s / small))")
    assert to_text(graph).text == "boy ARG0-of (want-01 ARG1 (go-02 ARG0 boy)) mod small"


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=9), st.booleans())
def test_every_node_and_label_is_written_and_tied(pairs, is_rooted):
    edges = [(source, target, f"r{number}") for number, (source, target) in enumerate(pairs)]
    written = linearize(labelled_graph(list("ABCDEF"), edges, [0, *[int(is_rooted)] * 5]))
    assert [set(spelled_by(written, node)) - {" "} for node in range(6)] == [{letter} for letter in "ABCDEF"]
    labels = [spelled_by(written, 6 + number).strip().removesuffix("-of") for number in range(len(edges))]
    assert labels == [label for _, _, label in edges]


def test_a_levi_graph_is_refused():
    with pytest.raises(InputError, match="before it is made a Levi graph"):
        to_text(LeviGraph()(from_triples([("a", "b", "c")])))
