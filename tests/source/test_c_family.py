"""C and C++ as they are written, with macros and conditionals."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsum import InputError
from graphsum.io import from_code, read_functions
from graphsum.source.functions import Source
from graphsum.source.languages import LANGUAGES

HEADS = [
    ("c", "asmlinkage long load(int __user *p, char FAR *q, int n UNUSED)"),
    ("c", "static noinline struct row * __must_check load(void) __acquires(lock)"),
    ("c", "EXPORT(int) CALL load(IN OUT HANDLE h)"),
    ("c", "static __printf(1, 2) int load(const char *format, ...)"),
    ("c", "int SECTION(fast) load(void)"),
    ("c", "local uLong load(a, b)\n    int a;\n    z_const char FAR *b;"),
    ("c", "char *load(a)\n    int a;"),
    ("c", "int\n__NTH (load (int a))"),
    ("c", "#ifdef WIDE\nint load(long a)\n#else\nint load(int a)\n#endif"),
    ("c", "int load(int a\n#ifdef MORE\n, int b\n#endif\n)"),
    ("c", "module_init(start)\nstatic int load(int namespace)"),
    ("cpp", "template <class T, ENABLE_IF(is_small<T>::value)>\nCONSTEXPR INLINE auto load(T a = {}) NOEXCEPT -> int"),
    ("cpp", "template <class T, enable_if_t<is_small<T>::value>* = nullptr>\nAPI std::vector<T> load(T a)"),
    ("cpp", 'DEPRECATED("old") MUST_USE ::ns::Status load(const Row& a LIFETIME) REQUIRES(mu) EXCLUDES(a, b)'),
    ("cpp", 'extern "C" API BOOL WINAPI load(_In_ HANDLE a)'),
    ("c", "static PyObject *\nPREFIXED(load)(int a)"),
    ("cpp", "METHOD(load)(int a)"),
    ("cpp", "API_INLINE(int) load()"),
]
STATEMENTS = [
    "for_each_cpu(cpu)\n        use(cpu);",
    "HASH_ITER(hh, table, row, next){ use(row); }",
    "BEGIN_THREADS\n    use(a);\n    END_THREADS",
    "TRY { use(a); } CATCH(...) { use(b); }",
    "use(va_arg(list, const char *), container_of(p, struct row, link));",
    "CHECK_OP(a, <, b); use(a);",
    "if (a) { use(a); }\n#ifdef MORE\n    else if (b) { use(b); }\n#endif\n    else { use(c); }",
    "#ifdef MORE\n    if (a) {\n#else\n    if (b) {\n#endif\n        use(a);\n    }",
    "#if 0\n    this isn't code {\n#endif\n    use(a);",
    "UNUSED int n = use(a THREAD_ARGUMENT);",
]


def functions(language, text):
    return Source(text, LANGUAGES[language]).functions()


def assert_is_read_alike_in_a_file_and_alone(language, definition):
    found = functions(language, f"int before(void) {{ }}\n\n{definition}\n\nint after(void) {{ }}\n")
    assert [(each.name, each.syntax_error) for each in found] == [("before", False), ("load", False), ("after", False)]
    for code in (definition, found[1].code):
        graph = from_code(code, language)
        assert graph.name == "load"
        assert "use" in graph.node_token
        for token, kind, (start, end) in zip(graph.node_token, graph.node_kind, graph.node_span.tolist(), strict=True):
            assert not kind or token in (code[start:end], "0")


@pytest.mark.parametrize(("language", "head"), HEADS)
def test_macros_in_a_head(language, head):
    assert_is_read_alike_in_a_file_and_alone(language, f"{head}\n{{\n    return use(1);\n}}")


@pytest.mark.parametrize("language", ["c", "cpp"])
@pytest.mark.parametrize("statement", STATEMENTS)
def test_macros_and_conditionals_in_a_body(language, statement):
    assert_is_read_alike_in_a_file_and_alone(language, f"void load(void)\n{{\n    {statement}\n}}")


def test_a_loop_macro_still_reaches_the_model():
    tokens = from_code("void f(void) {\n  list_for_each(row, rows) {\n    n++;\n  }\n}", "c").node_token
    assert {"list_for_each", "rows", "n"} <= set(tokens)


def test_a_block_in_a_test_macro_is_no_function():
    found = functions("cpp", 'TEST_CASE("loading") {\n  SECTION("empty") { use(1); }\n}')
    assert [(function.name, function.syntax_error) for function in found] == [("TEST_CASE", False)]


def test_macros_in_and_around_classes():
    source = """
