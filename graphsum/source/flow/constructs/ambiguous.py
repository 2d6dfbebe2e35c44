"""Constructs that a grammar cannot tell apart, and that their surroundings decide."""

from graphsum.source.flow.blocks import ASSIGN
from graphsum.source.flow.constructs.base import Construct
from graphsum.source.flow.scopes import Binding
from graphsum.source.flow.walk import Steps, Store, Walk


class Extraction(Construct):
    """C++'s `>>`, which writes its operands if it starts at `cin` or if nothing takes its value."""

    def run(self, walk: Walk, node: int) -> Steps:
        tree = walk.tree
        is_statement = tree.parent_type(node) == "expression_statement"
        operands: list[int] = []
        while walk.constructs[node] is self:
            node, *others = self.parts(walk, node)["other"] or [node + 1]
            operands += reversed(others)
        operands.reverse()
        yield from walk.read([node])
        is_stream = is_statement or tree.tokens[tree.end[node] - 1] in ("cin", "wcin")
        yield from walk.store(operands, Store(ASSIGN, Binding.NONE)) if is_stream else walk.read(operands)


class FunctionDeclarator(Construct):
    """C's `f(int a)`, whose `parameters` are no variables. But in a function, `T x(a)` gives x a value."""

    is_simple_statement = False

    def store(self, walk: Walk, node: int, store: Store) -> Steps:
        tree = walk.tree
        parts = self.parts(walk, node)
        arguments = [child for parameters in parts["parameters"] for child in tree.children(parameters)]
        are_names = all(
            tree.end[child] == child + 2 and tree.types[child + 1] == "type_identifier" for child in arguments
        )
        if arguments and are_names and walk.scopes.current.function and tree.types[node + 1] == "identifier":
            start = len(walk.sources)
            for argument in arguments:
                walk.read_name(argument + 1)
            store = store._replace(action=ASSIGN, sources=walk.take_sources(start))
        return walk.store(parts["other"], store)


class LiteralKey(Construct):
    """A key in Go's `T{key: value}`. A bare name is a struct's field, unless the literal says that it is a map."""

    def run(self, walk: Walk, node: int) -> Steps:
        tree = walk.tree
        literal = tree.parent[tree.parent[tree.parent[node]]]
        is_field = tree.end[node] == node + 2 and tree.types[literal + 1] != "map_type"
        return walk.read([] if is_field else tree.children(node))


class LooseName(Construct):
    """A name among loose tokens, as in a Rust macro. Before `=` or `!` it is a keyword argument or a macro."""

    def run(self, walk: Walk, node: int) -> Steps:
        following = node + 1
        if following == walk.tree.end[walk.tree.parent[node]] or walk.tree.types[following] not in ("=", "!"):
            walk.read_name(node)
        return iter(())


class MemberInitializer(Construct):
    """C#'s `new T { member = value }`. The left side is no variable, but `[key] = value` reads its key."""

    def run(self, walk: Walk, node: int) -> Steps:
        parts = self.parts(walk, node)
        keys = [left for left in parts["member"] if walk.tree.types[left] != "identifier"]
        return walk.read(keys + parts["other"])


class TagName(Construct):
    """The name in a JSX tag. `<Label>` reads a variable, and `<label>` is HTML."""

    def run(self, walk: Walk, node: int) -> Steps:
        if not walk.tree.tokens[node][:1].islower():
            walk.read_name(node)
        return iter(())
