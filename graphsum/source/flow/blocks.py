"""The control-flow graph of one function, built as the walk goes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

READ, WRITE, KILL = 1, 2, 4  # what a use does to its variable. With KILL, no earlier write gets past it.
ASSIGN = WRITE | KILL
ENTRY, EXIT = 0, 1


class Destination(NamedTuple):
    """Where a jump goes, and how many `finally` clauses are around that place."""

    block: int
    depth: int


class Finally(NamedTuple):
    """A `finally` clause's first block, and where the jumps that pass through it go on to."""

    block: int
    onward: dict[Destination, None]


class Blocks:
    """Basic blocks, which are numbers.

    Attributes:
        predecessors: Unlike `successors`, these include the ways of exceptions that no statement throws.
        uses: Each block's names in the order that they run, with `READ`, `WRITE` and `KILL`.
        order: The order in which data flow visits the blocks.
        destinations: For each kind of jump and each label, the places around the walk that it can go to.
        catcher: The block that an exception would go to, if any.
    """

    def __init__(self) -> None:
        self.successors: list[list[int]] = [[], []]
        self.predecessors: list[list[int]] = [[], []]
        self.uses: list[list[tuple[int, int]]] = [[], []]
        self.is_reached = [True, False]
        self.order = [ENTRY]
        self.current = ENTRY
        self.destinations: dict[tuple[str, str], list[Destination]] = defaultdict(list)
        self.finals: list[Finally] = []
        self.catcher: int | None = None
        self._labels: dict[str, int] = {}
        self._placed: set[str] = set()
        self._first: dict[int, int] = {}  # each block's first statement
        self._last: dict[int, int] = {}
        self._edges: list[int] = []
        self.follow()

    def new(self) -> int:
        self.successors.append([])
        self.predecessors.append([])
        self.uses.append([])
        self.is_reached.append(False)
        return len(self.uses) - 1

    def link(self, target: int) -> None:
        """Let control go from the current block to another."""
        self.successors[self.current].append(target)
        self.predecessors[target].append(self.current)
        if self.is_reached[self.current] and not self.is_reached[target]:
            pending = [target]
            while pending:  # the test of a `do` loop has its successors before anything leads to it
                block = pending.pop()
                if not self.is_reached[block]:
                    self.is_reached[block] = True
                    pending += self.successors[block]

    def enter(self, block: int) -> None:
        self.current = block
        self.order.append(block)

    def follow(self, block: int | None = None) -> int:
        """Go on into a block, by default a new one."""
        block = self.new() if block is None else block
        self.link(block)
        self.enter(block)
        return block

    def stop(self) -> None:
        """Go on in a block that nothing leads to."""
        self.enter(self.new())

    def may_throw(self) -> None:
        """Let what has been written so far reach the catcher."""
        if self.catcher is not None:
            self.predecessors[self.catcher].append(self.current)
            self.is_reached[self.catcher] = True
            self.follow()

    def label(self, name: str) -> int:
        """The block that a `goto` goes to."""
        if name not in self._labels:
            self._labels[name] = self.new()
            self.is_reached[-1] = True
        return self._labels[name]

    def follow_label(self, name: str) -> None:
        if name in self._placed:
            del self._labels[name]  # a second loop of that name
        self._placed.add(name)
        self.follow(self.label(name))

    def push(self, kind: str, block: int, label: str = "") -> None:
        self.destinations[kind, label].append(Destination(block, len(self.finals)))

    def pop(self, kind: str, label: str = "") -> None:
        self.destinations[kind, label].pop()

    def jump(self, destination: Destination) -> None:
        """Link to a destination, or to the first `finally` on the way."""
        if destination.depth < len(self.finals):
            self.finals[-1].onward[destination] = None
            self.link(self.finals[-1].block)
        else:
            self.link(destination.block)

    def add_statement(self, node: int) -> None:
        if self.current in self._last:
            self._edges += self._last[self.current], node
        else:
            self._first[self.current] = node
        self._last[self.current] = node

    def statement_edges(self) -> list[int]:
        """Each statement and one that can run next, laid end to end."""
        edges = self._edges.copy()
        shortcuts: dict[int, int] = {}
        for block, statement in self._last.items():
            for following in self._next_statements(block, shortcuts):
                edges += statement, following
        return edges

    def _next_statements(self, block: int, shortcuts: dict[int, int]) -> Iterator[int]:
        pending = self.successors[block].copy()
        seen = set()
        while pending:
            block = pending.pop()
            if block not in self._first:
                block = self._end_of_chain(block, shortcuts)
            if block not in seen:
                seen.add(block)
                if block in self._first:
                    yield self._first[block]
                else:
                    pending += self.successors[block]

    def _end_of_chain(self, block: int, shortcuts: dict[int, int]) -> int:
        """Skip blocks with no statement and one way on. Nested branches end in a long chain of those."""
        chain = []
        while block not in shortcuts and block not in self._first and len(self.successors[block]) == 1:
            shortcuts[block] = block
            chain.append(block)
            block = self.successors[block][0]
        block = shortcuts.get(block, block)
        for skipped in chain:
            shortcuts[skipped] = block
        return block
