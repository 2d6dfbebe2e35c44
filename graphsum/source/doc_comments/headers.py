"""Lines that repeat a function's name or signature before the description starts."""

import re

from graphsum.source.doc_comments.marks import indentation
from graphsum.source.doc_comments.words import LINKING_WORDS

_LABEL = re.compile(r"(?i:function|method|name|routine)(?: name)?\s*:\s*[\w:.~]+(?:\(.*\))?$|NAME:?$")
_NAME = re.compile(
    r"(?P<before>\w+(?:, ?\w+)* = |(?:[a-z_][\w:<>]*[ *&]+){1,3}?)??(?P<name>[\w$~]++(?:(?:::|[.#])[\w$~]++)*+[?!]?)"
)
_DASH = re.compile(r"(?:\s+[-\u2013\u2014]+|\s*:|\s*--+)(?:\s+|$)")
_RESULT = re.compile(r"\s*(?:const\s*)?(?:[;.]?$|(?:-+>|=>|#=>|<==>|\u2192)|: ?\S+$)")
_ANNOTATIONS = re.compile(r"(?:\([\w -]+\)\s*)+:?")  # gtk-doc's, as in `name: (skip)`
_LONGEST_SIGNATURE = 20  # lines


def after_header(lines: list[str], index: int, name: str) -> tuple[int, str] | None:
    """If a header starts at a line: the index of its last line, and the description that follows on that line."""
    text = lines[index].strip()
    if text.strip(":") == "call-seq" or text.startswith(("call-seq:", ":call-seq:")):
        margin = indentation(lines[index])
        while index + 1 < len(lines) and (indentation(lines[index + 1]) > margin or _is_call(lines[index + 1])):
            index += 1
        return index, ""
    if _LABEL.match(text):
        return index, ""
    head = next((head for head in _heads(text) if head["name"].endswith(name) or not head["before"]), None)
    if head is None:
        return None
    rest = text[head.end() :]
    is_own_name = re.split(r"::|[.#]", head["name"])[-1] == name
    following = lines[index + 1] if index + 1 < len(lines) else ""
    has_parameters = rest.startswith("(") or (is_own_name and rest.startswith(" (") and not head["before"])
    if has_parameters:
        closed = _after_brackets(lines, index, rest)
        if closed is None:
            return None
        index, rest = closed
    if is_own_name and not head["before"] and (dash := _DASH.match(rest)):
        rest = rest[dash.end() :]
        return index, "" if _ANNOTATIONS.fullmatch(rest) else rest
    if has_parameters and _RESULT.match(rest):
        is_signature = is_own_name or ">" in rest
        has_more = any(line.strip() for line in lines[index + 1 : index + 3])
        is_clear = not head["before"] or "=" in head["before"] or has_more
        return (index, rest.partition(" -- ")[2]) if (is_signature and is_clear) or (has_more and not rest) else None
    if rest or head["before"]:
        return None
    # A sentence may also be wrapped after its first word.
    is_wrapped = following.lstrip()[:1].islower() and indentation(following) <= indentation(lines[index])
    is_set_off = indentation(following) > indentation(lines[index]) and re.search(r"_|[a-z][A-Z]", text)
    return (index, "") if (is_own_name and not is_wrapped) or is_set_off else None


def _heads(text: str) -> list[re.Match[str]]:
    """The readings of a line's start as a name: after a type or an assignment and before a bracket, and alone."""
    typed = _NAME.fullmatch(text.partition("(")[0][:200]) if "(" in text else None
    if typed and LINKING_WORDS.intersection((typed["before"] or "").split()) and "=" not in typed["before"]:
        typed = None
    return [head for head in (typed, _NAME.match(text[:200])) if head]


def _is_call(line: str) -> bool:
    return bool(re.search(r"->|=>", line))


def _after_brackets(lines: list[str], index: int, rest: str) -> tuple[int, str] | None:
    depth = 0
    for row, text in enumerate([rest, *lines[index + 1 : index + _LONGEST_SIGNATURE]], start=index):
        for bracket in re.finditer(r"[()]", text):
            depth += 1 if bracket[0] == "(" else -1
            if depth == 0:
                return row, text[bracket.end() :]
    return None
