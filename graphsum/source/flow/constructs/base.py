"""What all constructs have in common, and the simplest ones."""

from collections import defaultdict

from graphsum.source.flow.walk import Steps, Store, Walk

Parts = dict[str, list[int]]


class Construct:
    """What a type of node does. This one reads its children, but for those that are `ignored`.

    Args:
        through: The types of children whose own children count as this node's.
        roles: For each part, the fields or types of the children that are it, or their numbers among the children
            that are not keywords. Any other child is of the part `other`, and keywords are of the part `keywords`.

    Attributes:
        is_simple_statement: Where a statement stands, it is one. Otherwise it adds its own statements, if it has any.
        is_control: It is a statement wherever it stands.
        is_case: It is one of several alternatives, each of which may give the value of the code around it.
    """

    is_name = False
    is_simple_statement = True
    is_control = False
    is_case = False

    def __init__(self, through: str = "", **roles: str) -> None:
        self.through = frozenset(through.split())
        self.roles = {
            int(label) if label.isdigit() else label: role for role, labels in roles.items() for label in labels.split()
        }

    def parts(self, walk: Walk, node: int) -> Parts:
        tree = walk.tree
        roles = self.roles
        parts: Parts = defaultdict(list)
        number = 0
        child = node + 1
        while child < tree.end[node]:
            if tree.types[child] in self.through:
                child += 1
                continue
            if tree.types[child] not in tree.named_types:
                parts["keywords"].append(child)
            else:
                role = roles.get(tree.fields[child]) or roles.get(tree.types[child]) or roles.get(number, "other")
                parts[role].append(child)
                number += 1
            child = tree.end[child]
        return parts

    def run(self, walk: Walk, node: int) -> Steps:
        """The node as an expression or a statement."""
        return walk.read(self.parts(walk, node)["other"])

    def store(self, walk: Walk, node: int, store: Store) -> Steps:
        """The node as a target."""
        return self.run(walk, node)

    def test(self, walk: Walk, node: int, yes: int, no: int) -> Steps:
        """The node as a condition, which goes to one of two blocks."""
        yield from walk.read([node])
        walk.blocks.link(yes)
        walk.blocks.link(no)


class Control(Construct):
    """A branch, a loop or a jump. With `is_expression`, neither it nor its parts are statements."""

    def __init__(self, is_expression: bool = False, **roles: str) -> None:
        super().__init__(**roles)
        self.is_simple_statement = is_expression
        self.is_control = not is_expression

    def add_statement(self, walk: Walk, node: int) -> None:
        if self.is_control:
            walk.blocks.add_statement(node)

    def run_body(self, walk: Walk, nodes: list[int]) -> Steps:
        return walk.statements(nodes) if self.is_control else walk.read(nodes)


class _Name(Construct):
    is_name = True


class _Skip(Construct):
    is_simple_statement = False

    def run(self, walk: Walk, node: int) -> Steps:
        return iter(())


NAME = _Name()  # a use of a variable
SKIP = _Skip()  # what holds no variable and is no statement, such as a member's name or a type
