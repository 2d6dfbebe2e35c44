"""A tree-sitter tree to the nodes that a model reads."""

import re
import struct
from dataclasses import dataclass, field

import numpy as np
from tree_sitter import Node

from graphsum.graph.fields import Field
from graphsum.graph.graph import NAME, SYNTAX, TEXT, Graph, edges_between
from graphsum.graph.written import SOURCE_CODE, written_code
from graphsum.source.definitions import ANNOTATIONS, body_of, is_string_statement, own_name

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
_INNER_DOC_MARKS = (b"//!", b"/*!")  # Rust's, with which a comment documents the function around it
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")


@dataclass(slots=True)
class _Rule:
    """How to read one type of node under one type of parent. It is worked out once, and not for each node.

    Attributes:
        leaf_type: Its `node_type` as a leaf. Empty for its parent's.
        takes_field: It stands for its parent, as the name in PHP's `$name` does.
        is_loose: It is a name in a Rust macro's arguments, which the grammar leaves as loose tokens.
        is_read: None where that depends on whether the node is documentation.
        is_keyword: Its type is all its text, as for an operator too.
        starts_default: It is the `=` before a parameter's default value.
        children: The rules of its children so far, by their `kind_id`.
    """

    type: str
    leaf_type: str = ""
    takes_field: bool = False
    is_loose: bool = False
    is_read: bool | None = True
    is_comment: bool = False
    is_keyword: bool = False
    is_annotation: bool = False
    is_transparent: bool = False
    starts_default: bool = False
    children: dict[int, "_Rule"] = field(default_factory=dict)


_GAP = _Rule("")  # for text that no child covers


class Rules:
    """What is read of the trees of one grammar.

    Args:
        all_tokens: Keep punctuation and every keyword.
    """

    def __init__(self, all_tokens: bool = False) -> None:
        self.all_tokens = all_tokens
        self._by_parent: dict[str, dict[int, _Rule]] = {}

    def of(self, node: Node, parent_type: str) -> _Rule:
        known = self._by_parent.setdefault(parent_type, {})
        if node.kind_id not in known:
            is_variable = parent_type == "variable_name" and node.is_named
            known[node.kind_id] = _Rule(
                node.type,
                leaf_type=parent_type if is_variable else node.type,
                takes_field=is_variable,
                is_loose=parent_type == "token_tree" and node.type == "identifier",
                is_read=_is_read(node.type, node.is_named, parent_type, self.all_tokens),
                is_comment=node.type.endswith("comment"),
                is_keyword=not node.is_named,
                is_annotation=node.type in ANNOTATIONS,
                is_transparent=node.type in _TRANSPARENT,
                starts_default=node.type == "=" and "parameter" in parent_type,
                children=self._by_parent.setdefault(node.type, {}),
            )
        return known[node.kind_id]


def syntax_graph(
    root: Node,
    function: Node | None,
    rules: Rules,
    offset: int = 0,
    bounds: tuple[int, int] | None = None,
    content: bytes | None = None,
    indentation: int = 0,
) -> Graph:
    """The tree under `root` in pre-order, without comments and punctuation.

    Args:
        function: The function whose name and signature are marked.
        rules: Those for the tree's grammar.
        offset: Added to every span.
        bounds: The bytes to read, where `root` reaches into a wrapper.
        content: The whole source as it is written, where the parser was given a mended one.
        indentation: What the first line has lost, in a language in which the others must line up with it.
    """
    origin = root.start_byte
    low, high = (min(max(byte, origin), root.end_byte) for byte in bounds or (origin, root.end_byte))
    if bounds and low > bounds[1]:  # the root of an empty text lies after the line end that the parser was given
        low = high = bounds[1]
    documentation = [] if function else _leading_comments(root, low, high)
    labels, rows = _walk(root, function, rules, low, high, documentation)
    code = (root.text or b"")[low - origin : high - origin] if content is None else content[low:high]
    tokens = labels[::3]

    columns = np.frombuffer(struct.pack(f"{len(rows)}q", *rows), np.int64).reshape(-1, 6).T  # thrice np.array's speed
    return Graph(
        kind="syntax-tree",
        node_token=tokens,
        edge_index=edges_between(columns[0, 1:], np.arange(1, len(tokens))),
        node_position=columns[1].copy(),
        node_kind=columns[2].copy(),
        node_type=labels[1::3],
        node_field=labels[2::3],
        node_span=columns[3:5].T.copy() + offset,
        signature_mask=columns[5].astype(bool),
        all_tokens=rules.all_tokens,
        fields={SOURCE_CODE: Field(written_code(code, documentation, indentation))},
    )


def _leading_comments(root: Node, low: int, high: int) -> list[tuple[int, int]]:
    """Their spans, counted from `low`. They may document the function that follows."""
    spans = []
    node = root.first_child_for_byte(low) if root.child_count else None
    while node and node.type.endswith("comment") and node.start_byte < high:
        spans.append((max(node.start_byte, low) - low, min(node.end_byte, high) - low))
        node = node.next_sibling
    return spans


