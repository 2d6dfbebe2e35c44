"""Dividing C and C++ into declarations by their brackets alone, so that each can be mended and judged by itself."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from graphsum.source.c_family.tokens import (
    BUILTIN_TYPES,
    CLASS_KEYS,
    STATEMENT_KEYWORDS,
    Tokens,
    is_macro_styled,
    is_name,
)

_ACCESS = ("public", "protected", "private")
_ENDS_A_TYPE = BUILTIN_TYPES | {"*", "&", "&&", ">", "::", "~"}
_AFTER_PARAMETERS = ("const", "volatile", "noexcept", "throw", "override", "final", "try", "requires")
_ATTRIBUTES = ("__attribute__", "__attribute", "__declspec")
_NAMES_IN_C = ("class", "delete", "namespace", "new", "template", "try", "using")
_SETS_APART = re.compile(r"\n\s*(?:\n|/[/*]|#\s*(?:define|include|pragma|undef))")
_MAX_OLD_STYLE_TOKENS = 400


@dataclass
class Unit:
    """A declaration, by the numbers of its tokens.

    Attributes:
        kind: A `scope` is a class or a namespace, whose members are units too. A `macro` stands alone.
        stop: The token after its last.
        name: The name of the function that it declares or defines, or for an operator that keyword.
        parameters: The bracket that opens that function's parameters.
        body: The brace that opens a function or a scope.
    """

    kind: Literal["function", "declaration", "scope", "macro"]
    first: int
    stop: int
    in_class: bool
    name: int | None = None
    parameters: int | None = None
    body: int | None = None


def units(tokens: Tokens) -> Iterator[Unit]:
    """Every declaration outside functions, in the order of the text."""
    is_balanced = tokens.texts.count("{") == tokens.texts.count("}")
    pending = [(0, len(tokens.texts) - 1, False)]
    while pending:
        first, stop, in_class = pending.pop()
        while first < stop:
            unit = _unit_at(tokens, first, stop, in_class)
            if unit.kind == "function" and not is_balanced:
                unit.stop = _stop_by_indentation(tokens, unit)
            yield unit
            first = unit.stop
            if unit.kind == "scope" and unit.body is not None:
                pending.append((first, stop, in_class))
                in_class = class_key(tokens, unit.first, unit.body) is not None
                first = unit.body + 1
                stop = tokens.closers.get(unit.body, stop)


def outermost(tokens: Tokens, first: int, stop: int) -> Iterator[int]:
    """The tokens in a range that no bracket and no template's arguments enclose."""
    number = first
    while number < stop:
        yield number
        is_template = tokens.texts[number] == "<" and tokens.texts[number - 1] != "operator"
        number = tokens.after_angles(number) if is_template else tokens.after(number)


def class_key(tokens: Tokens, first: int, stop: int) -> int | None:
    """The `class`, `struct`, `union` or `enum` of a head that defines one."""
    texts = tokens.texts
    key = None
    last = ""
    for number in outermost(tokens, first, stop):
        if texts[number] in CLASS_KEYS and texts[number - 1] != "enum":
            key = number
        elif key is not None and texts[number] == ":":
            break
        elif texts[number] in ("=", "*", "&", "->") or (texts[number] == "(" and not _has_macro_name(tokens, number)):
            key = None
        last = texts[number]
        if last == "->":
            break
    if key is None or last != "(" or tokens.after_call(key + 1) == stop:
        return key
    has_enumerators = texts[key] == "enum" and ";" not in texts[stop : tokens.after(stop)]
    return key if has_enumerators else None  # as in `struct s NAME(void) { … }`


def _has_macro_name(tokens: Tokens, bracket: int) -> bool:
    return is_macro_styled(tokens.texts[bracket - 1]) or tokens.texts[bracket - 1] == "alignas"


def _unit_at(tokens: Tokens, first: int, stop: int, in_class: bool) -> Unit:
    texts = tokens.texts
    if end := _lone_macros_end(tokens, first, stop):
        return Unit("macro", first, end, in_class)
    if texts[first] in _ACCESS or (in_class and texts[first + 1] == ":" and tokens.starts_line(first + 2)):
        colon = next((number for number in (first + 1, first + 2) if texts[number : number + 1] == [":"]), None)
        if colon is not None:
            return Unit("declaration", first, colon + 1, in_class)

    unit = Unit("declaration", first, stop, in_class)
    is_value = False  # after `=`, a brace opens no body
    has_initializers = False
    for number in outermost(tokens, first, stop):
        text = texts[number]
        if text in (";", "}"):
            unit.stop = number + 1
            _find_name(tokens, unit, number)
            return _with_old_style_body(tokens, unit, stop)
        is_value |= text == "=" and "operator" not in texts[max(first, number - 3) : number]
        has_initializers |= text == ":" and unit.first < number and _follows_parameters(tokens, number)
        if text != "{" or is_value:
            continue
        if _opens_scope(tokens, first, number):
            return Unit("scope", first, _scope_stop(tokens, first, number, stop), in_class, body=number)
        if has_initializers and texts[tokens.after(number)] in (",", "{", "..."):
            continue
        if texts[number - 1] == "requires" or texts[tokens.after(number)] in ("&&", "||"):
            continue
        end = min(stop, tokens.after(number) if number in tokens.closers else stop)
        if _is_type_from_macro(tokens, first, number):
            return Unit("macro", first, _semicolon_stop(tokens, end, stop), in_class)
        _find_name(tokens, unit, number)
        if unit.name is not None and class_key(tokens, first, number) is None:
            while texts[end] == "catch" and tokens.after_call(end) < stop:
                end = tokens.after(tokens.after_call(end))
            return Unit("function", first, end, in_class, unit.name, unit.parameters, number)
        is_value = True
        if tokens.starts_line(end) and texts[end] != ";" and texts[end + 1 : end + 2] != [";"]:
            return Unit("declaration", first, end, in_class)
    return unit


