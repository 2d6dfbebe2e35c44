"""Constructs that write variables."""

from graphsum.source.flow.blocks import ASSIGN, KILL, READ, WRITE
from graphsum.source.flow.constructs.base import Construct, Parts
from graphsum.source.flow.reaching import MAX_EDGES_PER_USE
from graphsum.source.flow.scopes import Binding
from graphsum.source.flow.walk import Steps, Store, Walk

_CONDITIONAL = frozenset({"||=", "&&=", "??="})
_LISTS = frozenset({
    "array", "array_pattern", "expression_list", "left_assignment_list", "list", "list_pattern", "pattern_list",
    "right_assignment_list", "tuple", "tuple_expression", "tuple_pattern",
})  # fmt: skip
_SPREADS = ("splat", "rest", "spread", "remaining")


def binding_of(walk: Walk, parts: Parts, stated: Binding | None) -> Binding:
    """What a construct declares: as its row states, as one of its keywords says, or else as an assignment does."""
    if stated:
        return stated
    for keyword in parts["keywords"]:
        if binding := walk.facts.declarers.get(walk.tree.tokens[keyword]):
            return binding
    return walk.facts.assignment


class Assign(Construct):
    """An assignment or a declaration, with a `target` and perhaps a `value`.

    Inside another's target, it is one of several declarators, or else a parameter or a pattern with a default.
    """

    def __init__(self, target: str, value: str = "", binding: Binding | None = None, **roles: str) -> None:
        super().__init__(target=target, value=value, **roles)
        self.binding = binding

    def run(self, walk: Walk, node: int) -> Steps:
        parts = self.parts(walk, node)
        binding = binding_of(walk, parts, self.binding)
        operator = next(
            (walk.tree.tokens[key] for key in parts["keywords"] if walk.tree.fields[key] == "operator"), "="
        )
        if operator != "=":
            return self._update(walk, parts, binding, operator)
        # Python's `x: int` and JavaScript's `var x` keep the value.
        return self._assign(walk, node, parts, Store(0 if binding is Binding.FUNCTION else KILL, binding))

    def store(self, walk: Walk, node: int, store: Store) -> Steps:
        parts = self.parts(walk, node)
        if not store.action & WRITE:
            return self._assign(walk, node, parts, store)
        return self._default(walk, parts, store)

    def _assign(self, walk: Walk, node: int, parts: Parts, without_value: Store) -> Steps:
        start = len(walk.sources)
        pairs = _pairs(walk, parts["target"], parts["value"])
        stores = []
        for _, values in pairs:
            yield from walk.read(values)
            store = Store(ASSIGN, without_value.binding, walk.take_sources(start), walk.tree.end[node])
            stores.append(store if values else without_value)
        yield from walk.read(parts["other"])
        if parts["otherwise"]:  # Rust's `let … else`, which never comes back
            matched = walk.blocks.new()
            walk.blocks.link(matched)
            walk.blocks.follow()
            yield from walk.statements(parts["otherwise"])
            walk.blocks.enter(matched)
        for (targets, _), store in zip(pairs, stores, strict=True):
            yield from walk.store(targets, store)
        walk.sources[start:] = stores[0].sources[:MAX_EDGES_PER_USE]  # as in `a = b = c`

    def _default(self, walk: Walk, parts: Parts, store: Store) -> Steps:
        yield from walk.read(parts["other"])
        start = len(walk.sources)
        yield from walk.read(parts["value"])
        sources = store.sources[:MAX_EDGES_PER_USE] + walk.take_sources(start)
        yield from walk.store(parts["target"], store._replace(sources=sources))

    def _update(self, walk: Walk, parts: Parts, binding: Binding, operator: str) -> Steps:
        """`x += y` reads x, then y, and then writes x."""
        start = len(walk.sources)
        names = [name for target in parts["target"] if (name := _only_name(walk, target)) is not None]
        yield from walk.read(parts["target"])
        del walk.sources[start:]
        after = walk.blocks.new() if operator in _CONDITIONAL else None
        if after is not None:
            walk.blocks.link(after)
            walk.blocks.follow()
        yield from walk.read(parts["value"])
        yield from walk.store(names, Store(ASSIGN, binding, walk.take_sources(start)))
        walk.sources += names
        if after is not None:
            walk.blocks.follow(after)


