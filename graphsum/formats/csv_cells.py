"""A CSV row's cells as values. All is text, but for lists as JSON, Python or NumPy writes them."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from graphsum.errors import InputError
from graphsum.formats.record_fields import CONTENT_FIELDS, KNOWN_FIELDS, TEXT_FIELDS
from graphsum.formats.triple_fields import REFERENCE_FIELDS

# Each column of tokens, and the one with the same text as a string.
_CODE_TOKENS = {"code_tokens": "code", "func_code_tokens": "func_code_string"}
_TEXT_TOKENS = {"docstring_tokens": "docstring", "func_documentation_tokens": "func_documentation_string"}
_LISTS = {*_CODE_TOKENS, *_TEXT_TOKENS, *"annotations edges input nodes positions references tripleset".split()}
_CODE = {*_CODE_TOKENS.values(), "whole_func_string"}  # whose first line's indent matters
_TEXTS = {*TEXT_FIELDS, *REFERENCE_FIELDS}
_TRUTH = {"true": True, "false": False}

# NumPy writes ['a' 'b'], which Python would read as ['ab'], and wraps an inner list as array([…], dtype=object).
_NUMPY_PART = re.compile(
    r"""(?: (?P<end> '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" | [\]}] ) (?: ,\s*dtype=[^)]*\) | \) )?
            (?P<gap> \s+ (?= ['"\[{] | array\( ) )?
        ) | array\(""",
    re.VERBOSE,
)


def cell_values(cells: dict[str, str]) -> dict[str, Any]:
    """A row's fields, without the empty ones. If it has neither code nor a graph, that stays as an empty string."""
    filled = {name: cell for name, cell in cells.items() if cell.strip()}
    values: dict[str, Any] = {}
    if CONTENT_FIELDS.isdisjoint(filled):
        values = {name: "" for name in cells if name in CONTENT_FIELDS}
    for name, cell in filled.items():
        if _CODE_TOKENS.get(name) in filled:
            continue
        try:
            values[name] = _value(name, cell)
        except InputError:
            if _TEXT_TOKENS.get(name) not in filled or " ... " not in cell:  # NumPy cuts a list of over 1,000 items
                raise
    return values


def _value(name: str, cell: str) -> Any:
    if name in _CODE:
        return cell
    text = cell.strip()
    if name == "is_sentence":
        return _TRUTH.get(text.lower(), text)
    if name in _LISTS and text.startswith(("[", "{")):
        if (parsed := _parsed(text)) is None:
            raise InputError(f"`{name}` does not hold a whole list: {text!r:.200}")
        return parsed
    if text.startswith("[") and (name in _TEXTS or name not in KNOWN_FIELDS):
        parsed = _parsed(text)
        if isinstance(parsed, list) and (name not in _TEXTS or all(isinstance(item, str) for item in parsed)):
            return parsed
    return text


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    literal = _NUMPY_PART.sub(lambda part: (part["end"] or "") + ("," if part["gap"] else ""), text)
    with warnings.catch_warnings(), suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        warnings.simplefilter("ignore")  # of unknown escapes
        return json.loads(json.dumps(ast.literal_eval(literal)))  # which refuses `...`, and makes lists of tuples
    return None