def _walk(
    root: Node, function: Node | None, rules: Rules, low: int, high: int, documentation: list[tuple[int, int]]
) -> tuple[list[str], list[int]]:
    """Each node's token, type and field, and its parent, depth, kind, start, end and whether it is in the signature.

    Both are laid end to end. This loop is most of the time that reading code takes, so it keeps its state in local
    variables. The spans of all that may document the function, counted from `low`, are added to `documentation`:
    docstrings, and the comments before its name or after its end.
    """
    content = root.text or b""
    origin = root.start_byte
    name = own_name(function) if function else None
    name_start, name_end = name.byte_range if name else (0, 0)
    signature_start, signature_end = _signature_bytes(function, name)
    own_start, own_end = (name_start or signature_start, function.end_byte) if function else (low, high)
    labels: list[str] = []
    rows: list[int] = []

    def add_leaf(rule: _Rule, field: str, start: int, end: int, parent: int, depth: int, in_signature: bool) -> None:
        is_escape = rule.type == "escape_sequence"
        if (rule.is_keyword or start == end) and not is_escape:
            text = rule.type
            kind = SYNTAX
        else:
            text = content[start - origin : end - origin].decode("utf-8", "replace")
            if "\n" in text or "\r" in text or rule.type == "preproc_arg":
                text = _cleaned(text, rule.type)
            kind = SYNTAX if is_escape or not text else NAME if name_start <= start < name_end else TEXT
        if text or parent < 0:
            labels.extend((text or rule.type, rule.leaf_type or outer.type, field))
            rows.extend((parent, depth, kind, start, end, in_signature))

    def add_gap(start: int, end: int, parent: int, depth: int, essential: bool) -> None:
        add_leaf(_GAP, "", start, end, parent, depth, essential and signature_start <= start < signature_end)

    cursor = root.walk()
    # Of the node whose children are being read: its rule, its end, and how far they have covered it.
    outer = rules.of(root, parent_type="")
    outer_end = high
    covered = high if outer.type == "raw_string_literal" else low  # Rust's r#" is no text
    essential = not outer.is_annotation
    in_signature = essential and signature_start <= low < signature_end
    if not cursor.goto_first_child():
        add_leaf(outer, "", low, high, -1, 0, in_signature)
        return labels, rows
    labels += (outer.type, outer.type, "")
    rows += (-1, 0, SYNTAX, low, high, in_signature)
    parent = 0
    depth = 1
    passed_on = ""  # the field of the last transparent node
    above: list[tuple[_Rule, int, int, int, int, bool]] = []  # a stack, since trees nest thousands deep

    while True:
        node: Node = cursor.node  # type: ignore[assignment]
        start = node.start_byte
        end = node.end_byte
        if low < end and start < high and start < end:
            if start < low:
                start = low
            if end > high:
                end = high
            if start > covered and content[covered - origin : start - origin].strip(_BETWEEN):
                add_gap(covered, start, parent, depth, essential)
            if end > covered:
                covered = end
            rule = outer.children.get(node.kind_id) or rules.of(node, outer.type)
            is_essential = essential and not rule.is_annotation
            if rule.starts_default:
                essential = False  # a default value can be of any size
            if rule.is_read or (rule.is_read is None and not _is_documentation(node)):
                in_signature = is_essential and signature_start <= start < signature_end
                field = passed_on if rule.takes_field else cursor.field_name or ""
                if rule.is_loose:
                    field = _loose_field(content[max(0, start - origin - 2) : start - origin])
                if cursor.goto_first_child():
                    above.append((outer, outer_end, covered, parent, depth, essential))
                    if rule.is_transparent:
                        passed_on = field
                    else:
                        rows += (parent, depth, SYNTAX, start, end, in_signature)
                        parent = len(labels) // 3
                        depth += 1
                        labels += (rule.type, rule.type, field)
                    outer = rule
                    outer_end = end
                    covered = end if rule.type == "raw_string_literal" else start
                    essential = is_essential
                    continue
                add_leaf(rule, field, start, end, parent, depth, in_signature)
            elif rule.is_read is None or (
                rule.is_comment
                and (not own_start <= start < own_end or content.startswith(_INNER_DOC_MARKS, start - origin))
            ):
                documentation.append((start - low, end - low))
        while not cursor.goto_next_sibling():
            if covered < outer_end and content[covered - origin : outer_end - origin].strip(_BETWEEN):
                add_gap(covered, outer_end, parent, depth, essential)
            if not above:
                return labels, rows
            cursor.goto_parent()
            outer, outer_end, covered, parent, depth, essential = above.pop()


def _loose_field(before: bytes) -> str:
    """The field that a name after these two bytes has outside a macro. Nothing else tells `a.b` from `a, b`."""
    if before == b"::":
        return "name"
    return "field" if before.endswith(b".") and before != b".." else ""


def _signature_bytes(function: Node | None, name: Node | None) -> tuple[int, int]:
    if function is None:
        return 0, 0
    body = body_of(function)
    return min(function.start_byte, (name or function).start_byte), body.start_byte if body else function.end_byte


def _cleaned(text: str, node_type: str) -> str:
    if node_type == "preproc_arg":
        text = _MACRO_COMMENT.sub(lambda match: match[1] or "", text).strip()
    # Line ends and indentation inside a string depend on how the file was saved and where it was cut.
    return _LINE_BREAK.sub("\n", text)


def _is_read(node_type: str, is_named: bool, parent_type: str, all_tokens: bool) -> bool | None:
    """None where that depends on whether the node is documentation."""
    if not is_named:
        return not node_type.isspace() if all_tokens else says_something(node_type, parent_type)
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


def says_something(token: str, parent_type: str) -> bool:
    """Whether an unnamed node is an operator or a keyword that its parent's type does not imply."""
    if token == ":":
        return "slice" in parent_type  # a[1:] is not a[:1]
    if token == ".":
        return parent_type == "binary_expression"  # PHP's concatenation
    if token in _ANGLE_BRACKETS:
        return not any(word in parent_type for word in ("argument", "parameter", "jsx", "bracketed"))
    return token not in _PUNCTUATION and token not in parent_type.split("_")
