"""Which functions a file has."""

import pytest

from graphsum.io import from_code
from graphsum.source.functions import Source
from graphsum.source.languages import LANGUAGES


def names(language, text):
    functions = Source(text, LANGUAGES[language]).functions()
    assert not any(function.syntax_error for function in functions)
    return [function.qualified_name for function in functions]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("export const Field = memo(forwardRef((props, ref) => <input />));", ["Field"]),
        ("export default memo(function Row() { return 1; });", ["Row"]),
        ("export default connect(state)((props) => 1);", [""]),
        ("const load = (async () => 1) as unknown as Loader;", ["load"]),
        ("const load = <Loader>((x) => x)!;", ["load"]),
        ("const save = _.debounce(() => { put(); }, 100);", ["save"]),
        ("const getUser = catchAsync(async (request) => { go(); });", ["getUser"]),
        ("const fetchAll = createAsyncThunk('all', async () => { go(); });", ["fetchAll"]),
        ("exports.read = util.deprecate(function () { go(); }, 'old');", ["exports.read"]),
        ("class A { save = debounce(() => 1); size = computed(() => 1); }", ["A.save"]),
        ("function A() { this.run = function () { go(); }.bind(this); }", ["A", "A.run"]),
        ("a.b = a.b || function () { go(); };\nc ??= () => 1;", ["a.b", "c"]),
        ("const a = { onScroll: throttle(() => 1), rows: all.map((x) => x) };", ["onScroll"]),
        ("function F() { const onSave = guard(() => 1); const Row = styled(() => 1); }", ["F", "F.onSave", "F.Row"]),
        ("const total = rows.reduce((a, b) => a + b), big = rows.filter((x) => x > 1);", []),
        ("const timer = setTimeout(() => go(), 1), done = new Promise((end) => end());", []),
        ("const server = http.createServer((request) => go()), value = (() => 1)();", []),
        ("const Page = lazy(() => import('./page'));", []),
        ("function F() { const a = useMemo(() => 1), b = useStore((s) => s.b), c = retry(() => 1); }", ["F"]),
        ("const { a } = memo(() => 1), [b] = wrap(() => 1);", []),
    ],
)
def test_a_function_value_is_named_through_what_wraps_it(source, expected):
    assert names("typescript", source) == expected


def test_go_has_function_variables():
    source = """package p
var parse = func(s string) int { return 1 }
var (
    now Clock = func() int { return 1 }
    size, each = 1, func() { run() }
    index = http.HandlerFunc(func(w W) { run() })
    place = sort.Search(3, func(i int) bool { return true })
)
func main() {
    visit := func() { run() }
    go func() { run() }()
}
"""
    assert names("go", source) == ["parse", "now", "each", "index", "main", "main.visit"]


def test_csharp_has_properties_with_code_and_names_as_written():
    source = """class K {
        int Plain { get; set; } = 3;
        abstract int Open { get; }
        int Twice => 2 * n;
        int Size { get => n; set { n = value; } }
        int this[int i] { get { return rows[i]; } }
        event E Changed { add { Keep(value); } remove { } }
        public static implicit operator int(K k) => k.n;
        public static bool operator ==(K a, K b) { return true; }
    }"""
    assert names("csharp", source) == ["K.Twice", "K.Size", "K.this[]", "K.Changed", "K.operator int", "K.operator =="]
    assert from_code("int Size { get { return n; } }", "csharp").name == "Size"


def test_csharps_conditionals_may_cut_through_anything():
    source = """class K
#if NET
    : A
#else
    : B
#endif
{
#if NET
    int Load(Span x) {
#else
    int Load(Array x) {
#endif
        if (a) { return 1; }
#if NET
        else if (b) { return 2; }
#endif
        return 3;
    }
    int Next() { return 4; }
}"""
    assert names("csharp", source) == ["K.Load", "K.Next"]


def test_csharp_has_the_functions_of_every_branch():
    source = "class K {\n#if A\nint F() {}\n#elif B\nint G() {}\n#else\n/// Gives three.\nint H() => 3;\n#endif\n}"
    assert names("csharp", source) == ["K.F", "K.G", "K.H"]
    assert Source(source, LANGUAGES["csharp"]).functions()[2].summary == "Gives three."


def test_php_has_properties_with_hooks():
    assert names("php", "<?php class K { public int $a = 1; public int $size { get => 2; } }") == ["K.size"]


def test_rusts_item_macros_are_opened():
    source = """
cfg_net! {
    /// Not of a function.
    pub struct Socket { reader: fn(u8) -> u8 }
    pub(crate) async fn open() { go() }
    impl Socket {
        cfg_unix! { pub fn close(&self) { go() } }
    }
}
feature! {
    #![unix]
    /// Binds it.
    #[inline]
    extern "C" fn bind() -> impl Fn() { go() }
}
cfg_if! { if #[cfg(a)] { fn one() {} } else { mod m { fn two() {} } } }
items!( fn three() {} );
"""
    assert names("rust", source) == ["open", "Socket.close", "bind", "one", "m.two", "three"]
    summaries = [function.summary for function in Source(source, LANGUAGES["rust"]).functions()]
    assert summaries[:3] == ["", "", "Binds it."]


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("rust", "macro_rules! m { ($n:ident) => { fn $n() {} $( fn b(f: fn()) {} )* } }\nfn f() { go() }"),
        ("rust", "fn f() { quote! { fn #name() { } fn g(); fn h() { } } }"),
        ("c", "#define M(n) static int get_##n(void) { return 1; } \\\n void *b(int a) { if (a) { } }\nint f() { }"),
    ],
)
def test_functions_that_exist_only_once_a_macro_is_used_are_counted(language, source):
    parsed = Source(source, LANGUAGES[language])
    assert [function.name for function in parsed.functions()] == ["f"]
    assert parsed.in_macros == 2


def test_overload_stubs_are_not_functions():
    source = """
class K:
    @staticmethod
    @t.overload
    def load(x: int): ...
    @typing_extensions.overload  # of text
    def load(x: str):
        pass
    def load(x): return x
@overload(np.sum)
def compiled_sum(x): return x
"""
    assert names("python", source) == ["K.load", "compiled_sum"]
