"""The target that `plain_targets` makes of a reference.

Data sets give references in lower case and tokenised, where the rules for doc comments cannot tell an abbreviation
from a sentence's end. A run that resumes must also get the same targets, so these rules are fixed.
"""

import html
import re

from graphsum.source.preprocessing import Preprocessing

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


def target_text(reference: str, preprocessing: Preprocessing) -> str:
    """The text that a model learns to write."""
    return plain_target(reference) if preprocessing.plain_targets else reference


def plain_target(reference: str) -> str:
    """The words of a reference's first sentence, in lower case and without markup or punctuation."""
    sentence = _first_sentence(re.sub(r" (?=[.!?](?: |$))", "", reference))  # also of tokenised text
    return " ".join(re.findall(r"[^\W_]+", sentence.lower()))


def _first_sentence(documentation: str) -> str:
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
