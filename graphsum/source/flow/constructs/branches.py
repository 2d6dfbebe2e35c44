"""Constructs that choose what runs."""

from graphsum.source.flow.blocks import ASSIGN
from graphsum.source.flow.constructs.base import Construct, Control, Parts
from graphsum.source.flow.reaching import MAX_EDGES_PER_USE
from graphsum.source.flow.scopes import Binding
from graphsum.source.flow.walk import Dispatch, Steps, Store, Walk


class If(Control):
    """A `condition`, the other children if it holds, and else the `alternative`s, of which all but one are `elif`s.

    Args:
        scope: What can see a variable that the condition declares: the `whole` statement, only the `consequence`, or
            by default also the code after it.
    """

    def __init__(self, is_expression: bool = False, is_negated: bool = False, scope: str = "", **roles: str) -> None:
        super().__init__(is_expression, **{"condition": "condition", "alternative": "alternative"} | roles)
        self.is_negated = is_negated
        self.scope = scope

    def run(self, walk: Walk, node: int) -> Steps:
        blocks = walk.blocks
        parts = self.parts(walk, node)
        alternatives = parts["alternative"]
        after = blocks.new()
        if self.scope:
            walk.scopes.open("block", node)
        for clause in (node, *alternatives[:-1]):
            parts = parts if clause == node else self.parts(walk, clause)
            self.add_statement(walk, clause)
            yes = blocks.new()
            no = blocks.new() if alternatives else after
            if parts["condition"]:
                yield from walk.test(parts["condition"], *((no, yes) if self.is_negated else (yes, no)))
            else:  # it is a keyword such as `true`, or the preprocessor's
                blocks.link(yes)
                blocks.link(no)
            blocks.enter(yes)
            yield from self.run_body(walk, parts["other"])
            blocks.link(after)
            blocks.enter(no)
        if self.scope == "consequence":
            walk.scopes.close()
        if alternatives:
            yield from self.run_body(walk, alternatives[-1:])
            blocks.follow(after)
        if self.scope == "whole":
            walk.scopes.close()


class ShortCircuit(Construct):
    """Operands of which each runs only if the one before it was `goes_on_if`. None stands for a test such as `??`."""

    def __init__(self, goes_on_if: bool | None) -> None:
        super().__init__()
        self.goes_on_if = goes_on_if

    def run(self, walk: Walk, node: int) -> Steps:
        after = walk.blocks.new()
        yield from self.test(walk, node, after, after)
        walk.blocks.enter(after)

    def test(self, walk: Walk, node: int, yes: int, no: int) -> Steps:
        operands = self.parts(walk, node)["other"]
        for operand in operands[:-1]:
            onward = walk.blocks.new()
            if self.goes_on_if is None:
                yield from walk.read([operand])
                for block in (onward, yes, no):
                    walk.blocks.link(block)
            else:
                yield from walk.test([operand], *((onward, no) if self.goes_on_if else (yes, onward)))
            walk.blocks.enter(onward)
        yield from walk.test(operands[-1:], yes, no)


class Not(Construct):
    def test(self, walk: Walk, node: int, yes: int, no: int) -> Steps:
        return walk.test(self.parts(walk, node)["other"], no, yes)


class Maybe(Construct):
    """Children that may not run, after the first `certain` ones, as in `a < b < c`."""

    def __init__(self, certain: int) -> None:
        super().__init__()
        self.certain = certain

    def run(self, walk: Walk, node: int) -> Steps:
        operands = self.parts(walk, node)["other"]
        yield from walk.read(operands[: self.certain])
        if len(operands) > self.certain:
            after = walk.blocks.new()
            for operand in operands[self.certain :]:
                walk.blocks.link(after)
                walk.blocks.follow()
                yield from walk.read([operand])
            walk.blocks.follow(after)


