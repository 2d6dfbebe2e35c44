"""Telling the caller what a model did not read or write in full."""

import inspect
import itertools
import traceback
import warnings
from collections import Counter
from collections.abc import Sequence

_NAMED_GRAPHS = 5
_NAMED_CHARACTERS = 20


class GraphsumWarning(UserWarning):
    """A result rests on part of its input, or is itself cut."""


def describe_unseen_labels(counts: Counter[str]) -> str:
    """One line that names each edge label that training never saw, with its number of edges."""
    listed = ", ".join(f"{label or '(no label)'} ({count:,})" for label, count in counts.most_common())
    return f"training never saw {len(counts):,} of the edge labels, which the model reads as one and the same: {listed}"


def warn_of_unseen_labels(counts: Counter[str]) -> None:
    if counts:
        warn(describe_unseen_labels(counts))


def warn_of_lost_characters(characters: Sequence[str]) -> None:
    if characters:
        named = " ".join(map(repr, characters[:_NAMED_CHARACTERS])) + " …" * (len(characters) > _NAMED_CHARACTERS)
        warn(
            f"this model's tokenizer cannot read {named} in the input: a model that graphsum has trained loses nothing"
        )


def warn_of_graphs(is_affected: Sequence[bool], what: str) -> None:
    """Say `what` happened to some of a call's inputs, and give the first of their indices."""
    indices = [str(index) for index, affected in enumerate(is_affected) if affected]
    if indices:
        named = ", ".join(indices[:_NAMED_GRAPHS]) + (", …" if len(indices) > _NAMED_GRAPHS else "")
        warn(f"{what}, for {len(indices):,} of {len(is_affected):,} inputs (index {named})")


def warn(message: str) -> None:
    """Point at the first caller outside graphsum and torch's decorators, as Python shows a warning once a line."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe()))
    inside = itertools.takewhile(lambda module: module.partition(".")[0] in ("graphsum", "torch"), modules)
    warnings.warn(message, GraphsumWarning, stacklevel=len(list(inside)) + 1)
