"""Which variable each name means, in every language."""

import pytest

from graphsum.source.code_graphs import code_graph
from graphsum.source.flow import Analysis, variables
from graphsum.source.flow.rows import FACTS
from graphsum.source.languages import LANGUAGES

# Each leaf that is spelled x, in order: a letter for each variable, a capital if it is written, and - for no variable.
CASES = {
    "python": [
        ("def f(x):\n  x = o.x + g(x=x)\n  x += 1\n  return x", "AA--aAa"),
        ("x = 1\ndef f():\n  print(x)\n  x = 2\ndef g():\n  return x", "AbBa"),
        ("x = 1\ndef f():\n  global x\n  x = 2", "AaA"),
        ("def f(x):\n  def g():\n    nonlocal x\n    x = 1\n  def h():\n    global x\n    x = 2", "AaAbB"),
        ("def f(x):\n  return [x for x in x if x], x", "AbBaba"),
        ("def f():\n  [(x := i) for i in s]\n  return x", "Aa"),
        ("def f(x):\n  return lambda x=x: x", "ABab"),
        ("def f(x):\n  def g(x, k=lambda: x): pass", "ABa"),
        ("x = 1\nclass C:\n  x = x\n  y = x\n  def f(self):\n    return x", "ABaba"),
        ("def f():\n  a, (b, *x) = s\n  x[0] = x.y = 1\n  del x", "Aaaa"),
        ("def f():\n  with g() as x, h() as (a, x): pass\n  for a, x in s: pass", "AAA"),
        ("def f():\n  try: pass\n  except E as x: x", "Aa"),
        ("def f():\n  import x.x, a.x, b as x\n  from x import x\n  from a import x as b", "A--A-A-"),
        ("match s:\n  case P(x=x) | [*x] | {1: x}: pass\n  case x.x: pass\n  case 1 as x: pass", "-AAAa-A"),
        ("def f(*x: int):\n  x: int\n  return f'x{x}'", "Aa-a"),
    ],
    "java": [
        ("class A { int f() { return x; } int x = 1; void g(int x) { this.x = x; x(); } }", "aAB-b-"),
        ("void f() { x = 1; { int x = 2; x++; } int x; x = 3; }", "ABBcC"),
        ("void f() { for (int x = 0; ; x++) {} for (int x : x) g(x); }", "AABcb"),
        ("void f() { try (R x = g()) { x.y(); } catch (E x) { h(x); } }", "AaBb"),
        ("void f() { switch (a) { case 1: int x = 1; break; default: x = 2; } x++; }", "AAB"),
        ("void f(int... x) { x: g(x -> x, A::x, x::y); }", "A-Bb-a"),
        ("void f() { if (o instanceof S x) g(x); if (o instanceof T x) g(x); }", "AaBb"),
        ("void f() { if (!(o instanceof S x)) return; g(x); }", "Aa"),
        ("int f() { return switch (o) { case A x -> x; case P(int x) when x > 0 -> x; }; }", "AaBbb"),
    ],
    "javascript": [
        ("function f() { g(x); { var x = 1; } return x; }", "aAa"),
        ("function f(x) { { g(x); let x = 1; } return x; }", "AbBa"),
        ("function f({x, y: [z] = x}) { return {x, x: o.x}; }", "Aaa--"),
        ("function f() { let x; ({x: x} = o); [a, ...x] = s; for (x of s); }", "a-AAA"),
        ("for (const x of s) g(x); try {} catch (x) { x; } x;", "AaBbc"),
        ("x(); function x() {} const y = function x() { x(); }, z = x => x;", "aABbCc"),
        ("import {x as y, z as x} from 'm'; class A { x = x; x() {} }", "-A-a-"),
    ],
    "typescript": [
        ("function f(x?: number, g: (x: T) => void = x) { x! = 1; let y: {x: T} = x as T; }", "A-aA-a"),
        ("function f(x) { let t: [x: T, y?: U]; type V = [x: T]; (x as any) = 1; }", "A--A"),
        ("function f(x) { return <x a={x}><x /><x.y /></x>; }", "A-a-a-"),
        ("function f(x) { return <x.y></x.y>; }", "Aaa"),
        ("{ class x {} new x(); } { abstract class x {} g(x); } { enum x {} g(x); }", "AaBbCc"),
        ("import x = require('m'); g(x); namespace n { namespace x {} g(x); }", "AaBb"),
        ("class A { constructor(private x: T) { this.x = x; } m(x: T): void; }", "A-a-"),
    ],
    "go": [
        ("func f(x int) { x, y := 1, 2; { x := x; x++ }; g(x) }", "AABaBa"),
        ("func f(x int) { if x := g(x); x > 0 { } else { g(x) }; g(x) }", "ABabba"),
        ("func f(x []int) { for _, x := range x { g(x) }; for x = range s {} }", "ABabA"),
        ("func f(x any) { switch x := x.(type) { case A: g(x) }; g(x) }", "ABaba"),
        ("func (x T) f() { g(T{x: x}, map[T]T{x: 1}, x.x, &x) }", "A-aaa-A"),
        ("func f() { select { case x := <-c: g(x)\n case x := <-d: g(x) } }", "AaBb"),
        ("package p\nfunc f() { g(x) }\nvar x = 1", "aA"),
    ],
    "ruby": [
        ("def f\n x\n x = 1\n x\n o.x\n x(1)\n g(x: x)\n g(x:)\nend", "-Aa---aa"),
        ("x = 1\ndef f\n x\nend\nx", "A-a"),
        ("def f\n x = 1\n s.each { x += 1 }\n s.each { |x| x }\n x\nend", "AABba"),
        ("def f\n s.each { x = 1 }\n s.each do x = 2 end\n x\nend", "AB-"),
        ("def f\n x = g until x\n a, *x = s\n for x in s do end\nrescue => x\nend", "AaAAA"),
        ("def f(x: 1)\n case s\n in {x:} then x\n in [^x, *x] then 1\n end\n ->(x) { x }\nend", "AAaaABb"),
    ],
    "php": [
        ("$x = 1; function f() { return $x; } function g() { global $x; $x++; }", "AbaA"),
        ('function f($x) { $o->x = A::$x; x($x, x: 1); $o->$x = "$x"; }', "A---a-aa"),
        ("function f($x) { g(function () use ($x) { return $x; }, function () { return $x; }); }", "Aaab"),
        ("function f($x) { g(fn($y) => $x, fn($x) => $x); }", "AaBb"),
        ("function f() { foreach ($s as $k => &$x) {} [$a, 1 => $x] = $s; try {} catch (E $x) {} }", "AAA"),
    ],
    "rust": [
        ("fn f(x: T) { let x = x + 1; let x = x; { let x = 1; } g(x); }", "ABaCbDc"),
        ("fn f(x: T) { if let Some(x) = x { g(x) } else { g(x) } }", "ABaba"),
        ("fn f(x: T) { match x { A(x) | B(x) if x > 0 => x, S { x } => x, _ => x } }", "AaBBbbCca"),
        ("fn f(x: T) { for x in x { g(x) } while let Some(x) = h() { g(x) } g(|x| x, x); }", "ABabCcDda"),
        ("fn f(mut x: T) { g(S { x, x: o.x }, m::x, &mut x); }", "Aa---A"),
        ('fn f(x: T) { println!("{}", x, x = 1); assert!(x.x > m::x, 0..x); }', "Aa-a--a"),
    ],
    "c": [
        ("int x; int f(int *x[]) { return x[0]; } int g(int x); int h() { return x; }", "aBb-a"),
        ("void f() { x = 1; struct s *x = malloc(sizeof *x); x->x = 1; { int x[3]; x[0] = 1; } }", "ABbb-cc"),
        ('void f() { int x; scanf("%d", &x); p = &x; int a[x]; for (int x = 0; ; x++); x: goto x; }', "aAaaBB--"),
    ],
    "cpp": [
        ("void f(int &x) { cin >> y >> x; y = y >> x; in >> x; n::x = this->x; }", "AAaA--"),
        ("void f(int x) { vector<int> v(x); for (auto &[x, y] : g(x)) h(x); }", "AaBab"),
        ("void f() { if (int x = g()) h(x); else h(x); h(x); try {} catch (E &x) { x; } }", "AaabCc"),
        ("void f(int x) { g([x] { return x; }, [x = x] { return x; }, [](int x) { return x; }); }", "AaaBabCc"),
    ],
    "csharp": [
        ("class A { int F() => x; int x = 1; void G(int x) { this.x = x; H(x: o?.x); } }", "aAB-b--"),
        ("void F() { switch (a) { case 1: int x = 1; break; case 2: x = 2; break; } }", "AA"),
        ("void F() { G(out var x); G(out x, ref x, x); new T { x = x }; G(new { x = 1, x }); }", "AAAa-a-a"),
        ("void F() { foreach (var (x, y) in s) G(x); var (x, z) = t; (x, z) = t; x ??= 1; -x; }", "AaBBBb"),
        ("void F() { if (o is { x: int x }) G(x); G(x => x, from x in s select x); }", "-AaBbCc"),
        ("void F(int x) { G(new x[x], new int[1, x][], stackalloc int[x], new T { [x] = 1 }); }", "A-aaaa"),
        ("void F() { G(from a in s group a by a into x select x); if (o is [1, .. var x]) G(x); }", "AaBb"),
        ("void F() { G(from a in s join b in s on a equals b into x select x); }", "Aa"),
        ("class A(int x) : x(x), x { event H x { add {} } void F() { G(&x); } }", "A-a--A"),
        ("class A { int x { get; } = 1; int F() => x; }", "Aa"),
        ("void F() { switch (o) { case A x: G(x); break; case B x when x > 0: break; } }", "AaBb"),
    ],
}


