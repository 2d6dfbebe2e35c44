import pytest

from graphsum.io import from_code
from graphsum.source.doc_comments import first_sentence


@pytest.mark.parametrize(
    ("documentation", "sentence"),
    [
        ("Read a file, e.g. a log. Then stop.", "Read a file, e.g. a log."),
        ("Call os.path.join on 1.5 parts", "Call os.path.join on 1.5 parts"),
        ("\n  Two\n  lines\n\n  Next paragraph.", "Two lines"),
        ("Sum things\n:param a: one", "Sum things"),
        ("Sum things\nArgs:\n  a: one", "Sum things"),
        ("Sum things\nParameters\n----------", "Sum things"),
        ("@param a the first", ""),
        ("{@inheritDoc}", ""),
        ("Wraps {@link Box#get(int, int) a getter} and {@link #size}.", "Wraps a getter and size."),
        ("<p>Returns a <code>List<String></code> if a &lt; b.", "Returns a List<String> if a < b."),
        (":class:`~Box` of ``None`` or *text*.", "Box of None or text."),
        ("Wraps [`Vec`] and [`a`](crate::b).", "Wraps Vec and a."),
        ("Adds \\p x to\n\\c y.", "Adds x to y."),
        ("Merges _left_ and |right|.", "Merges left and right."),
        ("Calls __init__ on _a or b_, if a|b|c.", "Calls __init__ on _a or b_, if a|b|c."),
        ("Compute a*b*c with *args.", "Compute a*b*c with *args."),
    ],
)
def test_first_sentence(documentation, sentence):
    assert first_sentence(documentation) == sentence


@pytest.mark.parametrize(
    ("language", "mark", "function"),
    [
        ("rust", "///", "#[inline]\nfn f() { g() }"),
        ("java", "///", "void f() { g(); }"),
        ("csharp", "///", "void f() { g(); }"),
        ("cpp", "///", "void f() { g(); }"),
        ("javascript", "//", "function f() { g(); }"),
        ("go", "//", "func f() { g() }"),
        ("ruby", "#", "def f\n  g\nend"),
    ],
)
def test_line_comments_of_several_paragraphs_give_their_first(language, mark, function):
    source = f"{mark} First one.\n{mark}\n{mark} Last one.\n{function}"
    assert from_code(source, language).references == ["First one."]