def _is_type_from_macro(tokens: Tokens, first: int, brace: int) -> bool:
    """Whether a macro heads a type's members and not a function's body, as in `PACKED(struct s) { int a; };`."""
    texts = tokens.texts
    name = first + (texts[first] == "typedef")
    if not is_macro_styled(texts[name]) or tokens.after_call(name) != brace or brace not in tokens.closers:
        return False
    if name > first:
        return True
    members = texts[brace + 1 : tokens.closers[brace]]
    has_code = "(" in members or ("=" in members and ";" in members) or not STATEMENT_KEYWORDS.isdisjoint(members)
    return texts[tokens.after(brace)] == ";" and bool(members) and not has_code


def _semicolon_stop(tokens: Tokens, first: int, stop: int) -> int:
    return next((number + 1 for number in outermost(tokens, first, stop) if tokens.texts[number] == ";"), first)


def _follows_parameters(tokens: Tokens, colon: int) -> bool:
    before = tokens.texts[colon - 1]
    return before == ")" or before in _AFTER_PARAMETERS or is_macro_styled(before)


def _lone_macros_end(tokens: Tokens, first: int, stop: int) -> int | None:
    """Macros without a semicolon belong to the next declaration, unless something sets them apart from it."""
    texts = tokens.texts
    number = first
    while number < stop and is_name(texts[number]):
        end = tokens.after_call(number)
        is_last = end >= stop or texts[end] in (*_ACCESS, "namespace", "using", "typedef")
        is_apart = texts[end] not in ("{", ":", ";", "=") and _SETS_APART.search(tokens.gap_before(end))
        is_styled = is_macro_styled(texts[number])
        is_call_on_its_line = end > number + 1 and tokens.starts_line(end) and is_name(texts[number])
        if is_styled and (is_last or is_apart or (is_call_on_its_line and texts[end] == texts[number])):
            return end
        if not is_styled:
            is_old_style_head = _is_name_list(tokens, number + 1) and texts[number + 2] in texts[end : end + 8]
            is_ended = is_apart or texts[end] in ("static", "extern", "void")
            return end if is_call_on_its_line and is_ended and not is_old_style_head else None
        number = end
    return None


def _opens_scope(tokens: Tokens, first: int, brace: int) -> bool:
    texts = tokens.texts
    head = [texts[number] for number in outermost(tokens, first, brace)]
    is_namespace = "namespace" in head and ("namespace", "(") not in itertools.pairwise(head)  # a name in C
    is_linkage = brace - first >= 2 and texts[brace - 2] == "extern"
    if is_namespace or is_linkage:
        return True
    key = class_key(tokens, first, brace)
    return key is not None and texts[key] != "enum"


def _scope_stop(tokens: Tokens, first: int, brace: int, stop: int) -> int:
    """A class ends with its semicolon, and a namespace with its brace."""
    if brace not in tokens.closers:
        return stop
    end = tokens.after(brace)
    if class_key(tokens, first, brace) is None:
        return end
    for number in outermost(tokens, end, stop):
        if tokens.texts[number] == ";":
            return number + 1
        if tokens.texts[number] == "{" and tokens.texts[number - 1] != "=":
            break
    return end


