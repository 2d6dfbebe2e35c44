"""Data flow in every language."""

import re

import pytest

from graphsum.source.code_graphs import code_graph
from graphsum.source.flow import Analysis
from graphsum.source.languages import LANGUAGES

C_LIKE = [
    ("x = 1; x = 2; g(x); x += 3; g(x); x++; g(x);", "2 2 3 3 4"),
    ("x = 1; if (a) x = 2; g(x); if (a) x = 3; else if (b) x = 4; else x = 5; g(x);", "12 345"),
    ("x = 1; while (x > 0) { g(x); x = 2; } g(x);", "12 12 12"),
    ("x = 1; do { g(x); x = 2; } while (x > 0); g(x);", "12 2 2"),
    ("for (x = 1; x < n; x++) { if (a) continue; x = 3; } g(x);", "12 123 12"),
    ("x = 1; while (true) { x = 2; if (a) break; x = 3; } g(x);", "2"),
    ("x = 1; for (;;) { g(x); x = 2; if (a) continue; x = 3; break; } g(x);", "12 3"),
    ("x = 1; if (a) { x = 2; return; } g(x);", "1"),
    ("x = 1; switch (a) { case 1: x = 2; case 2: g(x); x = 3; break; default: x = 4; } g(x);", "12 34"),
    ("x = 1; switch (a) { default: g(x); x = 2; case 1: g(x); x = 3; } g(x);", "1 12 3"),
    ("x = 1; switch (a) { case 1: x = 2; break; } g(x);", "12"),
    ("x = 1; if (a && (x = 2) > 0) g(x); else g(x);", "2 12"),
    ("x = 1; if (!(a || (x = 2) > 0)) g(x); g(x);", "2 12"),
    ("x = 1; g(a ? (x = 2) : x); g(x); g(a ? (x = 3) : (x = 4)); g(x);", "1 12 34"),
    ("x = 1; x[0] = 2; g(x);", "1 1"),
]
TRY = [
    ("x = 1; try { g(); x = 2; g(); x = 3; } catch (E e) { g(x); x = 4; } g(x);", "123 34"),
    ("x = 1; try { try { x = 2; g(); } catch (E e) { x = 3; g(); } x = 4; } catch (E e) { g(x); }", "1234"),
]
FINALLY = [
    ("x = 1; do { g(); } while (a); try { g(); } finally { g(); } g(x);", "1"),
    ("x = 1; while (a) { try { x = 2; break; } finally { x = 3; } } g(x);", "13"),
    ("x = 1; try { x = 2; return; } finally { g(x); }", "12"),
]
GOTO = [("x = 1; l: g(x); x = 2; if (a) goto l; goto m; x = 3; return; m: g(x);", "12 2")]
LABELS = [
    ("x = 1; l: while (g(x)) { while (b) { x = 2; if (a) continue l; x = 3; break l; } x = 4; } g(x);", "124 1234")
]


def functions(header, cases, change=lambda body: body):
    return [(f"{header} {{ {change(body)} }}", expected) for body, expected in cases]


def as_php(body):
    return "".join(f"${word}" if word in "abenx" and word else word for word in re.split(r"\b", body))


def untyped(body):
    return body.replace("E e", "e")


