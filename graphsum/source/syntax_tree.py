"""A tree-sitter tree to the nodes that a model reads."""

import re
from functools import cache

import numpy as np
from tree_sitter import Node

from graphsum.graph.graph import NAME, SYNTAX, TEXT, Graph
from graphsum.source.definitions import ANNOTATIONS, body_of, is_string_statement, own_name

_Entry = tuple[Node | None, str, int, int, int, int, bool]

_PUNCTUATION = frozenset({*"()[]{},;\"'`$\n\0", '"""', "${", "#{", "::", "end", '@"', 'R"', "<?php", "?>"})
_ANGLE_BRACKETS = frozenset({"<", ">", "</", "/>"})
_UNREAD = frozenset({
    "empty_statement", "hash_bang_line", "interpolation_brace", "interpolation_quote", "interpolation_start",
    "line_continuation", "php_end_tag", "php_tag", "preproc_endregion", "preproc_region", "raw_string_delimiter",
    "raw_string_end", "raw_string_start", "shebang", "string_end", "string_start",
})  # fmt: skip
# Their children say all there is to say, and take their place.
_TRANSPARENT = frozenset({"modifiers", "statement_list", "string_content", "variable_name"})
_BETWEEN = b" \t\r\n\f\v\\;\"'#"  # what grammars leave between children, other than text
_MACRO_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|//.*|/\*(?s:.*?)(?:\*/|$)""")
_DOC_ATTRIBUTE = re.compile(rb"#!?\[\s*doc\b")
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")


def syntax_graph(
    root: Node, function: Node | None, offset: int, bounds: tuple[int, int] | None = None, all_tokens: bool = False
) -> Graph:
    """The tree under `root` in pre-order, without comments and punctuation.

    Args:
        function: The function whose name and signature are marked.
        offset: Added to every span.
        bounds: The bytes to read, where `root` reaches into a wrapper.
        all_tokens: Keep punctuation and every keyword.
    """
    content = root.text or b""
    origin = root.start_byte
    low, high = (min(max(byte, origin), root.end_byte) for byte in bounds or (origin, root.end_byte))
    if bounds and low > bounds[1]:  # the root of an empty text lies after the line end that the parser was given
        low = high = bounds[1]
    name = own_name(function) if function else None
    name_start, name_end = (name.start_byte, name.end_byte) if name else (0, 0)
    signature_start, signature_end = _signature_bytes(function, name)

    tokens: list[str] = []
    rows: list[int] = []  # for each node: parent, depth, kind, start, end, whether it is in the signature
    # Each entry is a node, or None for text that no child covers. A stack, since trees nest thousands deep.
    pending: list[_Entry] = [(root, root.type, low, high, -1, 0, True)]
    while pending:
        node, node_type, start, end, parent, depth, essential = pending.pop()
        children = node.children if node and node.child_count else None
        essential = essential and node_type not in ANNOTATIONS
        in_signature = essential and signature_start <= start < signature_end
        if not children:
            if node and (not node.is_named or start == end) and node_type != "escape_sequence":
                text = node_type
                kind = SYNTAX
            else:
                text = _leaf_text(content[start - origin : end - origin], node_type)
                is_text = text and node_type != "escape_sequence"
                kind = SYNTAX if not is_text else NAME if name_start <= start < name_end else TEXT
            if text or parent < 0:
                tokens.append(text or node_type)
                rows += (parent, depth, kind, start, end, in_signature)
            continue
        if node_type not in _TRANSPARENT or parent < 0:
            rows += (parent, depth, SYNTAX, start, end, in_signature)
            parent = len(tokens)
            depth = depth + 1
            tokens.append(node_type)

        kept: list[_Entry] = []
        covered = end if node_type == "raw_string_literal" else start  # Rust's r#" is no text
        for child in children:
            first, last = child.byte_range
            if last <= low or first >= high or first == last:
                continue
            if first > covered and content[covered - origin : first - origin].strip(_BETWEEN):
                kept.append((None, "", covered, first, parent, depth, essential))
            if last > covered:
                covered = last
            child_type = child.type
            is_read = _is_read(child_type, child.is_named, node_type, all_tokens)
            if is_read or (is_read is None and not _is_documentation(child)):
                first = low if first < low else first
                last = high if last > high else last
                kept.append((child, child_type, first, last, parent, depth, essential))
            if child_type == "=" and "parameter" in node_type:
                essential = False  # a default value can be of any size
        if covered < end and content[covered - origin : end - origin].strip(_BETWEEN):
            kept.append((None, "", covered, end, parent, depth, essential))
        pending += kept[::-1]

    columns = np.array(rows, np.int64).reshape(-1, 6).T
    return Graph(
        kind="syntax-tree",
        node_token=tokens,
        edge_index=np.stack([columns[0, 1:], np.arange(1, len(tokens))]),
        node_position=columns[1].copy(),
        node_kind=columns[2].copy(),
        node_span=np.ascontiguousarray(columns[3:5].T + offset),
        signature_mask=columns[5].astype(bool),
        all_tokens=all_tokens,
    )


def _signature_bytes(function: Node | None, name: Node | None) -> tuple[int, int]:
    if function is None:
        return 0, 0
    body = body_of(function)
    return min(function.start_byte, (name or function).start_byte), body.start_byte if body else function.end_byte


def _leaf_text(content: bytes, node_type: str) -> str:
    text = content.decode(errors="replace")
    if node_type == "preproc_arg":
        text = _MACRO_COMMENT.sub(lambda match: match[1] or "", text).strip()
    # Line ends and indentation inside a string depend on how the file was saved and where it was cut.
    return _LINE_BREAK.sub("\n", text) if "\n" in text or "\r" in text else text


@cache
def _is_read(node_type: str, is_named: bool, parent_type: str, all_tokens: bool) -> bool | None:
    """None where that depends on whether the node is documentation."""
    if not is_named:
        return not node_type.isspace() if all_tokens else _says_something(node_type, parent_type)
    if (node_type in _UNREAD and not (all_tokens and "string_" in node_type)) or node_type.endswith("comment"):
        return False
    is_loose_string = node_type == "string" and parent_type == "ERROR"
    return (
        None if is_loose_string or node_type.endswith("attribute_item") or node_type == "expression_statement" else True
    )


def _is_documentation(node: Node) -> bool:
    if node.type == "expression_statement":
        return is_string_statement(node)
    if node.type == "string":
        return (node.text or b"").endswith((b'"""', b"'''"))  # a broken function's docstring
    return bool(_DOC_ATTRIBUTE.match(node.text or b""))


def _says_something(token: str, parent_type: str) -> bool:
    """Whether an unnamed node is an operator or a keyword that its parent's type does not imply."""
    if token == ":":
        return "slice" in parent_type  # a[1:] is not a[:1]
    if token == ".":
        return parent_type == "binary_expression"  # PHP's concatenation
    if token in _ANGLE_BRACKETS:
        return not any(word in parent_type for word in ("argument", "parameter", "jsx", "bracketed"))
    return token not in _PUNCTUATION and token not in parent_type.split("_")
