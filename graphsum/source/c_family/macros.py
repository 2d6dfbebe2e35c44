"""Finding macros by their place: a name that stands where the language has no room for one."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field

from graphsum.source.c_family.outline import Unit, class_key, outermost
from graphsum.source.c_family.tokens import (
    BUILTIN_TYPES,
    CLASS_KEYS,
    KEYWORDS,
    QUALIFIERS,
    STATEMENT_KEYWORDS,
    Tokens,
    is_macro_styled,
    is_name,
)
from graphsum.source.view import View

_POINTERS = ("*", "&", "&&")
_STATEMENT_STARTS = (";", "{", "}", ":", ")", "else", "do")
_TYPE_WORDS = BUILTIN_TYPES | CLASS_KEYS | QUALIFIERS
_SPECIFIERS = ("override", "final")


@dataclass
class _Run:
    """The words with which a declaration starts. Each name is the range of its tokens."""

    stop: int
    has_type: bool = False  # one that keywords make sure of
    has_pointer: bool = False
    before_pointer: list[range] = field(default_factory=list)
    after_pointer: list[range] = field(default_factory=list)


class MacroBlanker:
    """Blanks the macros of units that do not parse as they are."""

    def __init__(self, tokens: Tokens, view: View) -> None:
        self.tokens = tokens
        self.texts = tokens.texts
        self.view = view

    def blank(self, first: int, stop: int) -> None:
        """Comments between the tokens stay."""
        for number in range(first, stop):
            self.view.blank(self.tokens.starts[number], self.tokens.end(number))

    def is_blank(self, number: int) -> bool:
        return self.view.text[self.tokens.starts[number]] == ord(" ")

    def in_unit(self, unit: Unit) -> None:
        if unit.kind == "scope" and unit.body is not None:
            self._in_scope_head(unit, unit.body)
        elif unit.name is None or unit.parameters is None:
            self._in_declarations(self._after_template_head(unit.first, unit.stop), unit.stop, is_code=False)
        else:
            self._in_function_head(unit, unit.name, unit.parameters)
            if unit.body is not None:
                self._in_statements(unit.body + 1, unit.stop)
                self._in_declarations(unit.body + 1, unit.stop, is_code=True)
                self._in_arguments(unit.body + 1, unit.stop)

    def around_errors(self, unit: Unit, errors: Iterable[tuple[int, int]]) -> None:
        """At each error's bytes, blank the arguments of the macro around it, or else macros that touch a word."""
        tokens = self.tokens
        enclosing = self._enclosing_macro_calls(unit)
        for start, end in errors:
            first = max(unit.first, bisect.bisect_right(tokens.starts, start) - 1)
            stop = min(unit.stop, bisect.bisect_left(tokens.starts, end))
            if (bracket := enclosing.get(first, enclosing.get(first + 1))) is not None:
                self.blank(bracket + 1, tokens.closers[bracket])
                continue
            for number in range(max(unit.first, first - 1), min(unit.stop, stop + 1)):
                if number != unit.name and is_macro_styled(self.texts[number]) and self._touches_a_word(number):
                    self.blank(number, tokens.after_call(number))

    def old_style_parameters(self, unit: Unit) -> None:
        """The grammar reads their declarations only in a function that returns no pointer."""
        if unit.body is not None and unit.parameters is not None and self.texts[unit.body - 1] == ";":
            self.blank(self.tokens.after(unit.parameters), unit.body)

    def _enclosing_macro_calls(self, unit: Unit) -> dict[int, int]:
        """For each token among a macro's arguments, the opening bracket of the outermost such macro."""
        enclosing: dict[int, int] = {}
        for number in range(unit.first + 1, unit.stop):
            is_call = self.texts[number] == "(" and number in self.tokens.closers and number not in enclosing
            is_own = number == unit.parameters and unit.name != unit.first
            if is_call and not is_own and is_macro_styled(self.texts[number - 1]):
                enclosing |= dict.fromkeys(range(number, self.tokens.after(number)), number)
        return enclosing

    def _touches_a_word(self, number: int) -> bool:
        before = self.texts[number - 1]
        following = self.tokens.after_call(number)
        after = self.texts[following]
        has_word_before = is_name(before) or before in (")", "]") or before.endswith('"')
        has_word_after = is_name(after) or after in KEYWORDS or after.endswith('"')
        return (has_word_before and not self.is_blank(number - 1)) or (has_word_after and not self.is_blank(following))

    def _after_template_head(self, first: int, stop: int) -> int:
        """The token after `template <…>` or `extern "C"`. Only macros can stand before those."""
        result = first
        for number in outermost(self.tokens, first, stop):
            if self.texts[number - 1] in ("::", "->", "."):
                break
            if self.texts[number : number + 2] == ["template", "<"]:
                self._blank_names(result, number)
                result = self.tokens.after_angles(number + 1)
            elif self.texts[number] == "extern" and self.texts[number + 1].startswith('"'):
                self._blank_names(result, number)
                result = number + 2
        return result

    def _blank_names(self, first: int, stop: int) -> None:
        for number in outermost(self.tokens, first, stop):
            if self.texts[number] in ("->", ":", "=", "requires"):
                break
            if is_name(self.texts[number]) and self.texts[number] not in _SPECIFIERS:
                self.blank(number, self.tokens.after_call(number))

    def _in_scope_head(self, unit: Unit, body: int) -> None:
        key = class_key(self.tokens, unit.first, body)
        if key is None:
            key = next(n for n in range(unit.first, body) if self.texts[n] in ("namespace", "extern"))
        self._blank_names(self._after_template_head(unit.first, key), key)
        names = self._run_at(key + 1, body).before_pointer
        self._keep([name for name in names if self.texts[name.start] != "final"], 1, any_name=True)
        if body in self.tokens.closers:
            tail = self._run_at(self.tokens.after(body), unit.stop)
            self._keep(tail.before_pointer, int("typedef" in self.texts[unit.first : key]), any_name=False)

    def _in_function_head(self, unit: Unit, name: int, parameters: int) -> None:
        tokens = self.tokens
        first = self._after_template_head(unit.first, name)
        closer = tokens.after(parameters) - 1
        if parameters == name + 2 and is_macro_styled(self.texts[name + 1]) and self.texts[name] != "operator":
            self.blank(name + 1, parameters)  # max NO_EXPANSION ()
        if self.texts[parameters + 1] == "(" and name > first and is_name(self.texts[name - 1]):  # f OF((int a))
            self.blank(name, parameters + 1)
            self.blank(closer, closer + 1)
            name -= 1
        elif self.texts[name - 1] == "(" and is_macro_styled(self.texts[name - 2]):  # M(f(int a)) or M(f)(int a)
            outer_closer = tokens.after(name - 1) - 1
            self.blank(name - 2, name)
            self.blank(outer_closer, outer_closer + 1)
        run = self._run_at(first, name + 1)
        for names in (run.before_pointer, run.after_pointer):
            if names and names[-1].stop >= min(name, run.stop) and run.stop >= name and name in names[-1]:
                names.pop()
        is_typeless = self.texts[name - 1] == "~" or "explicit" in self.texts[first:name]
        is_typeless |= self.texts[name] == "operator" and self.texts[name + 1][0].isalpha()
        is_typeless &= self.texts[name + 1] not in ("new", "delete")
        stop = unit.stop if unit.body is None else unit.body
        is_typeless |= any(self.texts[number] == ":" for number in outermost(tokens, closer + 1, stop))
        self._keep(run.before_pointer, 0 if run.has_type or is_typeless else 1, any_name=True)
        self._keep(run.after_pointer, 0, any_name=True)
        self._in_declarations(parameters + 1, closer, is_code=False)

        if unit.body is not None and self.texts[unit.body - 1] == ";":
            self._in_declarations(closer + 1, stop, is_code=False)
        elif parameters in tokens.closers:
            self._blank_names(closer + 1, stop)

    def _in_declarations(self, first: int, stop: int, is_code: bool) -> None:
        """A declaration has room for one type and one name. In code, a run of names may be an expression."""
        number = first
        while number < stop:
            if number > first and self.texts[number - 1] not in ("(", ",", ";", "{", "}", "<"):
                number += 1
                continue
            run = self._run_at(number, stop)
            room = 0 if run.has_type else 1
            is_cast = self.texts[run.stop - 1 : run.stop + 1] == ["*", ")"]
            if run.has_pointer:
                self._keep(run.before_pointer, room, any_name=run.has_type or not is_code or is_cast)
                if run.has_type or not is_code or self.texts[run.stop] in ("=", ";"):
                    self._keep(run.after_pointer[-2:], 1, any_name=False)
            else:
                self._keep(run.before_pointer, room + 1, any_name=False, last_is_name=True)
            number = max(number + 1, run.stop)

    def _run_at(self, first: int, stop: int) -> _Run:
        texts = self.texts
        run = _Run(first)
        while run.stop < stop:
            number = run.stop
            text = texts[number]
            if self.is_blank(number) or text in QUALIFIERS:
                run.stop += 1
            elif texts[number : number + 2] == ["[", "["]:
                run.stop = self.tokens.after(number)
            elif text in BUILTIN_TYPES or text in ("decltype", "typeof", "__typeof__"):
                run.has_type = True
                run.stop = number + 1 if text in BUILTIN_TYPES else self.tokens.after_call(number)
            elif text in CLASS_KEYS:
                run.has_type = True
                run.stop = self._after_name(number + 1, stop) if is_name(texts[number + 1]) else number + 1
            elif text in _POINTERS:
                run.has_pointer = True
                run.after_pointer.clear()  # those were factors of a product
                run.stop += 1
            elif is_name(text) or text in ("::", "~", "operator"):
                run.stop = self._after_name(number, stop)
                (run.after_pointer if run.has_pointer else run.before_pointer).append(range(number, run.stop))
            else:
                break
        return run

    def _after_name(self, first: int, stop: int) -> int:
        """The token after `a::b<c>::d`, or after a macro and its arguments."""
        texts = self.texts
        is_alone = texts[first + 1] != "::" or self.tokens.gap_before(first + 1) != ""
        if is_macro_styled(texts[first]) and is_alone and texts[first + 1] != "<":
            return min(stop, self.tokens.after_call(first))
        number = first
        while number < stop:
            number += 1
            if texts[number - 1] in ("::", "~", "template"):
                continue
            if texts[number] == "<" and number < stop and (end := self.tokens.after_angles(number)) > number + 1:
                number = end
            if texts[number] != "::":
                break
        return min(number, stop)

    def _keep(self, names: list[range], count: int, any_name: bool, last_is_name: bool = False) -> None:
        """Blank all but `count` names: first those styled as macros, and then with `any_name` the first others."""

        def is_macro(name: range) -> bool:
            is_simple = len(name) == 1 or self.texts[name.start + 1] == "("
            is_before_type = self.texts[name.stop] in _TYPE_WORDS and not self.tokens.starts_line(name.stop)
            return is_simple and (is_macro_styled(self.texts[name.start]) or (is_before_type and name is names[0]))

        macros = sorted(filter(is_macro, names), key=lambda name: len(name) == 1)
        others = [name for name in names if any_name and len(name) == 1 and not is_macro(name)]
        dropped = (macros + others)[: max(0, len(names) - count)]
        for name in dropped:
            self.blank(name.start, name.stop)
        for name in names[: -1 if last_is_name else None] if len(names) > 1 or any_name else ():
            if len(name) > 1 and self.texts[name.start + 1] == "(":  # it stands for a type
                self.blank(name.start + 1, name.stop)

    def _in_statements(self, first: int, stop: int) -> None:
        """A macro that is a loop's head, or a statement without a semicolon, gets one in the space after it."""
        tokens = self.tokens
        texts = self.texts
        ended = first
        for number in range(first, stop - 1):
            if texts[number - 1] == "if" and is_macro_styled(texts[number]) and texts[number + 1] == "(":
                self.blank(number, number + 1)  # `if CONSTEXPR (a)`
            if not is_name(texts[number]) or (number != ended and texts[number - 1] not in _STATEMENT_STARTS):
                continue
            end = tokens.after_call(number)
            if end >= stop or not self._lacks_semicolon(number, end):
                continue
            space = tokens.end(end - 1)
            is_attribute = texts[number - 1] == ")" and not tokens.starts_line(number)  # `if (a) LIKELY {`
            is_needless = texts[end] == "{" and (is_attribute or end == number + 1)
            if not is_needless and tokens.source[space] in " \t\r\n":
                self.view.text[space] = ord(";")
            else:
                self.blank(number, end)
            ended = end

    def _lacks_semicolon(self, name: int, end: int) -> bool:
        tokens = self.tokens
        following = self.texts[end]
        is_styled = is_macro_styled(self.texts[name])
        has_arguments = end > name + 1
        if following == "{":
            return has_arguments or is_styled
        if following == "}":
            return is_styled and tokens.starts_line(name) and self.texts[name - 1] != ","
        starts_statement = is_name(following) or following in KEYWORDS or following in ("*", "(", "+", "-", "::")
        if not starts_statement or not (tokens.starts_line(end) or following in STATEMENT_KEYWORDS):
            return False
        is_indented = tokens.indentation(end) > tokens.indentation(name)
        if following[0] in "*(+-":
            return is_styled and not is_indented and self.texts[name - 1] in (";", "}")
        return is_styled or (has_arguments and (is_indented or not tokens.starts_line(end)))

    def _in_arguments(self, first: int, stop: int) -> None:
        """A type as an argument, as in `va_arg(list, char *)`, keeps only its name, or else becomes 0."""
        texts = self.texts
        for bracket in range(first, stop):
            if texts[bracket] != "(" or not is_name(texts[bracket - 1]) or bracket not in self.tokens.closers:
                continue
            start = bracket + 1
            for number in outermost(self.tokens, start, self.tokens.after(bracket)):
                if texts[number] in (",", ")"):
                    self._shorten_type(start, number)
                    start = number + 1

    def _shorten_type(self, first: int, stop: int) -> None:
        if first == stop or not (self.texts[first] in _TYPE_WORDS or self.texts[stop - 1] in _POINTERS):
            return
        words = [number for number in range(first, stop) if self.texts[number] not in _POINTERS]
        is_type = all(is_name(self.texts[number]) or self.texts[number] in _TYPE_WORDS for number in words)
        if words and is_type and (self.texts[first] in _TYPE_WORDS or len(words) == 1):
            self.blank(first, words[-1])
            self.blank(words[-1] + 1, stop)
            if self.texts[words[-1]] in KEYWORDS:
                self.blank(words[-1], stop)
                self.view.text[self.tokens.starts[words[-1]]] = ord("0")