# For each read of x in the order of the text: which writes of x reach it, counted from 1. 0 is for none.
CASES = {
    "python": [
        ("def f(x):\n x = x + 1\n x: int\n g(x)\n del x\n g(x)", "1 2 0"),
        ("def f(x):\n for x in s:\n  if a: break\n else:\n  x = 3\n g(x)", "23"),
        ("x = []\ng(x)\nx = {}\ng(x)\nx = ()\ng(x)\nx = ''\ng(x)\nx = None\ng(x)", "1 2 3 4 5"),
        ("def f(x):\n x, s[x] = 1, 2", "2"),
        ("def f(x):\n with a:\n  x = 2\n g(x)\n with suppress(E):\n  x = 3\n g(x)", "2 23"),
        ("def f(x):\n match s:\n  case [x] | (x, _): g(x)\n  case x: pass\n g(x)", "23 234"),
        ("def f(x):\n def g():\n  return x\n x = 2\n return x", "12 2"),
        ("def f(x):\n def g():\n  nonlocal x\n  x = 2\n  return x\n x = 3\n g()\n return x", "2 23"),
    ],
    "java": [
        *functions("void f()", C_LIKE + TRY + FINALLY + LABELS),
        ("void f(int x) { switch (a) { case 1 -> x = 2; case 2 -> g(x); default -> x = 3; } g(x); }", "1 123"),
        ("void f(int x) { g(switch (a) { case 1: x = 2; yield 1; default: yield x; }, x); }", "1 12"),
        ("void f() { while (a) { int x; g(x); x = 1; } for (int x : s) g(x); }", "0 2"),
        ("class A { int x = 1; void f() { g(x); } void h() { x = 2; g(x); } }", "12 2"),
    ],
    "javascript": [
        *functions("function f()", C_LIKE + TRY + FINALLY + LABELS, untyped),
        ("function f(x) { var x; g(x); x ||= 2; g(x); a ?? (x = 3); g(x); }", "1 1 12 123"),
        ("var x = []; g(x); x = {}; g(x); x = ''; g(x); x = this; g(x); x = null; g(x);", "1 2 3 4 5"),
        ("function f() { x(); function x() {} }", "1"),
        ("function f(x) { l: { x = 2; if (a) break l; x = 3; } g(x); for (x in s); g(x); }", "23 234"),
    ],
    "typescript": functions("function f(): void", C_LIKE + TRY + FINALLY + LABELS, untyped),
    "go": [
        (
            "func f(x int) { switch a { case 1: x = 2\n case 2: g(x); x = 3; fallthrough\n default: g(x) }; g(x) }",
            "1 13 123",
        ),
        ("func f(x int) { for { x = 2; if a { break }; x = 3 }; g(x); for x < 1 { x++ }; g(x) }", "2 24 24 24"),
        ("func f() { for x := 1; x < n; x += 2 { g(x) }; for x := range s { g(x) } }", "12 12 12 3"),
        ("func f(x int) { L: for { switch { case a: x = 2; break L\n case b: break }; x = 3 }; g(x) }", "2"),
        ("func f(x int) { x, err := g(x); if a { x = 3; panic(1) }; g(x); g(&x); g(x) }", "1 2 2 24"),
        ("func f(x int) { select { case x = <-c: g(x)\n case <-d: g(x) }; g(x) }", "2 1 12"),
    ],
    "ruby": [
        ("def f(x)\n x = 2 if a\n x\n x = 3 unless x\n x\n x ||= 4\n x\nend", "12 12 123 123 1234"),
        ("def f(x)\n x = 2 while x\n begin x = 3 end until x\n x\nend", "12 3 3"),
        ("def f(x)\n s.each { g(x); x = 2; next if a; x = 3 }\n x\nend", "123 123"),
        ("def f(x)\n case a\n when 1 then x = 2\n when 2 then g(x); x = 3\n else x = 4\n end\n x\nend", "1 234"),
        ("def f(x)\n begin\n g(x)\n rescue\n x = 2\n retry\n end\n (x = 3; raise E) if a\n x\nend", "12 12"),
        ("x = []\nx\nx = {}\nx\nx = nil\nx\nx = self\nx\nx = ''\nx\nx = yield\nx", "1 2 3 4 5 6"),
        ("def f(x)\n unless a && (x = 2) then x else x end\nend", "12 2"),
    ],
    "php": [
        *functions("function f()", C_LIKE + TRY + FINALLY + GOTO, as_php),
        ("function f($x) { while (true) { while ($a) { $x = 2; break 2; } $x = 3; } g($x); }", "2"),
        ("function f($x) { foreach ($s as $x): g($x); endforeach; g($x); unset($x); g($x); }", "2 12 0"),
        ("function f($x) { if ($a) $x = 2; elseif ($b) $x = 3; else $x = 4; g($x); }", "234"),
        ("function f($x) { g(match ($a) { 1 => $x = 2, default => $x = 3 }, $x); }", "23"),
    ],
    "rust": [
        ("fn f(mut x: T) { let y = if a { x = 2; 1 } else { x }; g(x); }", "1 12"),
        ("fn f() { let x; match a { A => x = 1, B if c => x = 2, _ => return } g(x); }", "12"),
        ("fn f(mut x: T) { 'l: loop { loop { x = 2; break 'l; } x = 3; } g(x); }", "2"),
        ("fn f(mut x: T) { 'b: { x = 2; if a { break 'b; } x = 3; } g(x); while a { x += 4; } }", "23 234"),
        ("fn f(mut x: T) { let A(y) = b else { x = 2; return; }; g(x); let x = x; g(x); }", "1 1 3"),
    ],
    "c": [
        *functions("void f()", C_LIKE + GOTO),
        ('void f(int x) { scanf("%d", &x); g(x); }', "1 12"),
        ("void f(int x) { switch (a) { case 1: { x = 2; case 2: g(x); } } }", "12"),
        ("void f(int x) {\n#ifdef A\nx = 2;\n#else\nx = 3;\n#endif\ng(x); }", "23"),
    ],
    "cpp": [
        *functions("void f()", C_LIKE + TRY + GOTO),
        ("void f(int x) { while (cin >> x) g(x); g(x); for (int x : s) g(x); }", "2 2 3"),
    ],
    "csharp": [
        *functions("void F()", C_LIKE + TRY + FINALLY + GOTO),
        ("void F() { var x = null; G(x); x = this; G(x); x = default; G(x); x = true; G(x); }", "1 2 3 4"),
        ("void F() { G(from a in s join T x in t on a equals x select new int[x]); }", "1 1"),
        ("void F(int x) { G(ref x); G(x); G(out x); G(x); }", "1 12 3"),
        ("void F(int x) { G(a switch { 1 => x = 2, _ => x = 3 }, x); }", "23"),
        ("void F(int x) { switch (a) { case 1: x = 2; goto case 2; case 2: G(x); break; } }", "12"),
    ],
}
# Each name in a value, and the one that takes it.
VALUES = [
    ("python", "a = b + c.d(e=f)\ng += h", "ba ca fa hg"),
    ("python", "a, b = c, d\ne, *f = g, h\ni = j = k", "ca db ge gf he hf ki kj"),
    ("python", "def f(a=b):\n for c in d: e[0] = g\n with h as i: pass\n j = lambda: k", "ba dc hi"),
    ("python", "a = [b for c in d if e]\nmatch f:\n case [g]: pass", "ba dc fg"),
    ("java", "void m() { int a = b, c = d ? e : 0; for (T f : g) {} if (h instanceof T i) {} }", "ba dc ec gf hi"),
    ("javascript", "const {a, z: b = c} = d; [e, f] = [g, h]; i = () => j;", "cb da db ge hf"),
    ("typescript", "function m(a: T = b) { let c: T = d as T; }", "ba dc"),
    (
        "go",
        "func m() { a, b := c, d; var e, f = g(); var h, i = j, k; for _, l := range n {} }",
        "ca db ge gf jh ki nl",
    ),
    ("ruby", "def m(a, b)\n c, d = a, b\n a.each { |e| f = if c then a; b end }\nend", "ac ae bd bf cf"),
    ("php", "function m() { [$a, $b] = $c; foreach ($d as $e => $f) {} $g .= $h; }", "ca cb de df hg"),
    ("rust", "fn m() { let (a, b) = (c, d); let e = { f; g }; match h { A(i) => 1 } }", "ca db ge hi"),
    ("c", "void m() { int a[b] = {c}, *d = &e; f = (g = h); }", "ca ed hf hg"),
    ("cpp", "void m() { T a(b), c{d}; auto [e, f] = g; }", "ba dc ge gf"),
    ("csharp", "void M() { var a = b; foreach (var c in d) {} if (e is T f) {} }", "ba dc ef"),
    ("csharp", "void M() { var a = b switch { 1 => c, _ => d }; _ = e; }", "ba ca da"),
    (
        "java",
        "void m() { int a = switch (b) { case 1 -> c; case 2 -> { g(f); yield d; } default -> e; }; }",
        "ba ca da ea",
    ),
    ("ruby", "def m(b, c, d, e)\n a = case b\n when 1 then e; c\n else d\n end\nend", "ba ca da"),
    ("rust", "fn m() { let a = match b { 1 => c, 2 => { f; d } _ => e }; }", "ba ca da ea"),
]


@pytest.mark.parametrize("all_tokens", [False, True])
@pytest.mark.parametrize("language", LANGUAGES)
def test_each_read_gets_the_writes_that_reach_it(language, all_tokens):
    actual = []
    for source, _ in CASES[language]:
        graph = code_graph(source, language, "raise", all_tokens)
        analysis = Analysis(graph)
        found = analysis.variables()
        edges = analysis.data_flow().T.tolist()
        uses = [node for node, token in enumerate(graph.node_token) if token == "x"]
        writes = [node for node in uses if found.is_write[node]]
        reaching = [
            "".join(str(number) for number, write in enumerate(writes, 1) if [write, read] in edges) or "0"
            for read in uses
            if found.is_read[read]
        ]
        actual.append((source, " ".join(reaching)))
    assert actual == CASES[language]


@pytest.mark.parametrize(("language", "source", "expected"), VALUES)
def test_a_value_leads_to_the_variable_that_takes_it(language, source, expected):
    graph = code_graph(source, language, "raise")
    pairs = [[graph.node_token[node] for node in edge] for edge in Analysis(graph).data_flow().T]
    assert " ".join(sorted(source + target for source, target in pairs if source != target)) == expected