def _only_name(walk: Walk, node: int) -> int | None:
    """The name that a target is, perhaps in brackets."""
    node = walk.tree.inside(node, ("expression_list", "non_null_expression", "parenthesized_expression"))
    construct = walk.constructs[node]
    return node if construct and construct.is_name else None


def _pairs(walk: Walk, targets: list[int], values: list[int]) -> list[tuple[list[int], list[int]]]:
    """Which targets take which values. In `a, b = b, a`, each takes its own."""
    if len(values) == 1 and walk.tree.types[values[0]] in _LISTS:
        items = _items(walk, values[0])
        is_list = len(targets) == 1 and walk.tree.types[targets[0]] in _LISTS
        takers = _items(walk, targets[0]) if is_list else targets
        has_spread = any(word in walk.tree.types[item] for item in items + takers for word in _SPREADS)
        if len(takers) == len(items) > 1 and not has_spread:
            return [([taker], [item]) for taker, item in zip(takers, items, strict=True)]
    return [(targets, values)]


def _items(walk: Walk, node: int) -> list[int]:
    return [child for child in walk.tree.children(node) if walk.tree.types[child] in walk.tree.named_types]


class Use(Construct):
    """Does one thing to the names among its children, as `x++`, `del x` and `global x` do.

    Args:
        action: Any of `READ`, `WRITE` and `KILL`.
        within: The types of parent under which it does so. Elsewhere it only reads.
    """

    def __init__(self, action: int, binding: Binding | None = None, within: str = "") -> None:
        super().__init__()
        self.action = action
        self.binding = binding
        self.within = within.split()

    def run(self, walk: Walk, node: int) -> Steps:
        children = walk.tree.children(node)
        if self.within and walk.tree.parent_type(node) not in self.within:
            return walk.read(children)
        return walk.store(children, Store(self.action, self.binding or walk.facts.assignment))


class Declare(Construct):
    """A target that declares its names, as in C#'s `out var x`."""

    def run(self, walk: Walk, node: int) -> Steps:
        return self.store(walk, node, Store(ASSIGN, Binding.HERE))

    def store(self, walk: Walk, node: int, store: Store) -> Steps:
        return walk.store_children(node, store._replace(binding=Binding.HERE))


class DeclaredName(Construct):
    """A name that is declared and written where it stands, like that of TypeScript's `enum`."""

    def __init__(self, binding: Binding) -> None:
        super().__init__()
        self.binding = binding

    def run(self, walk: Walk, node: int) -> Steps:
        walk.store_name(node, Store(ASSIGN, self.binding))
        return iter(())


class RangeVariable(Construct):
    """A clause of a C# query. Its `name` takes the first expression, and the others, such as a join's keys, see it."""

    def run(self, walk: Walk, node: int) -> Steps:
        parts = self.parts(walk, node)
        start = len(walk.sources)
        yield from walk.read(parts["other"][:1])
        yield from walk.store(parts["name"], Store(ASSIGN, Binding.HERE, tuple(walk.sources[start:])))
        yield from walk.read(parts["other"][1:])


class Alternatives(Construct):
    """A pattern of which one child matches, and writes its names."""

    def store(self, walk: Walk, node: int, store: Store) -> Steps:
        blocks = walk.blocks
        start = blocks.current
        after = blocks.new()
        children = _items(walk, node)
        if not children:  # in a cut tree
            return
        if store.binding is Binding.SHADOW:
            store = store._replace(binding=Binding.AFTER)  # all alternatives declare the same variable
        for child in children:
            blocks.current = start
            blocks.follow()
            yield from walk.store([child], store)
            blocks.link(after)
        blocks.enter(after)


INCREMENT = Use(READ | ASSIGN)
MAY_WRITE = READ | WRITE  # what a call does with a variable's address
