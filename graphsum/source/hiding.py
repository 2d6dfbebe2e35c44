"""Hiding names and strings in a syntax tree, so that a model must do without them."""

from collections.abc import Collection
from functools import cache
from typing import Literal, get_args

import numpy as np
import regex

from graphsum.errors import InputError
from graphsum.graph.graph import NAME, SYNTAX, Graph
from graphsum.graph.trees import add_enclosing_name
from graphsum.graph.written import without_source_code
from graphsum.source.flow import variables

Hidden = Literal["local-names", "function-name", "identifiers", "strings"]

# Each is one sub-token, so the size of the tree tells nothing of what was there.
VARIABLE = "VAR"
FUNCTION = "f"
IDENTIFIER = "ID"
STRING = "STR"

# Of the grammars' types. A macro's body, and text that has no node of its own, may hold anything.
_EITHER = "preproc_arg|ERROR|"
_IDENTIFIER_TYPES = regex.compile(rf".*identifier.*|.*name|constant|.*variable|.*_symbol|{_EITHER}")
_STRING_TYPES = regex.compile(rf".*(?:string|char|heredoc|regex|rune).*|(?:jsx_)?text|format_specifier|{_EITHER}")


def hide(graph: Graph, what: Collection[Hidden]) -> Graph:
    """The tree with one and the same placeholder for all of each kind. What is already hidden stays."""
    pending = [kind for kind in get_args(Hidden) if kind in what and f"hide-{kind}" not in graph.preprocessed]
    if not pending:
        return graph
    if not graph.is_code:
        raise InputError("preprocessing.hide is for source code, and this is another graph", graph.origin or None)
    if "split_subtokens" in graph.preprocessed:
        cause = "names cannot be hidden once they are split: give the tree as it was parsed"
        raise InputError(cause, graph.origin or None)
    result = without_source_code(graph).copy()
    result.node_token = list(graph.node_token)
    for kind in pending:
        _STEPS[kind](result)
        result.preprocessed = result.steps_with(f"hide-{kind}")
    return result


def with_enclosing_name(graph: Graph) -> Graph:
    """`add_enclosing_name`, which adds no name of a kind that the tree hides."""
    result = add_enclosing_name(graph)
    if result.num_nodes > graph.num_nodes:
        name = result.node_token[-1]
        if "hide-function-name" in graph.preprocessed and name == graph.name:
            name = FUNCTION
        result.node_token[-1] = IDENTIFIER if "hide-identifiers" in graph.preprocessed else name
        if result.whole_token is not None:
            result.whole_token[-1] = result.node_token[-1]
    return result


def spelling(*names: str) -> regex.Pattern[str]:
    """Matches any of the names where it is not part of a longer word."""
    return regex.compile(rf"(?<!\w)(?:{'|'.join(map(regex.escape, sorted(names, reverse=True)))})(?!\w)")


def _hide_local_names(graph: Graph) -> None:
    for node in np.flatnonzero(variables(graph).is_local).tolist():
        graph.node_token[node] = VARIABLE


def _hide_function_name(graph: Graph) -> None:
    """Wherever it is spelled: in a recursive call, a call of `super`, a decorator, a message, a class's name."""
    names = {graph.name, *(graph.node_token[node] for node in np.flatnonzero(graph.node_kind == NAME))} - {""}
    if not names:
        return
    spelled = spelling(*names)
    for node in np.flatnonzero(graph.node_kind != SYNTAX).tolist():
        token = graph.node_token[node]
        if any(name in token for name in names):
            graph.node_token[node] = spelled.sub(FUNCTION, token)


def _hide_identifiers(graph: Graph) -> None:
    _replace_leaves(graph, _IDENTIFIER_TYPES, IDENTIFIER)


def _hide_strings(graph: Graph) -> None:
    _replace_leaves(graph, _STRING_TYPES, STRING)


def _replace_leaves(graph: Graph, types: regex.Pattern[str], placeholder: str) -> None:
    if graph.node_type is None or not graph.language:
        raise InputError("hiding needs a tree with node_type and language, as from_code gives", graph.origin or None)
    for node in np.flatnonzero(graph.node_kind != SYNTAX).tolist():
        if _matches(types, graph.node_type[node]):
            graph.node_token[node] = placeholder


@cache
def _matches(types: regex.Pattern[str], node_type: str) -> bool:
    return bool(types.fullmatch(node_type))


_STEPS = {
    "local-names": _hide_local_names,
    "function-name": _hide_function_name,
    "identifiers": _hide_identifiers,
    "strings": _hide_strings,
}
