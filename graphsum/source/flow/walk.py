"""One walk through a tree in the order that it runs, which finds its scopes, uses and basic blocks."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from graphsum.source.flow.blocks import READ, WRITE, Blocks
from graphsum.source.flow.facts import Facts
from graphsum.source.flow.reaching import MAX_EDGES_PER_USE
from graphsum.source.flow.scopes import Binding, Scopes
from graphsum.source.flow.tree import Tree

# Trees nest thousands deep. So a part of the walk does not call another: it yields it, and `Walk.run` runs it.
Steps: TypeAlias = Iterator["Steps"]


class Store(NamedTuple):
    """What happens to the names in a target.

    Attributes:
        action: Any of `READ`, `WRITE` and `KILL`.
        sources: The reads in the value that they take.
        value_end: The node after that value.
    """

    action: int
    binding: Binding
    sources: tuple[int, ...] = ()
    value_end: int = 0


@dataclass
class Dispatch:
    """The state of a switch, for its cases.

    Attributes:
        undecided: The block in which no case has matched yet.
        default: The default case's first block.
    """

    sources: tuple[int, ...]
    undecided: int
    after: int
    default: int | None = None


class Walk:
    """The state of the walk, and the steps that all constructs are made of.

    Attributes:
        functions: The blocks of each function. The first is the code outside any.
        function_nodes: The node of each but that first.
        sources: The reads in the values that are being worked out.
        taken: Each write, and the reads in the value that it takes.
        early: The reads in each value that ran before its turn, such as a default outside its function.
        switches: The switches around the walk.
        labels: The label of each statement that has one.
    """

    def __init__(self, tree: Tree, facts: Facts) -> None:
        self.tree = tree
        self.facts = facts
        self.constructs = facts.constructs_of(tree)
        self.scopes = Scopes(tree, facts.has_free_names, facts.global_names)
        self.blocks = Blocks()
        self.functions = [self.blocks]
        self.function_nodes: list[int] = []
        self.sources: list[int] = []
        self.taken: list[tuple[int, tuple[int, ...]]] = []
        self.early: dict[int, tuple[int, ...]] = {}
        self.switches: list[Dispatch] = []
        self.labels: dict[int, str] = {}

    def run(self) -> None:
        running = [self.read_range(0, len(self.constructs))]
        while running:
            for steps in running[-1]:
                running.append(steps)
                break
            else:
                running.pop()

    def read(self, nodes: Iterable[int]) -> Steps:
        """Work out some expressions."""
        for node in nodes:
            if node in self.early:
                self.sources += self.early[node]
            else:
                yield from self.read_range(node, self.tree.end[node])

    def read_range(self, node: int, stop: int) -> Steps:
        constructs = self.constructs
        while node < stop:
            construct = constructs[node]
            if construct is None:
                node += 1
                continue
            if construct.is_name:
                self.read_name(node)
            else:
                yield construct.run(self, node)
            node = self.tree.end[node]

    def read_name(self, node: int) -> None:
        self.scopes.uses[node] = self.scopes.current
        self.blocks.uses[self.blocks.current].append((node, READ))
        self.sources.append(node)
        if self.facts.reading is not Binding.NONE:
            self.scopes.declare(node, self.facts.reading, 0)

    def take_sources(self, start: int) -> tuple[int, ...]:
        """The reads since `sources` had this length. They are no part of any other value."""
        sources = tuple(self.sources[start:])
        del self.sources[start:]
        return sources

    def statements(self, nodes: Iterable[int]) -> Steps:
        """Run some statements. The last one gives their value, as in Ruby and Rust, and so does each case."""
        start = len(self.sources)
        for node in nodes:
            del self.sources[start:]
            construct = self.constructs[node]
            if construct is None and self.tree.types[node] == "expression_statement" and self.tree.end[node] > node + 1:
                inner = self.constructs[node + 1]
                construct = inner if inner and inner.is_control else None  # Rust wraps its loops and jumps
            if construct is None or construct.is_simple_statement:
                self.blocks.add_statement(node)
            yield from self.read_range(node, self.tree.end[node])
            if construct and construct.is_case:
                start = len(self.sources)

    def store(self, nodes: Iterable[int], store: Store) -> Steps:
        """Write to some targets. What is neither a name nor a pattern, such as `a[i]`, is read."""
        tree = self.tree
        for node in nodes:
            construct = self.constructs[node]
            if construct and construct.is_name:
                self.store_name(node, store)
            elif construct:
                yield construct.store(self, node, store)
            elif tree.types[node] in self.facts.pattern_types:
                yield self.store_children(node, store)
            else:
                yield from self.read([node])

    def store_children(self, node: int, store: Store) -> Steps:
        tree = self.tree
        for child in tree.children(node):
            if f"{tree.types[node]}.{tree.fields[child] or tree.positions[child]}" in self.facts.value_places:
                yield from self.read([child])
            else:
                yield from self.store([child], store)

    def store_name(self, node: int, store: Store) -> None:
        if self.is_constant(node) and store.binding in (Binding.AFTER, Binding.SHADOW):
            self.read_name(node)
            return
        self.scopes.uses[node] = self.scopes.current
        if store.binding is not Binding.NONE:
            self.scopes.declare(node, store.binding, store.value_end)
        self.blocks.uses[self.blocks.current].append((node, store.action))
        if store.action & READ:
            self.sources.append(node)
        if store.action & WRITE:
            if store.sources:
                self.taken.append((node, store.sources))
            self.blocks.may_throw()

    def is_constant(self, node: int) -> bool:
        return self.facts.capitals_are_constants and self.tree.tokens[node][:1].isupper()

    def test(self, nodes: list[int], yes: int, no: int) -> Steps:
        """Work out a condition, which is the last node, and go to one of two blocks. None at all is true."""
        if len(nodes) > 1:
            yield from self.read(nodes[:-1])
        if nodes:
            node = self.tree.inside(nodes[-1], ("parenthesized_expression", "parenthesized_statements"))
            if construct := self.constructs[node]:
                yield construct.test(self, node, yes, no)
                return
            yield from self.read([node])
            self.blocks.link(no)
        self.blocks.link(yes)

    def value_edges(self, variables: Container[int]) -> list[int]:
        """Each read in a value and a write that takes it, laid end to end."""
        edges: list[int] = []
        takers: dict[int, int] = {}
        for target, sources in self.taken:
            count = takers[sources[0]] = takers.get(sources[0], 0) + 1
            for source in sources if count <= MAX_EDGES_PER_USE else sources[:MAX_EDGES_PER_USE]:
                if source in variables and target in variables:
                    edges += source, target
        return edges
