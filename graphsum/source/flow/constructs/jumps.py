"""Jumps, their labels, and exceptions."""

import re

from graphsum.source.flow.blocks import EXIT, Destination, Finally
from graphsum.source.flow.constructs.base import Construct, Control, Parts
from graphsum.source.flow.walk import Steps, Walk


class Jump(Control):
    """Works out its children and jumps, perhaps to a `label`, which may be a number of levels as in PHP.

    Args:
        kind: `goto`, or a kind of destination such as `break`. With none around it, as for `return`, it leaves the
            function.
    """

    def __init__(self, kind: str, label: str = "") -> None:
        super().__init__(label=label)
        self.kind = kind

    def run(self, walk: Walk, node: int) -> Steps:
        blocks = walk.blocks
        parts = self.parts(walk, node)
        self.add_statement(walk, node)
        yield from walk.read(parts["other"])
        label = _label(walk, parts)
        if self.kind == "goto":
            blocks.link(blocks.label(label))
        else:
            levels = max(1, int(label)) if label.isdecimal() and len(label) < 9 else 0
            around = blocks.destinations[self.kind, "" if levels else label]
            blocks.jump(around[-(levels or 1)] if len(around) >= (levels or 1) else Destination(EXIT, 0))
        blocks.stop()


def _label(walk: Walk, parts: Parts) -> str:
    return walk.tree.tokens[walk.tree.end[parts["label"][0]] - 1] if parts["label"] else ""


class Labeled(Construct):
    """A `label` for `goto`, `break` and `continue`, and its statements. Rust's is a scope."""

    is_simple_statement = False

    def __init__(self, label: str, has_scope: bool = False) -> None:
        super().__init__(label=label)
        self.has_scope = has_scope

    def run(self, walk: Walk, node: int) -> Steps:
        blocks = walk.blocks
        parts = self.parts(walk, node)
        label = _label(walk, parts)
        if self.has_scope:
            walk.scopes.open("block", node)
        else:
            blocks.follow_label(label)
            walk.labels.update(dict.fromkeys(parts["other"], label))
        after = blocks.new()
        blocks.push("break", after, label)
        yield from walk.statements(parts["other"])
        blocks.pop("break", label)
        blocks.follow(after)
        if self.has_scope:
            walk.scopes.close()


class Try(Control):
    """Perhaps `resources`, statements, `handler`s, an `alternative` if nothing was thrown, and a `final` clause.

    Args:
        is_body: It is no statement itself, like a Ruby method's body, which may have handlers.
    """

    def __init__(self, is_body: bool = False, is_expression: bool = False, **roles: str) -> None:
        super().__init__(is_expression, **roles)
        self.is_body = is_body

    def run(self, walk: Walk, node: int) -> Steps:
        parts = self.parts(walk, node)
        if not self.is_body:
            self.add_statement(walk, node)
        return self._with_final(walk, node, parts) if parts["final"] else self._with_handlers(walk, node, parts)

    def _with_final(self, walk: Walk, node: int, parts: Parts) -> Steps:
        blocks = walk.blocks
        outer = blocks.catcher
        final = Finally(blocks.new(), {})
        blocks.finals.append(final)
        blocks.catcher = final.block
        blocks.may_throw()
        yield from self._with_handlers(walk, node, parts)
        blocks.finals.pop()
        blocks.catcher = outer
        goes_on = blocks.is_reached[blocks.current]
        blocks.follow(final.block)
        blocks.may_throw()
        yield from self.run_body(walk, parts["final"])
        for destination in final.onward:
            blocks.jump(destination)
        if goes_on:
            blocks.follow()
        else:
            blocks.stop()

    def _with_handlers(self, walk: Walk, node: int, parts: Parts) -> Steps:
        blocks = walk.blocks
        outer = blocks.catcher
        if parts["handler"]:
            again = blocks.follow()
            blocks.catcher = catcher = blocks.new()
            blocks.link(catcher)
            blocks.follow()
            blocks.push("throw", catcher)
        if parts["resources"]:
            walk.scopes.open("block", node)
            yield from walk.read(parts["resources"])
        yield from self.run_body(walk, parts["other"])
        if parts["resources"]:
            walk.scopes.close()
        if parts["handler"]:
            blocks.pop("throw")
            blocks.catcher = outer
        yield from self.run_body(walk, parts["alternative"])
        if not parts["handler"]:
            return
        after = blocks.new()
        blocks.link(after)
        blocks.enter(catcher)
        blocks.may_throw()  # no handler may fit
        caught = blocks.current
        blocks.push("retry", again)
        for handler in parts["handler"]:
            blocks.current = caught
            blocks.follow()
            yield from self.run_body(walk, [handler])
            blocks.link(after)
        blocks.pop("retry")
        blocks.enter(after)


class With(Control):
    """Python's `with`. It stops exceptions if its `header` names something like `suppress` or `assertRaises`."""

    _STOPS = re.compile(r"suppress|raises", re.IGNORECASE)

    def run(self, walk: Walk, node: int) -> Steps:
        blocks = walk.blocks
        parts = self.parts(walk, node)
        self.add_statement(walk, node)
        yield from walk.read(parts["header"])
        header_end = parts["other"][0] if parts["other"] else node
        if not self._STOPS.search(" ".join(walk.tree.tokens[node:header_end])):
            yield from walk.statements(parts["other"])
            return
        outer = blocks.catcher
        blocks.catcher = after = blocks.new()
        blocks.may_throw()
        blocks.push("throw", after)
        yield from walk.statements(parts["other"])
        blocks.pop("throw")
        blocks.catcher = outer
        blocks.follow(after)
        blocks.may_throw()
