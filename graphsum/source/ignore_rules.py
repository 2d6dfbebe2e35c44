"""The patterns of a `.gitignore`, matched as git matches them: against one entry, whatever its folders match."""

import os
import re
import string
from collections.abc import Iterable, Sequence
from pathlib import Path

import regex
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_SIGNIFICANT = re.compile(r"(?:\\.?|[^\\ ]| +(?! |\Z))*", re.DOTALL)  # all but unescaped spaces at the end
_ESCAPE_OR_SET = regex.compile(r"\\.|\[(?P<negation>[!^]?+)(?P<members>\]?+(?:\[:\w+:\]|\\.|[^\]\\])*+)\]")
_MEMBER = re.compile(r"\[:(?P<name>\w+):\]|\\?(?P<first>.)(?:-\\?(?P<last>.))?")
_NAMED_SETS = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "blank": " \t",
    "digit": string.digits,
    "graph": string.ascii_letters + string.digits + string.punctuation,
    "lower": string.ascii_lowercase,
    "print": string.ascii_letters + string.digits + string.punctuation + " ",
    "punct": string.punctuation,
    "space": string.whitespace,
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}
_END = "$"  # after a name and its glob, so that pathspec strips no white space from the glob


class Rule:
    """One pattern. A line that is none raises `ValueError`.

    pathspec matches each name of a path by itself. Given a whole path, it also matches all under a matching folder,
    so that `!src` would bring back `src/build`.
    """

    def __init__(self, line: str, ignore_case: bool = False) -> None:
        pattern = _SIGNIFICANT.findall(_as_bytes(line))[0]
        self.ignores = not pattern.startswith("!")
        self._only_folders = pattern.endswith("/")
        pattern = pattern.removeprefix("!").removesuffix("/")
        if not pattern or (len(pattern) - len(pattern.rstrip("\\"))) % 2:
            raise ValueError(line)
        self._is_anchored = "/" in pattern
        globs = _ESCAPE_OR_SET.sub(_spelled_out, pattern).removeprefix("/").split("/")
        if _is_any_depth(globs[-1]):  # `d/**` is what lies in `d`, and not `d` itself
            globs[-1:] = ["**", "*"]
        self._globs = [None if _is_any_depth(glob) else _compiled(glob, ignore_case) for glob in globs]

    def matches(self, names: Sequence[str], is_folder: bool) -> bool:
        """Whether the pattern names the entry that `names` lead to from the folder of its file."""
        if self._only_folders and not is_folder:
            return False
        names = names if self._is_anchored else names[-1:]
        depths = [0]  # how many names the globs so far can have matched
        for glob in self._globs:
            if glob is None:
                depths = list(range(depths[0], len(names) + 1))
            else:
                depths = [depth + 1 for depth in depths if depth < len(names) and glob.match(names[depth] + _END)]
            if not depths:
                return False
        return depths[-1] == len(names)


class RuleFile:
    """The patterns that start from one folder. As in git, a line that is no pattern matches nothing."""

    def __init__(self, folder: Path, lines: Iterable[str], ignore_case: bool = False) -> None:
        self._depth = len(folder.parts)
        self._rules = [Rule(line, ignore_case) for line in lines if not line.startswith("#") and is_pattern(line)]

    @classmethod
    def read(cls, path: Path, folder: Path, ignore_case: bool = False) -> "RuleFile":
        """A file that is missing or cannot be read has no patterns."""
        try:
            text = os.fsdecode(path.read_bytes()) if path.is_file() else ""
        except (OSError, UnicodeDecodeError):
            text = ""
        return cls(folder, re.split(r"\r?\n|\r\Z", text.removeprefix("\ufeff")), ignore_case)

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        """Whether the last pattern that matches an entry ignores it, or None if none matches."""
        if not self._rules:
            return None
        names = [_as_bytes(name) for name in path.parts[self._depth :]]
        return next((rule.ignores for rule in reversed(self._rules) if rule.matches(names, is_folder)), None)


def is_pattern(line: str) -> bool:
    try:
        Rule(line)
    except (ValueError, re.error):
        return False
    return True


def _as_bytes(text: str) -> str:
    """A character for each byte, since git's `?` stands for one byte."""
    return os.fsencode(text).decode("latin-1")


def _is_any_depth(glob: str) -> bool:
    return len(glob) > 1 and not glob.strip("*")


def _compiled(glob: str, ignore_case: bool) -> re.Pattern[str]:
    expression, _ = GitIgnoreSpecPattern.pattern_to_regex(f"/{glob}{_END}")
    if expression is None:
        raise ValueError(glob)
    return re.compile(expression, re.ASCII | (re.IGNORECASE if ignore_case else 0))


def _spelled_out(match: regex.Match) -> str:
    """A set in brackets as a plain list of characters. pathspec knows neither `[:digit:]` nor escapes there."""
    if match["members"] is None:
        return "/" if match[0] == "\\/" else match[0]
    members: set[str] = set()
    for member in _MEMBER.finditer(match["members"]):
        if member["name"]:
            members.update(_NAMED_SETS.get(member["name"], ""))
        else:
            members.add(member["first"])
            members.update(map(chr, range(ord(member["first"]), ord(member["last"] or member["first"]) + 1)))
    # `]` must come first and `-` last. NUL, which no name holds, keeps the others from the first place.
    order = sorted(members - {"/"} | {"\0"}, key=lambda character: (character != "]", character == "-", character))
    return f"[{match['negation']}{''.join(order)}]"
