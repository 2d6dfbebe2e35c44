"""Control flow in every language."""

import re

import pytest

from graphsum.source.code_graphs import code_graph
from graphsum.source.flow import Analysis
from graphsum.source.languages import LANGUAGES

# A statement goes by its first word. `a:b,c` says that b and c can run next after a.
C_LIKE = [
    ("a(); { b(); } if (x) c(); else { d(); e(); } f();", "a:b b:if if:c,d c:f d:e e:f"),
    ("if (x && y) { a(); return; } b(); if (x) {} c();", "if:a,b a:return b:if if:c"),
    ("while (x) { a(); if (y) break; b(); } c();", "while:a,c a:if if:break,b break:c b:while"),
    ("a(); for (i = 0; x; i++) { if (y) continue; b(); } c();", "a:for for:if,c if:continue,b continue:for b:for"),
    ("a(); do { b(); } while (x); c();", "a:b do:b,c b:do"),
    ("for (;;) { a(); } b();", "for:a a:for"),
    ("switch (x) { case 1: a(); case 2: b(); break; default: c(); } d();", "switch:a,b,c a:b b:break break:d c:d"),
    ("switch (x) { case 1: case 2: a(); break; } b();", "switch:a,b a:break break:b"),
    ("while (x) { switch (y) { case 1: break; } a(); }", "while:switch switch:break,a break:a a:while"),
    ("a(x ? y : z); b();", "a:b"),
]
TRY = [("try { a(); if (x) throw e; } catch (E e) { b(); } c();", "try:a,b a:if if:throw,c throw:b b:c")]
FINALLY = [
    ("try { if (x) return; a(); } finally { b(); } c();", "try:if if:return,a return:b a:b b:c"),
    ("while (x) { try { break; } finally { a(); } b(); } c();", "while:try,c try:break break:a a:c b:while"),
]
GOTO = [("l: a(); if (x) goto l; b();", "a:if if:goto,b goto:a")]
LABELS = [
    ("l: for (;;) { while (x) { continue l; } break l; } a();", "for:while while:continue,break continue:for break:a")
]


def functions(header, cases, catch="E e"):
    return [(f"{header} {{ {body.replace('E e', catch)} }}", expected) for body, expected in cases]


CASES = {
    "python": [
        ("if x: a\nelif y: b\nelse: c\nd", "if:a,elif a:d elif:b,c b:d c:d"),
        ("for i in s:\n if x: break\nelse: a\nb", "for:if,a if:for,break break:b a:b"),
        ("a\n@d\ndef f():\n b\n return\nc", "a:d d:c b:return"),
        ("try: raise E\nexcept E: a\nelse: b\nfinally: c\nd", "try:raise,a raise:a a:c b:c c:d"),
        ("match s:\n case 1: a\n case _: b\nwith x: pass\nc", "match:a,b a:with b:with with:pass pass:c"),
    ],
    "java": [
        *functions("void m()", C_LIKE + TRY + FINALLY + LABELS),
        ("void m() { switch (x) { case 1 -> a(); default -> { b(); } } c(); }", "switch:a,b a:c b:c"),
        ("class A { int x; void m() { a(() -> { b(); c(); }); d(); } void n() { e(); } }", "a:d b:c"),
    ],
    "javascript": [
        *functions("function m()", C_LIKE + TRY + FINALLY + LABELS, catch="e"),
        ("l: while (x) break l; a(); l: for (;;) break l; b();", "while:break,a break:a a:for for:break break:b"),
        ("a(); function m() { b(); } for (const x of s) c();", "a:for for:c c:for"),
    ],
    "typescript": functions("function m(): void", C_LIKE + TRY + FINALLY + LABELS, catch="e"),
    "go": [
        ("func m() { if x := g(); x { a() } else { b() }; c() }", "if:a,b a:c b:c"),
        (
            "func m() { switch x { case 1: a()\n case 2: fallthrough\n default: b() }; c() }",
            "switch:a,fallthrough,b a:c fallthrough:b b:c",
        ),
        ("func m() { L: for range s { for { continue L } }; a() }", "for:for,a for:continue continue:for"),
        ("func m() { select { case <-x: a()\n case y <- 1: b() }; var c int }", "select:a,b a:var b:var"),
    ],
    "ruby": [
        ("def m\n if x then a elsif y then b else nil end\n d\nend", "if:a,elsif a:d elsif:b,nil b:d nil:d"),
        ("def m\n return if x\n until y do next end\n a\nend", "return:return,until until:next,a next:until"),
        ("def m\n s.each do\n a\n b\n end\n c\nend", "s:a,c a:b b:a,c"),
        ("def m\n case x\n when 1 then a\n when 2 then b\n end\n c\nend", "case:a,b,c a:c b:c"),
        ("def m\n begin\n a\n rescue\n retry\n ensure\n b\n end\nend", "begin:a,retry a:b retry:a,retry"),
    ],
    "php": [
        *functions("function m()", C_LIKE[:3] + C_LIKE[4:] + TRY + FINALLY + GOTO, catch="E $e"),
        (
            "function m() { while ($x) { switch ($y) { case 1: continue 2; } a(); } }",
            "while:switch switch:continue,a continue:while a:while",
        ),
    ],
    "rust": [
        ("fn m() { while x { if y { break; } a(); } b() }", "while:if,b if:break,a break:b a:while"),
        ("fn m() { let v = if x { a } else { b }; c }", "let:if if:a,b a:c b:c"),
        ("fn m() { match x { A => a(), B => { b(); } _ => return } c(); }", "match:a,b,return a:c b:c"),
        ("fn m() { 'l: loop { for i in s { break 'l; } } a(); }", "l:for for:l,break break:a"),
    ],
    "c": [*functions("void m()", C_LIKE + GOTO), ("void m() { a(); b(); }\nvoid n() { c(); }", "a:b")],
    "cpp": functions("void m()", C_LIKE + TRY + GOTO),
    "csharp": [
        *functions("void M()", C_LIKE + TRY + FINALLY + GOTO),
        (
            "void M() { using (var r = x) { a(); } foreach (var i in s) yield break; }",
            "using:a a:foreach foreach:yield",
        ),
    ],
}


def described(source, language, all_tokens):
    graph = code_graph(source, language, "raise", all_tokens)
    following = {}
    for statement, successor in Analysis(graph).control_flow().T.tolist():
        following.setdefault(statement, []).append(successor)

    def word(node):
        return re.search(r"\w+", source[graph.node_span[node, 0] :])[0]

    return " ".join(f"{word(node)}:{','.join(map(word, successors))}" for node, successors in following.items())


@pytest.mark.parametrize("all_tokens", [False, True])
@pytest.mark.parametrize("language", LANGUAGES)
def test_each_statement_leads_to_those_that_can_run_next(language, all_tokens):
    assert [(source, described(source, language, all_tokens)) for source, _ in CASES[language]] == CASES[language]
