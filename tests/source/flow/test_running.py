"""Python's flow against what happens when generated programs run."""

import contextlib
import random
import re
import sys
from itertools import pairwise

from graphsum.source.code_graphs import code_graph
from graphsum.source.flow import Analysis

# V is a variable, @ a number for its place, C a condition and B a block. Every value knows the place that wrote it.
SIMPLE = [
    "V@ = w(@)",
    "V@ = w(@)",
    "r(V@, @)",
    "r(V@, @)",
    "V@ += w(@)",
    "V@: int = w(@)",
    "[V@, *_] = w(@), 0",
    "C",
    "r(V@, @) if C else C",
    "[(r(i@, @), C) for i§ in each(§) if C]",
]
COMPOUND = [
    "if C:B",
    "if C:B\nelse:B",
    "if C:B\nelif C:B\nelif C:B",
    "while C:L",
    "while C:L\nelse:B",
    "while True:\n  if c():\n    breakL",
    "for V@ in each(@):L",
    "for V@ in each(@):L\nelse:B",
]
CONDITIONS = ["c()", "c()", "(V@ := w(@))", "r(V@, @)", "not C", "(C and C)", "(C or C)"]
OTHER_SIMPLE = ["fail()", "fail()", "del V", "g()", "assert c(), C", "0 < c() < (C)"]
OTHER_COMPOUND = [
    "try:B\nexcept caught(KeyError, @) as V@:B",
    "try:B\nexcept KeyError:B\nexcept Exception:B\nelse:B",
    "try:B\nfinally:B",
    "try:B\nexcept Exception:B\nfinally:B",
    "with given(w(@)) as V@:B",
    "with suppress(Exception):B",
    "match some(@, §):\n  case [V@, 0] if C:D\n  case [0, V§]:D",
    "match w(@):\n  case V@ if C:D\n  case _:D",
    "def g():\n  nonlocal a, bF",
    "def g(b§=w(§)):\n  nonlocal aF",
]


class Program:
    """A function. A plain one has no exceptions and no closures, so that every path through it can happen."""

    def __init__(self, seed, is_plain, depth):
        self.random = random.Random(seed)
        self.is_plain = is_plain
        self.count = 2
        marked = "def f(a<1>, b<2>):" + self.block(1, depth, False, False) + "\n"
        self.source = re.sub(r"<\d+>", "", marked)
        self.graph = code_graph(self.source, "python", "raise")
        leaf_ending_at = {end: node for node, end in enumerate(self.graph.node_span[:, 1].tolist())}
        self.node_at = {}
        removed = 0
        for mark in re.finditer(r"<(\d+)>", marked):
            self.node_at[int(mark[1])] = leaf_ending_at[mark.start() - removed]
            removed += len(mark[0])

    def block(self, indent, depth, in_loop, in_closure):
        return "".join(self.statement(indent, depth, in_loop, in_closure) for _ in range(self.random.randint(1, 3)))

    def statement(self, indent, depth, in_loop, in_closure):
        if self.random.random() < 0.15:
            jumps = ["return", *["break", "continue"] * 2 * in_loop, *["raise KeyError"] * (not self.is_plain)]
            forms = [f"if c():\n  {jump}" for jump in jumps]
        elif depth and self.random.random() < 0.6:
            forms = COMPOUND + OTHER_COMPOUND * (not self.is_plain)
        else:
            forms = SIMPLE + OTHER_SIMPLE * (not self.is_plain)
        form = self.random.choice([form for form in forms if not (in_closure and ("g(" in form or "int" in form))])
        blocks = {
            "B": (indent + 1, depth - 1, in_loop, in_closure),
            "D": (indent + 2, depth - 1, in_loop, in_closure),
            "L": (indent + 1, depth - 1, True, in_closure),
            "F": (indent + 1, depth - 1, False, True),
        }
        text = self.filled("\n" + form).replace("\n", "\n" + "  " * indent)
        return re.sub("[BDLF]", lambda match: self.block(*blocks[match[0]]), text)

    def filled(self, form):
        for sign in "@§":
            self.count += 1
            form = re.sub(f"([Vib]){sign}", rf"\1<{self.count}>", form).replace(sign, str(self.count))
        form = re.sub("V", lambda _: self.random.choice("ab"), form)
        return re.sub("C", lambda _: self.filled(self.random.choice(CONDITIONS)), form)

    def pairs_that_happen(self, runs, trace=None):
        pairs = set()
        chance = self.random.random

        class Value:
            def __init__(self, place):
                self.place = place
                self.is_true = chance() < 0.5

            def __bool__(self):
                return self.is_true

            def __iadd__(self, other):
                read(self, other.place)
                return other

        def read(value, place):
            pairs.add((self.node_at[value.place], self.node_at[place]))
            return chance() < 0.5

        def fail():
            if chance() < 0.5:
                raise self.random.choice([KeyError, ValueError])

        def caught(kind, place):
            sys.exception().place = place
            return kind

        names = {
            "w": Value,
            "r": read,
            "c": lambda: chance() < 0.5,
            "each": lambda place: [Value(place)] * self.random.randint(0, 3),
            "some": lambda first, second: self.random.choice([[Value(first), 0], [0, Value(second)], []]),
            "fail": fail,
            "caught": caught,
            "given": contextlib.nullcontext,
            "suppress": contextlib.suppress,
        }
        exec(compile(self.source, "generated", "exec"), names)
        before = sys.gettrace()
        sys.settrace(trace or before)
        try:
            for _ in range(runs):
                with contextlib.suppress(AssertionError, KeyError, NameError, TypeError, ValueError):
                    names["f"](Value(1), Value(2))
        finally:
            sys.settrace(before)
        return pairs

    def pairs_that_are_found(self):
        analysis = Analysis(self.graph)
        found = analysis.variables()
        marked = set(self.node_at.values())
        edges = [(write, read) for write, read in analysis.data_flow().T.tolist() if {write, read} <= marked]
        is_value = [found.is_read[write] and not found.is_write[write] for write, _ in edges]
        return {edge for edge, skip in zip(edges, is_value, strict=True) if not skip}


def test_each_pair_that_happens_is_an_edge():
    count = 0
    for seed in range(600):
        program = Program(seed, is_plain=False, depth=3)
        happen = program.pairs_that_happen(runs=60)
        assert happen <= program.pairs_that_are_found(), program.source
        count += len(happen)
    assert count > 3000


def test_without_exceptions_and_closures_each_edge_happens():
    for seed in range(90):
        program = Program(seed, is_plain=True, depth=1)
        found = program.pairs_that_are_found()
        assert program.pairs_that_happen(runs=200) == found or program.pairs_that_happen(runs=20_000) == found, seed


def test_control_flow_is_the_order_in_which_lines_run():
    count = 0
    for seed in range(100):
        program = Program(seed, is_plain=True, depth=1)
        starts = program.graph.node_span[Analysis(program.graph).control_flow(), 0].T.tolist()
        edges = {tuple(program.source.count("\n", 0, start) + 1 for start in pair) for pair in starts}
        assert steps_between_lines(program, 100) == edges or steps_between_lines(program, 5000) == edges, program.source
        count += len(edges)
    assert count > 500


def steps_between_lines(program, runs):
    lines = []

    def trace(frame, event, _):
        if frame.f_code.co_name != "f":
            return None
        lines.append(frame.f_lineno if event == "line" else 0)
        return trace

    program.pairs_that_happen(runs, trace)
    return {(first, second) for first, second in pairwise(lines) if first and second and first != second}