NS_BEGIN(lib)
namespace inner VISIBILITY(default) {
template <class T> class API ALIGN(8) Box final : public Base<T> {
    Q_OBJECT
    DECLARE_TYPE(Box)
public slots:
    INLINE explicit Box(Mutex* mu) LOCKS(mu) : mu_{mu} { }
    INLINE ~Box() UNLOCKS() { }
    INLINE operator bool() const { return (this->*test)(); }
    API Box& operator=(const Box&) NOEXCEPT { return *this; }
signals:
    int size GUARDED_BY(mu_) = 0;
    struct PACKED Row { int key() const OVERRIDE { return 1; } };
};
struct API Empty { int load() { return 1; } };
}
inline Box::operator int() const { return 1; }
NS_END
"""
    found = functions("cpp", source)
    assert not any(function.syntax_error for function in found)
    assert [function.qualified_name.removeprefix("inner.") for function in found] == [
        "Box.Box", "Box.~Box", "Box.operator bool", "Box.operator=", "Box.Row.key", "Empty.load", "Box.operator int",
    ]  # fmt: skip


def test_a_function_starts_at_its_own_macros_and_keeps_them():
    source = "LIB_BEGIN\n\n/** Makes one. */\nAPI\nINLINE int load() { return 1; }\nLIB_MORE\n\nBox::Box() { }\n"
    load, box = functions("cpp", source)
    assert (load.line, load.summary, load.code) == (4, "Makes one.", "API\nINLINE int load() { return 1; }")
    assert (box.line, box.code) == (8, "Box::Box() { }")


def test_each_branch_keeps_its_functions():
    source = (
        '#ifdef __cplusplus\nextern "C" {\n#endif\n#if A\nAPI int f(void) { }\n#else\nAPI int g(void) { }\n#endif\n'
    )
    assert [each.name for each in functions("c", source + "#ifdef __cplusplus\n}\n#endif\n")] == ["f", "g"]


@pytest.mark.parametrize("body", ["return a > = 1;", "a = use(a)\n  use(b);", "int a b;", "return use(a;", "a = ;"])
@pytest.mark.parametrize("language", ["c", "cpp"])
def test_a_real_error_is_still_one(language, body):
    source = f"API int load(int a) {{\n  {body}\n}}\n"
    with pytest.raises(InputError, match="syntax error"):
        from_code(source, language)
    found = functions(language, source + "API int after(void) { }")
    assert [(each.name, each.syntax_error) for each in found] == [("load", True), ("after", False)]


@pytest.mark.parametrize(
    ("source", "language"),
    [
        ("static inline int load(int new) { return new; }", "c"),
        ("API static inline int load(int a) { return a; }", "c"),
        ("namespace n { int load(int a) { return a; } }", "cpp"),
        ("class K { int load(int a) { return a; } };", "cpp"),
        ("class API K : public B { public: API int load(int a) const { return a; } };", "cpp"),
    ],
)
def test_a_headers_language_is_the_one_that_reads_it(source, language, tmp_path):
    (tmp_path / "a.h").write_text(source)
    (graph,) = read_functions(tmp_path / "a.h")
    assert (graph.name, graph.language, graph.syntax_error) == ("load", language, False)


PIECES = """API M(a) int f ( ) { } ; , : :: < > = * class namespace template operator ~ extern "C" public typedef try
    \n#if\tA\n \n#else\n \n#endif\n /* // \n " [ ] -> catch enum typename é""".split(" ")


@pytest.mark.parametrize("language", ["c", "cpp", "csharp"])
@given(st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join))
def test_any_tokens_give_functions_within_the_text(language, text):
    assert all(1 <= each.line <= each.end_line <= text.count("\n") + 1 for each in functions(language, text))
    assert from_code(text, language, on_error="keep").node_span.max() <= len(text.encode())
