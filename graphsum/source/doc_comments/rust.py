"""Rust's documentation, which the compiler gathers from comments and attributes."""

import re

from tree_sitter import Node

from graphsum.source.definitions import text_of

_DOC_ATTRIBUTE = re.compile(r"#!?\[\s*(?:cfg_attr\s*\(.*?,\s*)?doc\s*=\s*", re.DOTALL)
_RAW_STRING = re.compile(r'r(#*)"(.*?)"\1', re.DOTALL)
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_ESCAPE = re.compile(r"\\(?:\r?\n\s*|(.))")
_INNER_MARKS = {"//!": "///", "/*!": "/**"}


def doc_attribute(attribute: Node) -> str | None:
    """The text of `#[doc = …]`, or None for any other node. A macro's text is unknown, so a tag stands for it."""
    source = text_of(attribute)
    head = _DOC_ATTRIBUTE.match(source)
    if head is None:
        return None
    if raw := _RAW_STRING.match(source, head.end()):
        return raw[2]
    if string := _STRING.match(source, head.end()):
        return _ESCAPE.sub(lambda escape: {None: "", "n": "\n", "t": " "}.get(escape[1], escape[1]), string[1])
    return "@inheritDoc"


def inner_comments(function: Node) -> list[str]:
    """The `//!` comments and `#![doc]` attributes that open a function's body, written as outer comments."""
    body = function.child_by_field_name("body")
    found = []
    for child in body.named_children if body else ():
        if not child.type.endswith(("comment", "inner_attribute_item")):
            break
        text = text_of(child).strip()
        if text[:3] in _INNER_MARKS:
            found.append(_INNER_MARKS[text[:3]] + text[3:])
        elif (value := doc_attribute(child)) is not None:
            found.extend(f"/// {line}" for line in value.split("\n"))
    return found
