"""Views of C, C++ and C# that their grammars can read."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from graphsum.source.c_family.conditionals import resolve_conditionals
from graphsum.source.c_family.grammar_gaps import blank_grammar_gaps
from graphsum.source.c_family.macros import MacroBlanker
from graphsum.source.c_family.outline import Unit, class_key, units
from graphsum.source.c_family.tokens import Tokens, is_macro_styled, is_name
from graphsum.source.grammars import Grammar, errors_under
from graphsum.source.view import Span, View

_IN_CLASS = (b"struct _ {", b"\n};")
_ERROR_ROUNDS = 3
# What parses without an error, though only as something else: `class API A { }` and `each(a) { }` as functions.
_MISREADINGS = """
    (function_definition declarator: [(identifier) (field_identifier)]) @misread
    (compound_statement (function_definition) @misread)
    (translation_unit (compound_statement) @misread)
    (preproc_if (declaration) . (compound_statement) @misread)
    (preproc_ifdef (declaration) . (compound_statement) @misread)
    (preproc_else (declaration) . (compound_statement) @misread)
    (function_definition type: (_) @type)
    (function_declarator declarator: (_) @name)
"""
_DEFINE = re.compile(rb"^[ \t]*#[ \t]*define[ \t]+\w+((?:\\\r?\n|.)*)", re.MULTILINE)
_DEFINED_FUNCTION = re.compile(
    rb"[\w*&>][\s\\*&]++(?!(?:if|for|while|switch|catch|constexpr)\b)[\w#: ]{1,100}+\([^(){};]*+\)[\w\s\\]*+\{"
)
_WRAPPED_DECLARATOR = re.compile(rb"\w+\s*\(\s*\w+\s*\([^()]*\)\s*\)")
_SETS_APART = re.compile(rb"[ \t\r]*\n\s*(?:\n|/[/*])")


def is_misread(grammar: Grammar, root: Node, text: bytes) -> bool:
    """Whether a tree without errors took a macro for something else."""
    captures = grammar.captures(_MISREADINGS, root)
    if "misread" in captures:
        return True
    if any(_SETS_APART.match(text, node.end_byte) for node in captures.get("type", ())):
        return True
    return any(_is_macro_before_name(node) for node in captures.get("name", ()))


def _is_macro_before_name(name: Node) -> bool:
    """In `int SECTION(x) f(void)`, C's grammar takes `f(void)` for an attribute, and in
    `int NOTHROW(f(void))` for a parameter, as it does `f` in `int PREFIXED(f)(void)`."""
    if not is_macro_styled((name.text or b"").decode("latin-1")):
        return False
    declarator = name.parent or name
    has_attribute = any(child.type == "call_expression" for child in declarator.named_children)
    makes_name = declarator.parent is not None and declarator.parent.type == "function_declarator"
    return has_attribute or makes_name or _WRAPPED_DECLARATOR.fullmatch(declarator.text or b"") is not None


def functions_in_defines(source: bytes) -> int:
    """How many functions stand in the bodies of `#define`s. They exist only where such a macro is used."""
    return sum(len(_DEFINED_FUNCTION.findall(define)) for define in _DEFINE.findall(source))


def without_conditionals(source: bytes) -> View:
    """For C#, which has conditionals but no macros."""
    view = View(source)
    resolve_conditionals(Tokens.of(source), view)
    return view


def without_macros(grammars: Sequence[Grammar], source: bytes) -> tuple[Grammar, View]:
    """Mend each declaration that does not parse alone. The others stay as they are.

    Of several grammars, the first of those that leave the fewest declarations unreadable is taken.
    """
    base = View(source)
    tokens = resolve_conditionals(Tokens.of(source), base)
    outline = list(units(tokens))
    if any(_is_cpp_scope(tokens, unit) for unit in outline):
        grammars = grammars[-1:]  # C's would fail on each member, and slowly

    attempts = []
    for grammar in grammars:
        view = View(source)
        view.text[:] = base.text
        mender = _Mender(grammar, tokens, view)
        for unit in outline:
            mender.mend(unit)
        attempts.append((grammar, view))
        if not view.unreadable:
            break
    return min(attempts, key=lambda attempt: len(attempt[1].unreadable))


