"""Functions inside Rust's macros, whose arguments the grammar reads only as tokens."""

from collections.abc import Iterator

from tree_sitter import Node

from graphsum.source.definitions import is_comment
from graphsum.source.grammars import Grammar
from graphsum.source.view import View

_ITEM_MACROS = """
    (source_file (macro_invocation) @macro)
    (declaration_list (macro_invocation) @macro)
    (source_file (expression_statement (macro_invocation)) @macro)
"""
_HOLDS_FUNCTIONS = (b"impl", b"trait", b"mod")
_MODIFIERS = (b"pub", b"async", b"unsafe", b"const", b"default", b"extern", b"#")


def open_macros(grammar: Grammar, root: Node, view: View) -> bool:
    """Of each macro that stands for items, as `cfg_if! { … }` does, leave only the functions and the `impl`,
    `trait` and `mod` blocks that hold some. Says whether there was any."""
    is_changed = False
    for macro in grammar.captures(_ITEM_MACROS, root).get("macro", []):
        items = list(_items(macro)) if b"fn" in (macro.text or b"") else []
        if items:
            is_changed = True
            view.blank(macro.start_byte, macro.end_byte)
            for start, end in items:
                view.restore(start, end)
    return is_changed


def functions_in_tokens(grammar: Grammar, root: Node) -> int:
    """How many functions are still only tokens, as those in `macro_rules!` and `quote!` are."""
    trees = grammar.captures('(token_tree "fn") @tree (token_repetition "fn") @tree', root).get("tree", [])
    return sum(
        _is_function(children, place) and _body_after(children, place) is not None
        for children in (tree.children for tree in set(trees))
        for place in range(len(children))
    )


def _items(macro: Node) -> Iterator[tuple[int, int]]:
    pending = [macro]
    while pending:
        children = pending.pop().children
        place = 0
        while place < len(children):
            is_block = not children[place].child_count and children[place].text in _HOLDS_FUNCTIONS
            body = _body_after(children, place) if is_block or _is_function(children, place) else None
            if body is not None and (not is_block or b"fn " in (children[body].text or b"")):
                yield children[_first_of_item(children, place)].start_byte, children[body].end_byte
                place = body
            elif children[place].type in ("token_tree", "macro_invocation"):
                pending.append(children[place])
            place += 1


def _is_function(children: list[Node], place: int) -> bool:
    """`fn(u8)` is a type."""
    return children[place].type == "fn" and children[place + 1].type != "token_tree"


def _body_after(children: list[Node], keyword: int) -> int | None:
    for place in range(keyword + 1, len(children)):
        if children[place].type == ";":
            return None
        if _opens_with(children[place], "{"):
            return place
    return None


def _first_of_item(children: list[Node], keyword: int) -> int:
    """An item starts with its comments, attributes and modifiers."""
    first = keyword
    while first > 1:
        before = children[first - 1]
        is_argument = before.type in ("token_tree", "string_literal") and not _opens_with(before, "{")
        if is_argument and children[first - 2].text in _MODIFIERS:
            first -= 2
        elif is_comment(before) or (not before.child_count and before.text in _MODIFIERS):
            first -= 1
        else:
            break
    return first


def _opens_with(node: Node, bracket: str) -> bool:
    return node.type == "token_tree" and (first := node.child(0)) is not None and first.type == bracket
