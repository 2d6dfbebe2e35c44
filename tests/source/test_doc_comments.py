import pytest

from graphsum.io import from_code
from graphsum.source.doc_comments import first_sentence
from graphsum.source.doc_comments.tools import TOOLS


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


@pytest.mark.parametrize(
    "sentence",
    [
        "Parse a unit, i.e. Metres or feet.",
        "Close sockets, files, etc.",
        "Follow Smith et al. (2020) and Fig. 3 there.",
        "Take the gradient w.r.t. X.",
        "Convert to U.S. Treasury bonds.",
        "Sort as told by Donald E. Knuth.",
        "Compute the norm of X.",
        "Sum a, b, ... and z.",
        "Read a row (it may be empty. Or long) from disk.",
        "Expand the vec! macro.",
        'Print "Done."',
        "Is it empty?",
        "Return the max. number of rows.",
        "Answer yes or no.",
        "Read the @param tags.",
        "读取表格。",
    ],
)
def test_a_sentence_ends_only_at_its_end(sentence):
    assert first_sentence(f"{sentence} Caches it.") == sentence


@pytest.mark.parametrize(
    ("tool", "documentation", "sentence"),
    [
        ("javadoc", "Reads {@code a. {b} @see} or {@literal <p>}. More.", "Reads a. {b} @see or <p>."),
        ("javadoc", "Calls {@link List#add(int, E)}.", "Calls List.add(int, E)."),
        ("javadoc", "{@return the {@code int} size}", "Returns the int size."),
        ("javadoc", "Reads a table<br>\nfrom disk<P>It is cached.", "Reads a table from disk"),
        ("javadoc", "Reads one of:<ul><li>a</li></ul>", "Reads one of:"),
        ("javadoc", "Reads the\n@Inject fields of a [List].", "Reads the @Inject fields of a List."),
        ("javadoc", "Greets Co.&nbsp;Ltd. More.", "Greets Co. Ltd."),
        ("jsdoc", "Opens {@link Store|the store} and [a row]{@link Row}.", "Opens the store and a row."),
        ("jsdoc", "Reads a table\n- from disk\n- from memory", "Reads a table"),
        ("jsdoc", "Reads a table\nReturns null at its end.", "Reads a table"),
        (
            "xmldoc",
            '<summary>Gets a <see cref="T:List{T}"/> or <see langword="null"/>.</summary>',
            "Gets a List<T> or null.",
        ),
        ("xmldoc", '<summary>Opens <see href="a.org">the <c>a. b</c> page</see>.</summary>', "Opens the a. b page."),
        ("xmldoc", "<value>The size.</value>", "The size."),
        ("doxygen", "Frees @x of a #GList, or %NULL. @return nothing", "Frees x of a GList, or NULL."),
        ("doxygen", 'Opens \\ref store "the store" with \\c a.b.', "Opens the store with a.b."),
        ("doxygen", "Copies @code and @result.\n@code: one\n@result: two", "Copies code and result."),
        ("docstring", "List the `~.lines.Line`\\s of a `.Path`.", "List the Lines of a Path."),
        ("rdoc", "Runs +COPY TO+ on a + b + c.", "Runs COPY TO on a + b + c."),
        ("docstring", "Follow :pep:`8` :param x: one", "Follow PEP 8"),
        ("godoc", "Load fills a[i] from an [io.Reader] in [0, 1].", "Load fills a[i] from an io.Reader in [0, 1]."),
        ("rustdoc", "Wraps a [Vec] in [a box](Box::new) or [`Rc`][rc].", "Wraps a Vec in a box or Rc."),
        ("rdoc", "Calls +empty?+ On <tt>a. b</tt> and {the spec}[http://a.org].", "Calls empty? On a. b and the spec."),
        ("rdoc", "Wraps {Store#get} in\n@cache.", "Wraps Store#get in @cache."),
        ("docstring", "Returns :obj:`True` for a :py:class:`~a.Box` [1]_.", "Returns True for a Box."),
        ("docstring", "Wrap ``*a*`` in a <b> element::\n\n    wrap()", "Wrap *a* in a <b> element:"),
        ("docstring", "Open a L{Store} in C{a.b}.\n@param x: one", "Open a Store in a.b."),
    ],
)
def test_each_tool_has_its_markup(tool, documentation, sentence):
    assert first_sentence(documentation, TOOLS[tool]) == sentence
