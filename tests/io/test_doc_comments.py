import pytest

from graphsum.io.doc_comments import first_sentence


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
        ("Compute a*b*c with *args.", "Compute a*b*c with *args."),
    ],
)
def test_first_sentence(documentation, sentence):
    assert first_sentence(documentation) == sentence
