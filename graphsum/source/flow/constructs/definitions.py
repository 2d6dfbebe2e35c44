"""Blocks, classes and functions."""

from graphsum.source.flow.blocks import ASSIGN, ENTRY, Blocks
from graphsum.source.flow.constructs.base import Construct, Parts
from graphsum.source.flow.scopes import Binding, ScopeKind
from graphsum.source.flow.walk import Steps, Store, Walk


class Block(Construct):
    """Statements, perhaps after `parameters` that are declared and a `header` that is read, as in a `catch`.

    What is `outside` runs before its scope opens, and a `name` is assigned after it closes, as for Python's class.

    Args:
        is_statement: It is a statement itself, like `synchronized`.
        has_statements: False for one that holds members or expressions.
    """

    def __init__(
        self, scope: ScopeKind | None = "block", is_statement: bool = False, has_statements: bool = True, **roles: str
    ) -> None:
        super().__init__(**roles)
        self.scope = scope
        self.is_simple_statement = is_statement
        self.has_statements = has_statements

    def run(self, walk: Walk, node: int) -> Steps:
        parts = self.parts(walk, node)
        if not self.scope and not self.roles and self.has_statements:
            return walk.statements(parts["other"])
        return self._run(walk, node, parts)

    def _run(self, walk: Walk, node: int, parts: Parts) -> Steps:
        if "outside" in parts:
            yield from walk.read(parts["outside"])
        if self.scope:
            walk.scopes.open(self.scope, node)
        if self.roles:
            binding = Binding.BLOCK if self.scope else walk.facts.assignment
            yield from walk.store(parts["parameters"], Store(ASSIGN, binding))
            yield from walk.read(parts["header"])
        yield from walk.statements(parts["other"]) if self.has_statements else walk.read(parts["other"])
        if self.scope:
            walk.scopes.close()
        if "name" in parts:
            yield from walk.store(parts["name"], Store(ASSIGN, walk.facts.assignment, (), walk.tree.end[node]))


class Function(Construct):
    """A `name`, `parameters` and a `body`, which has a flow of its own.

    What is `outside` runs where the function stands, and `captures` are read there and also mean the same inside.

    Args:
        is_hoisted: Its name has its value from the start of the block around it, and it is no statement.
        early: The fields of each parameter that run outside, like Python's defaults.
    """

    def __init__(self, is_hoisted: bool = True, scope: ScopeKind = "function", early: str = "", **roles: str) -> None:
        super().__init__(**{"parameters": "parameters", "body": "body"} | roles)
        self.is_hoisted = is_hoisted
        self.is_simple_statement = not is_hoisted
        self.scope = scope
        self.early = early.split()

    def run(self, walk: Walk, node: int) -> Steps:
        parts = self.parts(walk, node)
        start = len(walk.sources)
        yield from self._outside(walk, node, parts)
        outer = walk.blocks
        switches = walk.switches
        walk.switches = []
        walk.blocks = Blocks()
        walk.scopes.open(self.scope, node, function=len(walk.functions))
        walk.functions.append(walk.blocks)
        walk.function_nodes.append(node)
        for capture in parts["captures"]:
            for name in range(capture, walk.tree.end[capture]):
                walk.scopes.declare(name, Binding.OUTER, 0)

        yield from walk.store(parts["parameters"], Store(ASSIGN, Binding.BLOCK))
        yield from walk.read(parts["other"])
        for body in parts["body"]:
            construct = walk.constructs[body]
            if construct and not construct.is_simple_statement and not construct.is_control:
                # A body shares the parameters' scope.
                yield from walk.statements(_PLAIN.parts(walk, body)["other"])
            else:
                yield from walk.read([body])
        walk.scopes.close()
        walk.blocks = outer
        walk.switches = switches
        del walk.sources[start:]

    def _outside(self, walk: Walk, node: int, parts: Parts) -> Steps:
        tree = walk.tree
        start = len(walk.sources)
        for parameters in parts["parameters"] if self.early else ():
            for parameter in tree.children(parameters):
                for child in tree.children(parameter):
                    if tree.fields[child] in self.early:
                        yield from walk.read([child])
                        walk.early[child] = walk.take_sources(start)
        yield from walk.read(parts["outside"] + parts["captures"])
        if not self.is_hoisted:
            yield from walk.store(parts["name"], Store(ASSIGN, walk.facts.assignment, (), tree.end[node]))
            return
        for name in parts["name"]:
            if (construct := walk.constructs[name]) and construct.is_name:
                walk.scopes.uses[name] = walk.scopes.current
                walk.scopes.declare(name, Binding.BLOCK, 0)
                walk.blocks.uses[ENTRY].append((name, ASSIGN))


_PLAIN = Construct()
