"""Comments about a file or a part of it: licences, file headers, rules and section headings."""

import re

from graphsum.source.doc_comments.tools import DocTool
from graphsum.source.doc_comments.words import LINKING_WORDS

_LICENCE = re.compile(
    r"(?i:[@\\]?copyright:?\s*(?:\(c\)|©|\d{4})|(?:\(c\)|©)\s*(?:\d{4}|copyright)|all rights reserved)"
    r"|Copyright(?: (?:by|[Tt]he))? [A-Z]|SPDX-|Licensed (?:under|to)\b|Permission is hereby granted|\$Id\b"
    r"|This (?:file is part of|(?:program|library) is free software)|Use of this source code|(?:The )?MIT License"
    r"|Code generated .*DO NOT EDIT"
)
_ABOUT_FILE = re.compile(r"[\w/-]+\.(?:[ch](?:pp|c)?|[jt]sx?|rb|php|go)(?:$|:| +-)|This (?:file|module|header)\b")
_TAG = re.compile(r"[@\\](\w+)")
_PARAMETER = re.compile(r"@(?!file: \S+\.\w+$)\w+:")  # kernel-doc's, where `@file:` is one
_DRAWING = "-=*~_/#+^<>|.\u2500\u2501\u2550\u2014 \t"
_DECORATED = re.compile(r"([-=*~/#+\u2500\u2501\u2550])\1\1|(?:--|==|\u2500\u2500) .* (?:--|==|\u2500\u2500)")
_HEADING = re.compile(
    r"(?:(?:end|begin|start)(?: of)? )?"
    r"(?:(?:public|private|protected|static|internal|local|exported|helper|utility|forward|function|class|instance"
    r"|member|other|misc|miscellaneous|and|getters|constructors|binary|arithmetic)[ /]+){0,3}"
    r"(?:functions|methods|helpers|utilities|accessors|getters|setters|constructors|destructors|operators|members"
    r"|declarations|prototypes|api|interface|implementation|properties|callbacks|internals|exports)[.:]?",
    re.IGNORECASE,
)
_KIND_OF_FUNCTION = re.compile(r"[\w-]+(?:ion|ment|ive|ence|ed|al|ic|ty) (?i:functions|methods|operators|helpers)[.:]?")
_LONGEST_HEADING = 4  # words
_SHORTEST_RULE = 8  # characters, after a title on its line


def is_rule(line: str) -> bool:
    """Whether a line is only a drawing, such as a row of dashes."""
    return len(line.strip()) > 1 and not line.strip(_DRAWING)


def is_about_something_else(lines: list[str], tool: DocTool, opens_file: bool) -> bool:
    """Whether a comment is a licence or a file's header, or has a tag that names what else it documents."""
    texts = [line.strip() for line in lines if line.strip(_DRAWING)]
    tags = {tag[1] for text in texts if (tag := _TAG.match(text))}
    is_about_function = tags & {"param", "return", "returns"} and not tags & {"typedef", "callback"}
    names_parameters = any(_PARAMETER.match(text) for text in texts)
    if tags.intersection(tool.foreign_tags) and not is_about_function and not names_parameters:
        return True
    if opens_file and texts and _ABOUT_FILE.match(texts[0]):
        return True
    return any(_LICENCE.match(text) for text in (texts if opens_file else texts[:1]))


def without_banners(lines: list[str], is_doc_comment: bool) -> list[str]:
    """A comment's lines without the rules and section headings that it starts with."""
    start = 0
    filled = [index for index, line in enumerate(lines) if line.strip()]
    for place, index in enumerate(filled):
        text = lines[index].strip()
        is_underlined = place + 1 < len(filled) and is_rule(lines[filled[place + 1]])
        is_framed = is_underlined and (place > 0 or not is_doc_comment)
        title = text.strip(_DRAWING.replace(".", "").replace("_", ""))
        if _DECORATED.match(text) and not is_rule(text) and title.endswith(".") and not _is_title(title[:-1]):
            return [title, *lines[index + 1 :]]  # a sentence with ornaments
        is_heading = (is_framed and (_is_title(text) or _HEADING.fullmatch(text.partition(" for ")[0]))) or (
            not is_doc_comment and _is_heading(text)
        )
        is_decorated = _DECORATED.match(text) and (_is_title(title) or not text[-1].strip(_DRAWING))
        has_trailing_rule = is_rule(text[-_SHORTEST_RULE:]) and "." not in text[-_SHORTEST_RULE:] and _is_title(title)
        if not (is_rule(text) or is_heading or is_decorated or has_trailing_rule):
            break
        start = index + 1
    return lines[start:]


def _is_heading(text: str) -> bool:
    """Whether a line names a kind of function. In "Register callbacks", the first word is no such kind."""
    return bool(_HEADING.fullmatch(text) or _KIND_OF_FUNCTION.fullmatch(text))


def _is_title(text: str) -> bool:
    words = text.split()
    is_prose = text.endswith(".") or any(word in LINKING_WORDS and word != "and" for word in words)
    return len(words) <= _LONGEST_HEADING and not is_prose and not text.startswith(("@", "\\", "<", "{"))
