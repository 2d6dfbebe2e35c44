"""A comment's text without its marks, margins and box."""

import re

_LINE_MARK = re.compile(r"\s*(?://[/!]?(?!/)|##?(?!#))")
_OPENING = re.compile(r"^/\*(?:[*!](?!\*)|\+\+$)?|^=begin\b.*|^=end\b.*")
_MARGIN = re.compile(r"^\s*\*(?:\*(?=\s|$))?")
_LEFT_EDGE = re.compile(r"^\s*\|")
_RIGHT_EDGE = re.compile(r"\s(?:\*{1,2}|#{1,2}|//|\|)$")


def comment_lines(comment: str) -> list[str]:
    """The lines of a comment or of a run of comments. They keep their indentation, and rules stay as lines."""
    lines = [line.rstrip() for line in comment.expandtabs().splitlines()]
    if comment.startswith(("/*", "=begin")):
        lines = _block_lines(lines)
    else:
        lines = [line[mark.end() :] if (mark := _LINE_MARK.match(line)) else line for line in lines]
    texts = [line for line in lines if any(map(str.isalnum, line))]
    # One line that ends in a star may be about a pointer. In a box all do, or a rule is drawn around them.
    is_ruled = any(len(line.strip()) > 3 and not any(map(str.isalnum, line)) for line in lines)
    if (len(texts) > 1 or is_ruled) and all(_RIGHT_EDGE.search(line) for line in texts):
        lines = [_RIGHT_EDGE.sub("", line).rstrip() for line in lines]
        if all(line.count("|") == 2 and _LEFT_EDGE.match(line) for line in texts):  # a table's rows have more
            lines = [_LEFT_EDGE.sub("", line) for line in lines]
    return lines


def _block_lines(lines: list[str]) -> list[str]:
    inner = [line.lstrip() for line in lines[1:] if line.strip() not in ("", "*/")]
    # Without a margin, a star at a line's start is emphasis or a list's bullet.
    has_margin = 2 * sum(line.startswith("*") for line in inner) >= len(inner)
    result = []
    for line in lines:
        if line.endswith("*/"):
            line = line[:-2] if line.endswith("***/") else line[:-2].removesuffix("*")
        if opening := _OPENING.match(line):
            line = line[opening.end() :]
        elif has_margin:
            line = _MARGIN.sub("", line)
        result.append(line.rstrip())
    return result


def indentation(line: str) -> int:
    """How many characters of white space a line starts with."""
    return len(line) - len(line.lstrip())
