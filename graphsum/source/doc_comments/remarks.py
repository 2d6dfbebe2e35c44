"""Lines of a comment that are not about what the function does: directives to tools, and notes of work to do."""

import re

from graphsum.source.doc_comments.marks import indentation
from graphsum.source.doc_comments.words import OPENING_WORDS, first_word, is_unfinished

_SWITCH = r"(?:disable|enable|ignore|suppress|restore|expect|nocheck|skip|off|on)"
_TOOLS = (
    r"(?:eslint|[tj]s[lh]int|jscs|istanbul|[cv]8|node:coverage|clang-format|ReSharper|[Dd]eepcode|rubocop|standard"
    r"|reek|steep|pylint|pyright|mypy|flake8|phpcs|CHECKSTYLE|CSOFF|CSON|spotless|revive|gocyclo|codeql|lgtm|coverity"
    r"|Stryker|swagger|rbs_inline|polyspace|flowlint(?:-next)?(?:-line)?)"
)
# Each needs the directive's own syntax, since prose may start with a tool's name.
_DIRECTIVES = (
    rf"@?(?!(?:re|un|de|auto|force|add|note|default)\b)[a-z][\w.]*(?:-[a-z]+){{0,2}}(?:-|: ?|_(?=suppress \[)){_SWITCH}"
    r"(?![\w']| (?:the|an?|this|it|if|when)\b)",  # biome-ignore, cspell:disable, fmt: off
    rf"{_TOOLS}(?: ?:\S|: \w+(?:=|$)|\[|-env\b| {_SWITCH}\b| [\w@/-]+ ?:|$)",
    r"(?:no(?:lint|qa|sec|semgrep|inspection)|NO(?:LINT\w*|SONAR|PMD|QA)|#nosec|LCOV_EXCL_\w+|GCOVR?_EXCL_\w+)\b"
    r"(?! [a-z]+s (?:are|were)\b)",
    r"skipcq: [A-Z]|USER CODE (?:BEGIN|END)\b|-V:*\d{3}|@[-+=a-z ]+@$",  # DeepSource, CubeMX, PVS-Studio, Splint
    r"@(?:ts-|flow\b|noflow\b|jsx\w*|rbs\b|refresh\b|codingStandards|noinspection\b)|\$Flow\w+|\$NON-NLS",
    r"[#@]__[A-Z_]+__|webpack[A-Z]\w+:|IWYU pragma:|lint -\w|PRQA S|LINT\.\w+|\*?INDENT-O\w+|(?:ARGS|VAR)(?:USED|ARGS)",
    r"(?:typed|frozen_string_literal|(?:en)?coding|warn_indent|shareable_constant_value): ?[\w-]+$|-\*-|vim?: ?\w+[= ]",
    r":(?!call-seq)(?:no\w+|doc|stopdoc|startdoc|enddoc|reek|yields?|args?|category|section|(?:singleton-)?method):(?!`)",
    r"ignore$|#(?:end)?region\b|(?:end)?region(?:$| [A-Z])|endregion\b|</?editor-fold|MARK:"
    r"|#?pragma(?::| (?![a-z]+s (?:are|were)\b))",
    r"(?:[@\\][{}]|\{\{\{|\}\}\})$|[@\\](?:cond|endcond)\b",
    r"(?:(?:static|virtual|override|inline|explicit|implicit|private|protected|public|const|async|export|local)\s*)++$",
)
_DIRECTIVE = re.compile("|".join(_DIRECTIVES))
_TRAILING_COMMENT = re.compile(r"(?<=\S) +(?:#|//) ?(?=\S)")
_TO_DO = re.compile(
    r"(?:<summary>\s*)?(?:TODO|FIXME|XXX|HACK|TBD|todo|fixme)\b(?! \w+s (?:are|were)\b| lists?\b)"
    r"|(?i:to-?do|fixme|hack|xxx)\s*(?:[:(-]|$)|BUG\s*[:(]|[@\\](?i:todo|fixme)\b"
)


def is_directive(line: str) -> bool:
    """Whether a line, without its comment marks, is a command to a linter, a compiler or an editor."""
    return bool(_DIRECTIVE.match(line.strip()))


def without_remarks(lines: list[str], name: str = "") -> list[str]:
    """A comment's lines without its directives and its notes of work to do. `name` is the function's."""
    kept: list[str] = []
    note: list[str] = []
    for line in lines:
        is_last_word = line.strip().isalpha() and line.islower() and bool(kept) and is_unfinished(kept[-1])
        if _TO_DO.match(line.strip()):
            note = [line]
            kept.append("")
        elif note and _continues_note(note, line, name):
            note.append(line)
        elif is_last_word or not is_directive(line):
            note = []
            kept.append(line)
    return kept


def without_trailing_directive(line: str) -> str:
    """A line of prose without a directive at its end, such as `# noqa: E501`."""
    mark = _TRAILING_COMMENT.search(line)
    is_trailing = mark and is_directive(line[mark.end() :]) and not is_unfinished(line[: mark.start()])
    return line[: mark.start()] if mark and is_trailing and not line.endswith(".") else line


def _continues_note(note: list[str], line: str, name: str) -> bool:
    word = first_word(line)
    if not line.strip() or line.lstrip().startswith(("@", "\\", "<")) or (name and word == name):
        return False
    if indentation(line) > indentation(note[0]) or is_unfinished(note[-1]):
        return True
    return not word.istitle() or (word in OPENING_WORDS and not word.startswith("Return"))