def spelled(graph):
    found = variables(graph)
    letters = {}
    for node, token in enumerate(graph.node_token):
        if token == "x":
            variable = found.variable[node]
            letter = "-" if variable < 0 else letters.setdefault(variable, "abcdef"[len(letters)])
            yield letter.upper() if found.is_write[node] else letter


@pytest.mark.parametrize("all_tokens", [False, True])
@pytest.mark.parametrize(("language", "source", "expected"), [(key, *case) for key in CASES for case in CASES[key]])
def test_scopes_and_writes(language, source, expected, all_tokens):
    assert "".join(spelled(code_graph(source, language, "raise", all_tokens))) == expected


def test_every_language_has_facts_and_cases():
    assert FACTS.keys() == CASES.keys() == LANGUAGES.keys()


def test_reads_and_locals():
    source = "g = 1\ndef f(a):\n  b: int\n  a += g\n  class C:\n    d = 1\n  return lambda e: len(a)"
    graph = code_graph(source, "python", "raise")
    found = variables(graph)

    def names(mask):
        return " ".join(graph.node_token[node] for node in mask.nonzero()[0])

    assert names(found.is_read) == "int a g len a"
    assert names(found.is_write) == "g f a a C d e"
    assert names(found.is_local) == "a b a C e a"
    assert names(found.function == graph.node_token.index("lambda")) == "e"


@pytest.mark.parametrize(
    ("language", "source"),
    [("php", "function f($a) { $_GET[1] = $_GET; }"), ("ruby", "def f(a)\n @b = @b\nend")],
)
def test_what_is_global_by_its_name_is_not_local(language, source):
    found = variables(code_graph(source, language, "raise"))
    assert found.variable[found.variable >= 0].tolist() == [0, 1, 1]
    assert found.is_local.sum() == 1


def test_same_name_leads_from_each_use_to_the_next():
    graph = code_graph("def f(a, b):\n  a = b.a + a\n  return b", "python", "raise")
    starts = graph.node_span[Analysis(graph).same_name(), 0]
    assert starts.T.tolist() == [[6, 15], [9, 19], [15, 25], [19, 36]]
