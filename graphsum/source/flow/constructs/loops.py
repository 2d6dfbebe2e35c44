"""Constructs that repeat."""

from graphsum.source.flow.blocks import ASSIGN, Blocks
from graphsum.source.flow.constructs.assignments import binding_of
from graphsum.source.flow.constructs.base import Construct, Control
from graphsum.source.flow.scopes import Binding
from graphsum.source.flow.walk import Steps, Store, Walk

_ALWAYS = frozenset({"true", "True", "TRUE", "1"})


class Loop(Control):
    """A `body` that repeats while a `condition` holds, or for each item of an `iterable`, which a `target` takes.

    An `initializer` runs once, an `update` after each round, and an `alternative` unless the loop is broken.

    Args:
        binding: What the target declares.
        tests_last: The types of body that run before the first test, or `*`.
    """

    def __init__(
        self,
        binding: Binding | None = None,
        has_scope: bool = True,
        is_negated: bool = False,
        tests_last: str = "",
        **roles: str,
    ) -> None:
        super().__init__(False, **{role: role for role in ("initializer", "condition", "update", "body")} | roles)
        self.binding = binding
        self.has_scope = has_scope
        self.is_negated = is_negated
        self.tests_last = tests_last

    def run(self, walk: Walk, node: int) -> Steps:
        blocks = walk.blocks
        parts = self.parts(walk, node)
        start = len(walk.sources)
        yield from walk.read(parts["iterable"] if not parts["initializer"] else [])
        if self.has_scope:
            walk.scopes.open("block", node)
        if parts["initializer"]:
            yield from walk.read(parts["initializer"])
            del walk.sources[start:]
            yield from walk.read(parts["iterable"])
        sources = walk.take_sources(start)

        head, body, update, done, after = (blocks.new() for _ in range(5))
        tests_last = self.tests_last in ("*", *(walk.tree.types[child] for child in parts["body"]))
        blocks.link(body if tests_last else head)
        first_test = len(blocks.order)
        blocks.enter(head)
        self.add_statement(walk, node)
        if parts["iterable"]:
            blocks.link(body)
            blocks.link(done)
        else:
            condition = [] if _is_always_true(walk, parts["condition"]) else parts["condition"]
            yield from walk.test(condition, *((done, body) if self.is_negated else (body, done)))
        tests = blocks.order[first_test:]

        blocks.enter(body)
        if parts["iterable"]:
            store = Store(ASSIGN, binding_of(walk, parts, self.binding), sources, walk.tree.end[parts["iterable"][-1]])
            yield from walk.store(parts["target"], store)
        label = walk.labels.get(node, "")
        if parts["label"]:
            label = walk.tree.tokens[walk.tree.end[parts["label"][0]] - 1]
        yield from _repeated(blocks, walk.statements(parts["body"]), after, update, label)
        yield from walk.read(parts["update"])
        blocks.link(head)
        blocks.order += dict.fromkeys(tests)  # so that one round takes the body's writes out of any depth of loops
        blocks.enter(done)
        yield from walk.statements(parts["alternative"])
        blocks.follow(after)
        del walk.sources[start:]
        if self.has_scope:
            walk.scopes.close()


def _repeated(blocks: Blocks, body: Steps, after: int, next_round: int, label: str = "") -> Steps:
    """Run a body that `break` and `continue` can leave, and go on in `next_round`."""
    names = {"", label}
    for name in names:
        blocks.push("break", after, name)
        blocks.push("continue", next_round, name)
    yield body
    for name in names:
        blocks.pop("break", name)
        blocks.pop("continue", name)
    blocks.follow(next_round)


def _is_always_true(walk: Walk, condition: list[int]) -> bool:
    wrappers = ("parenthesized_expression", "boolean_literal")
    return len(condition) == 1 and walk.tree.tokens[walk.tree.inside(condition[0], wrappers)] in _ALWAYS


class Callback(Construct):
    """Ruby's block, with `parameters`. It runs where it stands, any number of times."""

    def run(self, walk: Walk, node: int) -> Steps:
        blocks = walk.blocks
        parts = self.parts(walk, node)
        call = walk.tree.parent[node]
        start = len(walk.sources)
        first = start
        while first and walk.sources[first - 1] > call:
            first -= 1
        walk.scopes.open("block", node)
        head = blocks.follow()
        after = blocks.new()
        blocks.link(after)
        blocks.follow()
        yield from walk.store(parts["parameters"], Store(ASSIGN, Binding.BLOCK, tuple(walk.sources[first:])))
        yield from _repeated(blocks, walk.statements(parts["other"]), after, head)
        blocks.enter(after)
        walk.scopes.close()


class Comprehension(Construct):
    """Python's: a `body` inside clauses that loop and filter. The first iterable belongs to the scope around it."""

    _clause = Construct(target="left", iterable="right")

    def run(self, walk: Walk, node: int) -> Steps:
        blocks = walk.blocks
        parts = self.parts(walk, node)
        start = len(walk.sources)
        heads = [blocks.new()]  # the first is what comes after it
        for clause in parts["other"]:
            pieces = self._clause.parts(walk, clause)
            if not pieces["target"]:
                passed = blocks.new()
                yield from walk.test(pieces["other"], passed, heads[-1])
                blocks.enter(passed)
                continue
            before = len(walk.sources)
            yield from walk.read(pieces["iterable"])
            if len(heads) == 1:
                walk.scopes.open("block", node)
            heads.append(blocks.follow())
            blocks.link(heads[-2])
            blocks.follow()
            yield from walk.store(pieces["target"], Store(ASSIGN, Binding.BLOCK, walk.take_sources(before)))
        del walk.sources[start:]
        yield from walk.read(parts["body"])
        blocks.link(heads[-1])
        for head in reversed(heads):
            blocks.enter(head)
        if len(heads) > 1:
            walk.scopes.close()