class Switch(Control):
    """Perhaps an `initializer`, a `subject`, perhaps an `alias` that takes it, and children that hold the cases.

    Args:
        jumps: The kinds of jump that leave it. With any, it is also a scope.
        is_exhaustive: Some case always matches.
    """

    def __init__(self, jumps: str = "", is_exhaustive: bool = False, is_expression: bool = False, **roles: str) -> None:
        super().__init__(is_expression, **roles)
        self.jumps = jumps.split()
        self.is_exhaustive = is_exhaustive or is_expression

    def run(self, walk: Walk, node: int) -> Steps:
        blocks = walk.blocks
        parts = self.parts(walk, node)
        self.add_statement(walk, node)
        if self.jumps:
            walk.scopes.open("block", node)
        start = len(walk.sources)
        yield from walk.read(parts["initializer"])
        del walk.sources[start:]
        yield from walk.read(parts["subject"])
        sources = walk.take_sources(start)
        subject_end = walk.tree.end[parts["subject"][-1]] if parts["subject"] else node
        yield from walk.store(parts["alias"], Store(ASSIGN, Binding.SHADOW, sources, subject_end))

        dispatch = Dispatch(sources, blocks.follow(), blocks.new())
        walk.switches.append(dispatch)
        blocks.push("case", dispatch.undecided)
        for kind in self.jumps:
            blocks.push(kind, dispatch.after)
        blocks.stop()
        yield from self.run_body(walk, parts["other"])
        blocks.link(dispatch.after)
        for kind in ("case", *self.jumps):
            blocks.pop(kind)
        walk.switches.pop()
        walk.sources += sources[:MAX_EDGES_PER_USE]  # the subject is part of its value, as a condition is

        blocks.current = dispatch.undecided
        if dispatch.default is not None:
            blocks.link(dispatch.default)
        elif not self.is_exhaustive:
            blocks.link(dispatch.after)
        blocks.enter(dispatch.after)
        if self.jumps:
            walk.scopes.close()


class Case(Control):
    """A `value` to compare or a `pattern` to match, perhaps a `guard`, and statements. Without those, the default.

    An `action` runs only if its case is chosen, as in Go's `select`.

    Args:
        binding: What its pattern declares. If that is stated, the case is a scope.
        falls_through: It goes on into the next case. Any does that ends in Go's `fallthrough`.
    """

    is_case = True

    def __init__(
        self, binding: Binding | None = None, falls_through: bool = False, is_expression: bool = False, **roles: str
    ) -> None:
        super().__init__(is_expression, **roles)
        self.is_simple_statement = False
        self.binding = binding
        self.falls_through = falls_through

    def run(self, walk: Walk, node: int) -> Steps:
        blocks = walk.blocks
        parts = self.parts(walk, node)
        if not walk.switches:  # after a syntax error
            yield from walk.read(walk.tree.children(node))
            return
        dispatch = walk.switches[-1]
        # Cases that fall through share their declarations, unless a pattern may declare something.
        is_shared = self.falls_through and all(_is_constant(walk, pattern) for pattern in parts["pattern"])
        has_scope = self.binding and not is_shared
        if has_scope:
            walk.scopes.open("block", node)
        body = blocks.new()
        blocks.link(body)
        tests = parts["value"] + parts["pattern"] + parts["action"] + parts["guard"]
        if tests and walk.tree.types[walk.tree.end[tests[-1]] - 1] != "default":  # Java's is a pattern
            yield from self._match(walk, parts, dispatch, body)
        else:
            dispatch.default = body
            blocks.is_reached[body] = True
        blocks.enter(body)
        yield from self.run_body(walk, parts["other"])
        if not self.falls_through and walk.tree.types[walk.tree.end[node] - 1] != "fallthrough_statement":
            blocks.link(dispatch.after)
            blocks.stop()
        if has_scope:
            walk.scopes.close()

    def _match(self, walk: Walk, parts: Parts, dispatch: Dispatch, body: int) -> Steps:
        blocks = walk.blocks
        start = len(walk.sources)
        blocks.current = dispatch.undecided
        blocks.follow()
        dispatch.undecided = failed = blocks.new()
        yield from walk.read(parts["value"])
        if parts["value"] or parts["action"] or not all(_always_matches(walk, pattern) for pattern in parts["pattern"]):
            blocks.link(failed)
            blocks.follow()
        yield from walk.read(parts["action"])
        binding = self.binding or walk.facts.assignment
        yield from walk.store(parts["pattern"], Store(ASSIGN, binding, dispatch.sources))
        yield from walk.test(parts["guard"], body, failed)
        blocks.enter(failed)
        del walk.sources[start:]


def _is_constant(walk: Walk, pattern: int) -> bool:
    types = walk.tree.types[pattern : walk.tree.end[pattern]]
    return not any(node_type.endswith("_pattern") and node_type != "constant_pattern" for node_type in types)


def _always_matches(walk: Walk, node: int) -> bool:
    """Whether a pattern is only a wildcard or a name."""
    node = walk.tree.inside(node, ("case_pattern", "dotted_name"))
    construct = walk.constructs[node]
    is_name = construct is not None and construct.is_name and not walk.is_constant(node)
    return is_name or walk.tree.types[node] in ("_", "discard")
