"""A tree-sitter tree to the nodes that a model reads."""

import re
from functools import cache

import torch
from torch_geometric.data import Data
from tree_sitter import Node

from graphsum.io.definitions import ANNOTATIONS, is_string_statement, own_name

SYNTAX, TEXT, NAME = 0, 1, 2  # the values of node_kind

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


def syntax_graph(root: Node, function: Node | None, offset: int, bounds: tuple[int, int] | None = None) -> Data:
    """The tree under `root` in pre-order, without comments and punctuation.

    Args:
        function: The function whose name and signature are marked.
        offset: Added to every span.
        bounds: The bytes to read, where `root` reaches into a wrapper.
    """
    content, origin = root.text or b"", root.start_byte
    low, high = (min(max(byte, origin), root.end_byte) for byte in bounds or (origin, root.end_byte))
    name = own_name(function) if function else None
    name_start, name_end = (name.start_byte, name.end_byte) if name else (0, 0)
    signature_start, signature_end = _signature_bytes(function, name)

    tokens: list[str] = []
    rows: list[tuple[int, int, int, int, int, bool]] = []  # parent, depth, kind, start, end, in the signature
    # Each entry is a node, or None for text that no child covers. A stack, since trees nest thousands deep.
    pending: list[tuple[Node | None, int, int, int, int, bool]] = [(root, low, high, -1, 0, True)]
    while pending:
        node, start, end, parent, depth, essential = pending.pop()
        node_type = node.type if node else ""
        children = node.children if node else []
        essential = essential and node_type not in ANNOTATIONS
        in_signature = essential and signature_start <= start < signature_end
        if children and node_type in _TRANSPARENT and parent >= 0:
            index, depth = parent, depth - 1
        elif children or (node and (not node.is_named or node_type == "escape_sequence" or start == end)):
            index = len(tokens)
            is_escape = node_type == "escape_sequence"
            tokens.append(content[start - origin : end - origin].decode(errors="replace") if is_escape else node_type)
            rows.append((parent, depth, SYNTAX, start, end, in_signature))
        else:
            text = _leaf_text(content[start - origin : end - origin], node_type)
            if text or parent < 0:
                kind = SYNTAX if not text else NAME if name_start <= start < name_end else TEXT
                tokens.append(text or node_type)
                rows.append((parent, depth, kind, start, end, in_signature))
            continue

        kept: list[tuple[Node | None, int, int, int, int, bool]] = []
        covered = end if node_type == "raw_string_literal" else start  # Rust's r#" is no text
        for child in children:
            child_start, child_end = child.start_byte, child.end_byte
            if child_end <= low or child_start >= high or child_start == child_end:
                continue
            if child_start > covered and content[covered - origin : child_start - origin].strip(_BETWEEN):
                kept.append((None, covered, child_start, index, depth + 1, essential))
            covered = max(covered, child_end)
            if _is_read(child, node_type):
                kept.append((child, max(child_start, low), min(child_end, high), index, depth + 1, essential))
            if child.type == "=" and "parameter" in node_type:
                essential = False  # a default value can be of any size
        if children and content[covered - origin : end - origin].strip(_BETWEEN):
            kept.append((None, covered, end, index, depth + 1, essential))
        pending.extend(reversed(kept))

    columns = torch.tensor(rows).t()
    return Data(
        num_nodes=len(tokens),
        node_token=tokens,
        edge_index=torch.stack([columns[0, 1:], torch.arange(1, len(tokens))]),
        node_position=columns[1].clone(),
        node_kind=columns[2].clone(),
        node_span=(columns[3:5].t() + offset).contiguous(),
        signature_mask=columns[5].bool(),
    )


def _signature_bytes(function: Node | None, name: Node | None) -> tuple[int, int]:
    if function is None:
        return 0, 0
    body = function.child_by_field_name("body")
    return min(function.start_byte, (name or function).start_byte), body.start_byte if body else function.end_byte


def _leaf_text(content: bytes, node_type: str) -> str:
    text = content.decode(errors="replace")
    if node_type == "preproc_arg":
        text = _MACRO_COMMENT.sub(lambda match: match[1] or "", text).strip()
    # Line ends and indentation inside a string depend on how the file was saved and where it was cut.
    return _LINE_BREAK.sub("\n", text) if "\n" in text or "\r" in text else text


def _is_read(child: Node, parent_type: str) -> bool:
    child_type = child.type
    if not child.is_named:
        return _says_something(child_type, parent_type)
    if child_type in _UNREAD or child_type.endswith("comment"):
        return False
    if child_type == "expression_statement":
        return not is_string_statement(child)
    if child_type == "string" and parent_type == "ERROR":
        return not (child.text or b"").endswith((b'"""', b"'''"))  # a broken function's docstring
    return not (child_type.endswith("attribute_item") and _DOC_ATTRIBUTE.match(child.text or b""))


@cache
def _says_something(token: str, parent_type: str) -> bool:
    """Whether an unnamed node is an operator or a keyword that its parent's type does not imply."""
    if token == ":":
        return "slice" in parent_type  # a[1:] is not a[:1]
    if token == ".":
        return parent_type == "binary_expression"  # PHP's concatenation
    if token in _ANGLE_BRACKETS:
        return not any(word in parent_type for word in ("argument", "parameter", "jsx", "bracketed"))
    return token not in _PUNCTUATION and token not in parent_type.split("_")
