from dataclasses import dataclass
from numbers import Integral

from graphsum.errors import InputError


@dataclass(frozen=True)
class Relation:
    """A further relation for `ASTTransConv` and `ASTTransEncoder`, such as data flow, with its own heads and tables.

    The first of a layer's `extra_relations` takes the edges whose `edge_type` is 2, the next those with 3, and so on,
    as `TreeRelations(extra=[...])` numbers them.

    Args:
        heads: How many heads attend along it. Each also attends to the node itself.
        max_distance: The greatest `edge_distance`, in either direction. Edges past it are ignored.

    Examples:
        >>> from graphsum.nn import ASTTransConv
        >>> ASTTransConv(16, 8, ancestor_heads=1, sibling_heads=1, extra_relations=[Relation(heads=2)]).heads
        4
    """

    heads: int
    max_distance: int = 1

    def __post_init__(self) -> None:
        for value in (self.heads, self.max_distance):
            if not isinstance(value, Integral):
                raise InputError(f"numbers of heads and distance limits must be whole numbers, not {value!r}")
            if value < 0:
                raise InputError("numbers of heads and distance limits cannot be negative")


def checked_relations(relations: object) -> tuple[Relation, ...]:
    """A layer's `extra_relations`, or an `InputError` if they are anything else."""
    if not isinstance(relations, list | tuple) or not all(isinstance(each, Relation) for each in relations):
        raise InputError(f"extra_relations must be a list of graphsum.nn.Relation, not {relations!r}")
    return tuple(relations)
