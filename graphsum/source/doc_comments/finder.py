"""Choosing what documents a function."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from graphsum.source.definitions import own_name
from graphsum.source.doc_comments.banners import is_about_something_else, without_banners
from graphsum.source.doc_comments.commented_code import is_only_code, without_code
from graphsum.source.doc_comments.comments import Comment, Comments, merge_runs
from graphsum.source.doc_comments.docstrings import docstring
from graphsum.source.doc_comments.marks import comment_lines
from graphsum.source.doc_comments.prototypes import Prototypes
from graphsum.source.doc_comments.remarks import is_directive, without_remarks
from graphsum.source.doc_comments.rust import inner_comments
from graphsum.source.doc_comments.siblings import Siblings
from graphsum.source.doc_comments.summary import first_sentence
from graphsum.source.doc_comments.tools import TOOLS
from graphsum.source.languages import Language
from graphsum.source.parsing import Parse

_MOST_DECLARATIONS = 32  # read for one function, which bounds the cost where all share a name
_NEXT_LINE_DECLARES = re.compile(rb"[^\n]{0,200}\n[ \t]*\w[^\n(]{0,200}\(")
_EMPTY_ELEMENTS = re.compile(r"</?(?:summary|returns|remarks|value|p)>|<param name=\"\w+\"></param>")
_HAS_SENTENCES = re.compile(r"\w[.?]$|^ *@\w", re.MULTILINE)


class Documentation(NamedTuple):
    """Whether a function is documented, and the summary sentence, which may be empty even so."""

    is_documented: bool = False
    summary: str = ""


class DocFinder:
    """Finds what documents the functions of one file."""

    def __init__(self, parsed: Parse, language: Language) -> None:
        self.parsed = parsed
        self.language = language
        self.tool = TOOLS[language.doc_tool]
        self._comments = Comments(parsed, self.tool)
        self._siblings = Siblings()

    def of(self, function: Node, start: int, name: str) -> Documentation:
        """The documentation of a function: its own, or else that of another declaration in the file.

        Args:
            function: The function's node. One that a syntax error hid is a node of another parse.
            start: The first byte of the whole definition in the file's parse.
            name: The function's name.
        """
        is_documented = False
        is_in_file = self._is_in_file(function, start)
        for text in self._texts(function, start, name, is_in_file):
            if _has_words(text):
                is_documented = True
                if summary := first_sentence(text, self.tool, name):
                    return Documentation(is_documented, summary)
        if not is_documented and self.tool.declarations == "siblings" and is_in_file:
            # A property's sentence says what it is, not what its setter does, so that is no summary.
            accessors = self._siblings.accessors(function, name)[:_MOST_DECLARATIONS]
            is_documented = any(_has_words(self._declaration_text(*accessor, name)) for accessor in accessors)
        return Documentation(is_documented)

    def _texts(self, function: Node, start: int, name: str, is_in_file: bool) -> Iterator[str]:
        """Each text that may document a function, the best first."""
        if self.language.doc_tool == "docstring":
            yield docstring(function)
        elif self.language.doc_tool == "rustdoc":
            above = self._comments.above(function.start_byte if is_in_file else start)
            yield self._join([*above, *map(Comment, inner_comments(function))], name)
        else:
            yield self._choose(self._comments.above(start), name)
            if is_in_file:
                head_end = (own_name(function) or function).start_byte
                yield self._choose(self._comments.within(start, head_end), name)
                yield self._choose(self._comments.trailing(function.end_byte), name)
        if is_in_file and self.tool.declarations == "siblings" and self._may_have_overloads:
            for overload in self._siblings.overloads(function, name)[:_MOST_DECLARATIONS]:
                yield self._declaration_text(overload.node, overload.statement, name)
        if is_in_file and self.tool.declarations == "file" and self._may_have_prototypes:
            for prototype in self._prototypes.of(function)[:_MOST_DECLARATIONS]:
                # An ordinary comment over several prototypes is their heading.
                is_alone = not _NEXT_LINE_DECLARES.match(self.parsed.content, prototype.end_byte)
                yield self._choose(self._comments.above(self.parsed.start_of(prototype)), name, allow_plain=is_alone)
                yield self._choose(self._comments.trailing(prototype.end_byte), name)

    def _declaration_text(self, node: Node, statement: Node, name: str) -> str:
        if self.language.doc_tool == "docstring":
            return docstring(node)
        return self._choose(self._comments.above(self.parsed.start_of(statement)), name)

    def _choose(self, comments: list[Comment], name: str, allow_plain: bool = True) -> str:
        """The text of the nearest doc comment, or else of the nearest ordinary one that no blank line sets apart."""
        if not comments:
            return ""
        plain_text = ""
        tags = ""  # a doc comment without a summary may continue the one before it
        is_apart = False
        runs = merge_runs(self._without_directives(comments))
        for comment in reversed(runs):
            is_apart = is_apart or comment.blank_lines > 0
            if is_apart and (comment.opens_file or tags) and self.tool.has_headers:
                break
            if re.match(self.tool.doc_mark, comment.text.partition("\n")[0]):
                text = self._prose(comment, name, is_doc_comment=True)
                if _has_words(text):
                    if comment is runs[0] or first_sentence(text, self.tool, name):
                        return text
                    tags = text
                elif is_apart:
                    break
            elif allow_plain and not _has_words(plain_text) and re.match(self.tool.plain_mark, comment.text):
                if not is_apart:
                    plain_text = self._prose(comment, name, is_doc_comment=False)
                elif self.tool.sentences_stand_apart and comment.blank_lines == 1:
                    text = self._prose(comment, name, is_doc_comment=False)
                    plain_text = text if _HAS_SENTENCES.search(text) else ""
                    allow_plain = False
        return tags or plain_text

    def _join(self, comments: list[Comment], name: str) -> str:
        """The text of all doc comments together, as Rust's compiler reads them."""
        doc_comments = [Comment(comment.text) for comment in comments if re.match(self.tool.doc_mark, comment.text)]
        return "\n".join(self._prose(comment, name, is_doc_comment=True) for comment in merge_runs(doc_comments))

    def _without_directives(self, comments: list[Comment]) -> list[Comment]:
        """Drop the directives that are known by their marks. A blank line after one passes to the comment before."""
        kept: list[Comment] = []
        for comment in comments:
            if not re.match(self.tool.directive, comment.text):
                kept.append(comment)
            elif kept:
                kept[-1] = kept[-1]._replace(blank_lines=max(kept[-1].blank_lines, comment.blank_lines))
        return kept

    def _prose(self, comment: Comment, name: str, is_doc_comment: bool) -> str:
        """What is left of a comment without its marks, directives, banners and code."""
        lines = comment_lines(re.sub(self.tool.hidden, "", comment.text))
        is_one_block = comment.text.startswith("/*") and comment.text.count("*/") == 1
        if is_one_block and not is_doc_comment and is_directive(lines[0]):
            return ""  # its settings may fill more lines
        if is_about_something_else(lines, self.tool, comment.opens_file):
            return ""
        lines = without_banners(without_remarks(lines, name), is_doc_comment)
        if is_doc_comment:
            return "" if is_only_code(lines) else "\n".join(lines)
        return "\n".join(without_code(lines, name))

    def _is_in_file(self, function: Node, start: int) -> bool:
        """Whether a node is of the file's own parse."""
        if function.start_byte < start:
            return False
        node = self.parsed.root.descendant_for_byte_range(function.start_byte, function.end_byte)
        return node == function

    @cached_property
    def _may_have_overloads(self) -> bool:
        return self.language.name == "typescript" or b"overload" in self.parsed.content

    @cached_property
    def _may_have_prototypes(self) -> bool:
        return self.language.name != "csharp" or b"partial" in self.parsed.content

    @cached_property
    def _prototypes(self) -> Prototypes:
        is_c = self.language.name == "c" and not re.search(rb"::|\b(?:class|template|namespace)\b", self.parsed.content)
        return Prototypes(self.parsed.root, has_overloads=not is_c)


def _has_words(text: str) -> bool:
    """Whether a text holds more than drawings and empty elements, such as an editor's `<summary></summary>`."""
    return bool(text) and any(map(str.isalnum, _EMPTY_ELEMENTS.sub("", text)))