def _find_name(tokens: Tokens, unit: Unit, stop: int) -> None:
    """Of the names before brackets, take the first that follows a type, or is no macro, or else the last."""
    texts = tokens.texts
    candidates: list[tuple[int, int, bool]] = []  # a name, its bracket, and whether it follows a type
    name = None
    for number in outermost(tokens, unit.first, stop):
        text = texts[number]
        if text == "operator":
            start = number + 3 if texts[number + 1] == "(" else number + 1
            unit.parameters = next((n for n in outermost(tokens, start, stop) if texts[n] == "("), None)
            unit.name = None if unit.parameters is None else number
            return
        if text in _NAMES_IN_C and texts[number + 1] == "(" and not candidates:
            name = number
            continue
        if text in ("=", ":", "->") or text in STATEMENT_KEYWORDS or (text == "requires" and candidates):
            break
        if text == "(" and (inner := _name_in_brackets(tokens, number)) is not None:
            candidates.append((inner, inner + 1 + (texts[inner + 1] == ")"), True))
        elif text == "(" and name is not None and _may_be_parameters(tokens, number):
            before = texts[name - 1] if name > unit.first else ""
            follows_type = before in _ENDS_A_TYPE or (is_name(before) and not is_macro_styled(before))
            if _is_shield(tokens, name, unit.first):
                name -= 1
            candidates.append((name, number, follows_type and not _precedes_declarator(tokens, name)))
        if text != "<":
            name = number if is_name(text) and text not in _AFTER_PARAMETERS and text not in _ATTRIBUTES else None
    typed = [each for each in candidates if each[2]]
    plain = [each for each in candidates if not is_macro_styled(texts[each[0]])]
    reserved = [each for each in candidates if not texts[each[0]].isupper()]  # such as `__niter_base`
    if candidates:
        unit.name, unit.parameters, _ = (typed or plain or reserved[-1:] or candidates[-1:])[0]


def _is_shield(tokens: Tokens, name: int, first: int) -> bool:
    """Whether this is the empty macro in `T max NO_EXPANSION ()`, which keeps a macro `max` from being expanded."""
    return name - first > 1 and tokens.texts[name - 1] in ("min", "max") and is_macro_styled(tokens.texts[name])


def _may_be_parameters(tokens: Tokens, bracket: int) -> bool:
    """Values are none, unless a macro makes a function of them, as `TEST_CASE("a") { … }` does."""
    first = tokens.texts[bracket + 1]
    is_value = first.startswith('"') or first[:1].isdigit()
    return first != "*" and (not is_value or tokens.texts[tokens.after(bracket)] == "{")


def _name_in_brackets(tokens: Tokens, bracket: int) -> int | None:
    """That in `(*name(int))(void)`, in `(name)(int)`, in `MACRO(name)(int)` or in `MACRO(name(int))`."""
    texts = tokens.texts
    is_only_argument = tokens.closers.get(bracket + 2) == tokens.after(bracket) - 2
    is_last = texts[tokens.after(bracket)] == "{" and texts[bracket - 2] not in (")", *_AFTER_PARAMETERS)
    if is_only_argument and is_last and is_macro_styled(texts[bracket - 1]) and is_name(texts[bracket + 1]):
        return bracket + 1
    if texts[bracket + 1] == "*" and is_name(texts[bracket + 2]) and texts[bracket + 3] == "(":
        return bracket + 2
    is_shielded = texts[bracket + 2 : bracket + 4] == [")", "("] and is_name(texts[bracket + 1])
    return bracket + 1 if is_shielded and texts[bracket + 4] != "*" else None


def _precedes_declarator(tokens: Tokens, name: int) -> bool:
    """Whether this is the macro in `int SECTION(x) f(void)`."""
    following = tokens.texts[tokens.after_call(name)]
    is_plain = is_name(following) and not is_macro_styled(following) and following not in _AFTER_PARAMETERS
    has_brackets = is_plain and tokens.texts[tokens.after_call(name) + 1] == "("
    return is_macro_styled(tokens.texts[name]) and (has_brackets or following == "*")


def _is_name_list(tokens: Tokens, bracket: int) -> bool:
    inside = tokens.texts[bracket + 1 : tokens.after(bracket) - 1]
    return bool(inside) and all(map(is_name, inside[::2])) and set(inside[1::2]) <= {","}


def _with_old_style_body(tokens: Tokens, unit: Unit, stop: int) -> Unit:
    """In `int f(a, b) int a; int b; { … }`, the first semicolon does not end the definition."""
    texts = tokens.texts
    if unit.parameters is None or tokens.after(unit.parameters) >= unit.stop - 1:
        return unit
    if not _is_name_list(tokens, unit.parameters):
        return unit
    closer = tokens.closers[unit.parameters]
    if not set(texts[unit.parameters + 1 : closer : 2]) & set(texts[closer : unit.stop]):
        return unit
    for number in outermost(tokens, unit.stop, min(stop, unit.stop + _MAX_OLD_STYLE_TOKENS)):
        if texts[number] == "{":
            end = tokens.after(number) if number in tokens.closers else stop
            is_body = texts[number - 1] == ";"
            return Unit("function", unit.first, end, False, unit.name, unit.parameters, number) if is_body else unit
    return unit


def _stop_by_indentation(tokens: Tokens, unit: Unit) -> int:
    """Where braces do not pair up, a body ends at the first closing one that is not indented under its head."""
    indentation = tokens.indentation(unit.first)
    for number in range((unit.body or 0) + 1, unit.stop):
        if tokens.texts[number] == "}" and tokens.starts_line(number) and tokens.indentation(number) <= indentation:
            return number + 1
    return unit.stop
