"""The tokens of C, C++ and C#, and what can be told from one alone."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

_STRING = r'"(?:\\\r\n|\\.|[^"\\\n])*+"'
_COMMENT = r"//(?:\\\r?\n|[^\n])*+|/\*.*?(?:\*/|\Z)"
_TOKEN = re.compile(
    rf"""(?:[ \t\r\n\f\v]|\\\r?\n|{_COMMENT})*+
    ( \#(?:\\\r?\n|{_COMMENT}|{_STRING}|[^\n])*+                       # a directive
    | (?:u8|[uUL])?R"([^\s()\\]{{0,16}})\(.*?(?:\)\2"|\Z)              # a raw string
    | @\$?"(?:[^"]|"")*+"?                                             # C#'s verbatim string
    | (?:u8|[uUL])?(?:{_STRING}|'(?:\\.|[^'\\\n]){{1,10}}')
    | \d(?:[\w.]|'\w)*+
    | [\w$\x80-\xff]++
    | ::|->|&&|\|\||<<|[<>=!]=|\.\.\.|.|\Z
    )""",
    re.VERBOSE | re.DOTALL,
)
_OPENING = {")": "(", "]": "[", "}": "{"}
_WORD = re.compile(r"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
# API, Py_LOCAL, __init and _In_, but not T, Store or kMaxSize.
_MACRO_STYLE = re.compile(r"[A-Z_][A-Z\d_]+|_[_A-Z].*|.*_[A-Z]{2}[A-Z\d_]*|[A-Z]{2,}_.*")

BUILTIN_TYPES = frozenset("auto bool char double float int long short signed unsigned void _Bool __int64".split())
CLASS_KEYS = frozenset("class struct union enum".split())
QUALIFIERS = frozenset(
    """const volatile restrict static extern inline register virtual explicit friend mutable typedef typename
    constexpr consteval constinit thread_local __inline __inline__ __restrict __restrict__""".split()
)
STATEMENT_KEYWORDS = frozenset(
    """if else for while do switch case default return break continue goto try catch throw co_return co_yield
    co_await new delete using namespace static_assert asm __asm __asm__""".split()
)
KEYWORDS = BUILTIN_TYPES | CLASS_KEYS | QUALIFIERS | STATEMENT_KEYWORDS | frozenset(
    """template operator sizeof alignof alignas decltype typeof __typeof __typeof__ noexcept requires concept public
    private protected this and or not""".split()
)  # fmt: skip


@lru_cache(maxsize=1 << 16)
def is_name(text: str) -> bool:
    return text not in KEYWORDS and _WORD.fullmatch(text) is not None


@lru_cache(maxsize=1 << 16)
def is_macro_styled(text: str) -> bool:
    """Whether a name is spelled as macros are by convention. Only its place can tell that it is one."""
    return is_name(text) and _MACRO_STYLE.fullmatch(text) is not None


@dataclass
class Tokens:
    """Tokens without comments, by number. The last is empty, so that each other has one after it and one before.

    Attributes:
        source: The text, with one character for each byte.
    """

    source: str
    texts: list[str]
    starts: list[int]

    @classmethod
    def of(cls, source: bytes) -> "Tokens":
        text = source.decode("latin-1")
        matches = [match for match in _TOKEN.finditer(text) if match[1]]
        return cls(text, [*(match[1] for match in matches), ""], [*(match.start(1) for match in matches), len(text)])

    def taking(self, numbers: list[int]) -> "Tokens":
        return Tokens(self.source, [self.texts[n] for n in numbers], [self.starts[n] for n in numbers])

    def end(self, number: int) -> int:
        return self.starts[number] + len(self.texts[number])

    def gap_before(self, number: int) -> str:
        """The white space and comments before a token."""
        return self.source[self.end(number - 1) if number else 0 : self.starts[number]]

    def starts_line(self, number: int) -> bool:
        return number == 0 or "\n" in self.gap_before(number)

    def indentation(self, number: int) -> int:
        """That of the line on which a token stands."""
        start = self.source.rfind("\n", 0, self.starts[number]) + 1
        line = self.source[start : min(self.starts[number], start + 200)]
        return len(line.expandtabs()) - len(line.expandtabs().lstrip())

    @cached_property
    def closers(self) -> dict[int, int]:
        """For each opening bracket that is closed, the one that closes it."""
        closers: dict[int, int] = {}
        opened: list[int] = []
        for number, text in enumerate(self.texts):
            if text in ("(", "[", "{"):
                opened.append(number)
            elif text in _OPENING:
                while text == "}" and opened and self.texts[opened[-1]] != "{":
                    opened.pop()
                if opened and self.texts[opened[-1]] == _OPENING[text]:
                    closers[opened.pop()] = number
        return closers

    def after(self, number: int) -> int:
        """The token after this one, or after its closing bracket."""
        return self.closers.get(number, number) + 1

    def after_call(self, name: int) -> int:
        """The token after a name and its arguments, if it has any."""
        return self.after(name + 1) if self.texts[name + 1] == "(" and name + 1 in self.closers else name + 1

    def after_angles(self, opening: int, limit: int = 1000) -> int:
        """The token after the template arguments that start with this `<`, or just the next if they are none."""
        depth = 0
        number = opening
        while number < opening + limit and self.texts[number] not in ("", ";", "{", "}", ")"):
            text = self.texts[number]
            is_comparison = text == "<" and self.texts[number - 1] == ")"
            depth += (text == "<" and not is_comparison) - (text == ">")
            number = self.after(number)
            if depth == 0:
                return number
        return opening + 1
