"""A function's documentation, and its first sentence as plain text."""

import ast
import html
import re
import warnings
from typing import NamedTuple

from tree_sitter import Node

from graphsum.source.definitions import is_string_statement, statements, text_of
from graphsum.source.languages import Language
from graphsum.source.parsing import Parse

_MARKERS = {
    "docstring": (), "javadoc": ("/**", "///"), "rdoc": ("#", "=begin"), "phpdoc": ("/**",),
    "rustdoc": ("/**", "///"), "xmldoc": ("/**", "///"),
}  # fmt: skip
_COMMENT_MARKS = re.compile(r"^\s*(?:/\*+!?|//[/!]*|#+|\*+(?=\s|$)|=begin|=end)|\*+/\s*$")
_DIRECTIVE = re.compile(
    r"go:|\+build|nolint|NOLINT|eslint|tslint|istanbul|prettier-|@ts-|rubocop:|:\w+:$|frozen_string_literal|!/"
    r"|-\*-|(?:TODO|FIXME|XXX|SPDX-)\b|(?i:copyright)\b"
)
_RULE = re.compile(r"[-=*~_/#+^\s]*")
_SECTION = re.compile(
    r"[@\\](?![abcep] )\w+|:\w+(?: [^:]+)?:(?!`)|>>>|```|\.\. |<(?:p|pre|ul|param|returns|remarks|typeparam)\b"
    r"|(?:Args|Arguments|Parameters|Params|Returns?|Raises|Yields|Examples?|Usage|Notes?)(?::|$)"
)
_LEAD_IN = re.compile(r"^(?:[@\\](?:brief|summary|description|desc)\b|<p>|<summary>|(?:Public|Internal):)\s*")
_MARKUP = (
    (re.compile(r"\{@link(?:plain)?\s+[^\s(}]+(?:\([^)]*\))?\s+([^}\s][^}]*)\}"), r"\1"),
    (re.compile(r"\{@return\s+(.*)\}"), r"Returns \1"),
    (re.compile(r"\{@\w+\s*#?([^}]*)\}"), r"\1"),
    (re.compile(r"<(?:see|paramref|typeparamref)\s+\w+=\"(?:\w:)?([^\"]*)\"\s*/>"), r"\1"),
    (re.compile(r"</?(?:a|b|br|c|code|em|i|inheritdoc|p|para|see|strong|sub|summary|sup|tt|var)(?:\s[^>]*)?/?>"), ""),
    (re.compile(r"\[`([^`]+)`\](?:\([^)]*\)|\[[^\]]*\])?"), r"\1"),
    (re.compile(r"(?<!\S)[\\@](?:[abcep]|em|ref) +(?=\S)"), ""),
    (re.compile(r"(?::[\w:]+:)?`+~?([^`]+)`+"), r"\1"),
    (re.compile(r"\[([^\]]+)\]\((?:http|#|\.)[^)]*\)"), r"\1"),
    (re.compile(r"(?<![\w*+])(\*{1,2}|\+)(\w(?:[\w ]*\w)?)\1(?![\w*+])"), r"\2"),
    (re.compile(r"(?<![\w|])([_|])([^\W_](?:\w*[^\W_])?)\1(?![\w|])"), r"\2"),
)  # fmt: skip
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<![\s.])[.!?](?=\s|$)|。")


class Documentation(NamedTuple):
    """Whether a function is documented, and the summary sentence, which may be empty even so."""

    is_documented: bool = False
    summary: str = ""


class DocFinder:
    """Finds what documents the functions of one file."""

    def __init__(self, parsed: Parse, language: Language) -> None:
        self.parsed, self.language = parsed, language

    def of(self, function: Node, start: int, name: str) -> Documentation:
        """`start` is the first byte of the whole definition in the file's parse. A function that a syntax error
        hid is a node of another parse."""
        text = docstring(function) or comment_above(self.parsed, start, self.language)
        return Documentation(bool(text.strip()), first_sentence(text))


def docstring_node(function: Node) -> Node | None:
    return next((node for node in statements(function)[:1] if is_string_statement(node)), None)


def docstring(function: Node) -> str:
    node = docstring_node(function)
    if node is None:
        return ""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of unknown escapes in the user's code
        try:
            value = ast.literal_eval(f"({text_of(node)}\n)")
        except (SyntaxError, ValueError):
            return ""  # an f-string, which is no docstring
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def docstring_summary(function: Node) -> str:
    return first_sentence(docstring(function))


def comment_above(parsed: Parse, position: int, language: Language) -> str:
    """The doc comment that ends just before a byte position, without its comment marks."""
    content = parsed.content
    comments: list[str] = []
    while True:
        end = position
        while end > parsed.start and content[end - 1 : end].isspace():
            end -= 1
        if end == parsed.start or (node := parsed.comments.get(end)) is None:
            break
        text = text_of(node).strip()
        is_block = text.startswith(("/*", "=begin"))
        line_start = max(parsed.start, content.rfind(b"\n", 0, node.start_byte) + 1)
        trails_code = bool(content[line_start : node.start_byte].strip()) and not text.startswith("/**")
        # Documentation tools allow blank lines after /** */, but at the top of a file that is its header.
        may_stand_apart = text.startswith("/**") and node.start_byte > parsed.start + len("<?php\n\n")
        if trails_code or (content.count(b"\n", end, position) > 1 and not may_stand_apart):
            break
        if text.startswith(_MARKERS.get(language.doc_tool, ("/*", "//"))):
            if is_block:
                # Line comments between a block and its function are remarks on the code.
                comments = [text] if text.startswith("/**") or not comments else comments
                break
            comments.append(text)
        position = node.start_byte
    lines = [_COMMENT_MARKS.sub("", line).strip() for comment in reversed(comments) for line in comment.splitlines()]
    return "\n".join(line for line in lines if not _DIRECTIVE.match(line)).strip()


def first_sentence(documentation: str) -> str:
    """The first sentence of the first paragraph, without markup. Empty if there are only tags."""
    paragraph: list[str] = []
    for line in documentation.partition("</summary>")[0].splitlines():
        line = line.strip() if paragraph else _LEAD_IN.sub("", line.strip())
        if _SECTION.match(line) or (paragraph and _RULE.fullmatch(line)):
            break
        if not _RULE.fullmatch(line):
            paragraph.append(line)
    text = re.split(r"\s@(?:param|returns?|throws)\b", " ".join(paragraph))[0]
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    text = " ".join(re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text).split())
    end = _SENTENCE_END.search(text)
    return text[: end.end()] if end else text
