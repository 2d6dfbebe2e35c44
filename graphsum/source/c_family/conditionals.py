"""`#if` and its branches. The grammars read them only around whole statements and declarations."""

import re
from dataclasses import dataclass

from graphsum.source.c_family.tokens import Tokens
from graphsum.source.view import View

_DIRECTIVE = re.compile(r"#\s*(\w*)")
_NEVER = re.compile(r"#\s*if\s+(?:0|false)\s*(?:/[/*]|$)")
_DEPTH = {"{": 1, "(": 1, "}": -1, ")": -1}
_BOUNDARIES = ("", ";", "{", "}")
_CLAUSES = ("else", "catch", "finally")


@dataclass
class _Branch:
    directive: int | None  # None where the text starts inside the branch
    first: int  # its place among the tokens that are kept
    depth: int = 0
    has_block: bool = False


def resolve_conditionals(tokens: Tokens, view: View) -> Tokens:
    """The code without its directives, which are blanked. Where a conditional's branches cannot follow each other,
    so are all but one."""
    kept: list[int] = []
    stack = [[_Branch(None, 0)]]
    for number, text in enumerate(tokens.texts):
        directive = _DIRECTIVE.match(text) if text.startswith("#") else None
        if directive is None:
            kept.append(number)
            if text in _DEPTH:
                stack[-1][-1].depth += _DEPTH[text]
                stack[-1][-1].has_block |= text == "{"
            continue
        view.blank(tokens.starts[number], tokens.end(number))
        if directive[1].startswith("if"):
            stack.append([_Branch(number, len(kept))])
        elif directive[1].startswith("el"):
            stack[-1].append(_Branch(number, len(kept)))
        elif directive[1] == "endif":
            branches = stack.pop()
            stack = stack or [[_Branch(None, 0)]]
            for branch in _resolve(tokens, view, branches, number, kept):
                stack[-1][-1].depth += branch.depth
                stack[-1][-1].has_block |= branch.has_block
    return tokens.taking(kept)


def _resolve(tokens: Tokens, view: View, branches: list[_Branch], endif: int, kept: list[int]) -> list[_Branch]:
    """Blank what must go of one conditional, take that out of `kept`, and give the branches that stay."""
    texts = tokens.texts
    ends = [*(branch.first for branch in branches[1:]), len(kept)]
    filled = [(branch.first, end) for branch, end in zip(branches, ends, strict=True) if branch.first < end]
    before = texts[kept[branches[0].first - 1]] if branches[0].first else ""
    is_balanced = not any(branch.depth for branch in branches)
    is_ended = all(texts[kept[end - 1]] in (";", "}") for _, end in filled)
    continues = any(texts[kept[first]] in _CLAUSES for first, _ in filled)
    is_whole = is_balanced and is_ended and not continues and branches[0].directive is not None
    if is_whole and before in _BOUNDARIES and texts[endif + 1] not in (*_CLAUSES, "{", ";", ",", ")"):
        return branches

    directives = [*(branch.directive for branch in branches), endif]
    is_dead = directives[0] is not None and _NEVER.match(texts[directives[0]]) is not None
    has_definitions = is_balanced and not continues and before != ")" and any(each.has_block for each in branches)
    if not is_dead and (has_definitions or len(branches) == 1 or (is_whole and before == ":")):
        return branches
    chosen = 1 if is_dead else 0
    for place in reversed(range(len(branches))):
        if place != chosen and branches[place].first < ends[place]:
            view.blank(tokens.starts[kept[branches[place].first]], tokens.starts[directives[place + 1] or 0])
            del kept[branches[place].first : ends[place]]
    return branches[chosen : chosen + 1]