def _is_cpp_scope(tokens: Tokens, unit: Unit) -> bool:
    return unit.kind == "scope" and not {"class", "namespace"}.isdisjoint(tokens.texts[unit.first : unit.body])


class _Mender:
    def __init__(self, grammar: Grammar, tokens: Tokens, view: View) -> None:
        self.grammar = grammar
        self.tokens = tokens
        self.view = view
        self.blanker = MacroBlanker(tokens, view)

    def mend(self, unit: Unit) -> None:
        start = self.tokens.starts[unit.first]
        end = self.tokens.end(unit.stop - 1)
        if unit.kind == "macro":
            self.blanker.blank(unit.first, unit.stop)
            return
        if unit.kind == "function" and unit.name is not None and unit.parameters is not None:
            self.view.functions.append(Span(start, end, self._name(unit.name, unit.parameters)))
        if unit.kind != "scope" and not self._errors(unit, self.view.source, is_strict=True):
            self.view.restore(start, end)
            return
        if not self._blank_until_it_parses(unit):
            self.view.unreadable += self._unreadable(unit)
        first_left = next((n for n in range(unit.first, unit.stop) if not self.blanker.is_blank(n)), unit.first)
        self.view.starts[self.tokens.starts[first_left]] = start

    def _blank_until_it_parses(self, unit: Unit) -> bool:
        self.blanker.in_unit(unit)
        if not self._errors(unit, self.view.text):
            return True
        self.blanker.old_style_parameters(unit)
        if self.grammar.name.startswith("tree_sitter_cpp"):
            blank_grammar_gaps(self.blanker, unit)
        for _ in range(0 if unit.kind == "scope" else _ERROR_ROUNDS):
            errors = self._errors(unit, self.view.text)
            if not errors:
                return True
            self.blanker.around_errors(unit, errors)
        return not self._errors(unit, self.view.text)

    def _errors(self, unit: Unit, text: bytes | bytearray, is_strict: bool = False) -> list[tuple[int, int]]:
        """The bytes at which a unit fails to parse alone. A scope is tried without its members."""
        tokens = self.tokens
        start = tokens.starts[unit.first]
        end = tokens.end(unit.stop - 1)
        if unit.kind == "scope" and unit.body is not None:
            closer = tokens.closers.get(unit.body)
            code = text[start : tokens.end(unit.body)] + (b"" if closer is None else text[tokens.starts[closer] : end])
        else:
            code = text[start:end]
        before, after = _IN_CLASS if unit.in_class else (b"", b"\n")
        wrapped = before + code + after
        root = self.grammar.parse(wrapped)
        if root.has_error:
            shift = start - len(before)
            return [(error.start_byte + shift, error.end_byte + shift) for error in errors_under(root)]
        is_wrong = (is_strict or unit.kind == "scope") and is_misread(self.grammar, root, wrapped)
        # An old-style definition also parses as declarations and a block.
        is_wrong |= unit.kind == "function" and root.named_children[-1].type == "compound_statement"
        return [(start, start)] if is_wrong else []

    def _name(self, name: int, parameters: int) -> str:
        texts = self.tokens.texts
        first = name - 1 if texts[name - 1] == "~" else name
        last = parameters - 1 if texts[name] == "operator" else name
        written = self.view.source[self.tokens.starts[first] : self.tokens.end(last)]
        return " ".join(written.decode(errors="replace").split())

    def _unreadable(self, unit: Unit) -> list[Span]:
        tokens = self.tokens
        start = tokens.starts[unit.first]
        end = tokens.end(unit.stop - 1)
        if unit.kind != "scope" or unit.body is None:
            return [Span(start, end)]
        # Its members can still be read, under its keyword and its name.
        key = class_key(tokens, unit.first, unit.body)
        if key is None:
            return [Span(start, start)]
        left = (n for n in range(key + 1, unit.body) if not self.blanker.is_blank(n))
        name_token = next(left, key)
        head_end = tokens.end(name_token if is_name(tokens.texts[name_token]) else key)
        parts = [Span(start, tokens.starts[key]), Span(head_end, tokens.starts[unit.body])]
        if tokens.texts[unit.stop - 1] == ";" and unit.body in tokens.closers:
            parts.append(Span(tokens.end(tokens.closers[unit.body]), end - 1))
        return parts
