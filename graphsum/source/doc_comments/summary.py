"""Finding the paragraph of a doc comment that holds its summary."""

import re

from graphsum.source.doc_comments.banners import is_rule
from graphsum.source.doc_comments.headers import after_header
from graphsum.source.doc_comments.marks import indentation
from graphsum.source.doc_comments.markup import TAGS, plain_text, reveal_code
from graphsum.source.doc_comments.remarks import without_trailing_directive
from graphsum.source.doc_comments.sentences import up_to_sentence_end
from graphsum.source.doc_comments.tools import ANY_TOOL, DocTool
from graphsum.source.doc_comments.words import OPENING_WORDS, first_word, is_unfinished

_SUMMARY_TAG = re.compile(r"(?<![^\s])[@\\](?:brief|short|[sS]ummary)\b:?")
_DESCRIPTION_TAG = re.compile(r"(?<![^\s])[@\\](?:description|desc|details|abstract(?= \w)|discussion)\b:?")
_LEAD_IN = re.compile(
    r"(?:Public|Internal|Private|Summary|(?:Routine |Function )?Description|Purpose|Brief|DESCRIPTION|PURPOSE):"
    r"(?:\s+|$)"
    r"|(?:Summary|Description|DESCRIPTION)$|(?i:(?:<(?:p|para|div|br ?/?)>\s*)+)|\{\{\{\s*"
)
# These take at most the rest of their line, so a description may follow.
_LINE_TAG = re.compile(
    r"[@\\](?:ingroup|fn|overload|relates|relatesalso|memberof|headerfile|anchor|function|func|method|name|api|access"
    r"|category|since|version)\b|[@\\](?:internal|private|protected|public|static|async|override|constructor|class"
    r"|hidden|ignore|experimental|beta|alpha|inline|final|abstract|export|rst)$"
)
_TAG = re.compile(rf"[@\\](?:{TAGS})\b|@[\w.]+:|@!|\\(?!(?:[abcepn]|em|ref|link|endlink|f)\b)[a-z]+")
_ASIDE = re.compile(
    r"(?:Deprecated|DEPRECATED|Notes?|NOTES?|NB|N\.B\.|Warning|WARNING|SAFETY|Safety|IMPORTANT|REQUIRES|Since)"
    r"(?:\(\w+\))?:|\.\. [\w:-]+::|\.\. _"
)
_SECTION_NAMES = (
    r"Args|Arguments|Keyword Arg(?:ument)?s|Parameters?|Params|Returns?|Raises|Throws|Yields|Examples?|Usage|Notes?"
    r"|See [Aa]lso|Attributes|References|Options|Inputs?|Outputs?|Author|Context|Errors|Panics|Safety|Return [Vv]alues?"
)
_SECTION = re.compile(
    rf"(?:#+ |=+ ?)?(?:{_SECTION_NAMES})(?::| :(?!\S)|$)|:\w+(?: [^:]+)?:(?![\w:]*`)|>>>|```|~~~|\.\. "
)
_HEADING = re.compile(r"#{1,6} [A-Z]|={1,6} ?[A-Z]|<h[1-6]>[^<.]*</h[1-6]>$")
_LIST_ITEM = re.compile(r"(?:[-*+\u2022]|1[.)]|\(1\)|-#) |\[[^\]]+\]: |\|.*\|$")
_NO_DESCRIPTION = re.compile(r"https?://\S+|%\(\w+\)s|\{\w+\}")  # an address, or a placeholder filled in at run time
_TOP_ELEMENT = re.compile(r"<(?:param|typeparam|returns|remarks|exception|example|seealso|inheritdoc|include)\b")


def first_sentence(documentation: str, tool: DocTool = ANY_TOOL, name: str = "") -> str:
    """The summary sentence of a doc comment's text, without markup. Empty if there are only tags.

    Args:
        documentation: The text, without comment marks.
        tool: The documentation tool that it is written for.
        name: The function's name, by which a line that only repeats it is known.
    """
    if "doxygen" in tool.markup:
        documentation = _unmark_parameters(documentation)
    for lines in _descriptions(documentation, tool):
        text = plain_text(_first_paragraph(lines, tool, name), tool.markup)
        sentence = reveal_code(up_to_sentence_end(text))
        if any(map(str.isalnum, sentence)) and not _NO_DESCRIPTION.fullmatch(sentence):
            return sentence
    return ""


def _unmark_parameters(text: str) -> str:
    """kernel-doc and gtk-doc list parameters as `@name:`. Elsewhere `@name` is then no tag, even if it is `@code`."""
    parameters = set(re.findall(r"(?m)^ *@(\w+):", text)) - {"brief", "param", "return", "returns", "note"}
    return re.sub(r"(?m)^ *@\w+:|@(\w+)", lambda match: match[1] if match[1] in parameters else match[0], text)


def _descriptions(text: str, tool: DocTool) -> list[list[str]]:
    """The lines from each place at which the summary may start, the best first."""
    if "xml" in tool.markup or text.lstrip().startswith("<summary>"):
        elements = [text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0] for tag in ("summary", "value")]
        if any(elements):
            return [element.splitlines() for element in elements]
    starts = [_after(_SUMMARY_TAG, text), text, _after(_DESCRIPTION_TAG, text)]
    return [start.splitlines() for start in starts if start]


def _after(tag: re.Pattern[str], text: str) -> str:
    match = tag.search(text)
    return text[match.end() :] if match and not is_unfinished(text[: match.start()].rpartition("\n")[2]) else ""


def _first_paragraph(lines: list[str], tool: DocTool, name: str) -> str:
    start = _description_start(lines, tool, name)
    paragraph = lines[start : start + 1]
    for index in range(start + 1, len(lines)):
        if _starts_anew(lines[index], lines[index - 1], tool):
            break
        paragraph.append(lines[index])
    return " ".join(without_trailing_directive(line).strip() for line in paragraph)


def _description_start(lines: list[str], tool: DocTool, name: str) -> int:
    """The index of the description's first line, from which any lead-in is removed in place."""
    index = 0
    while index < len(lines):
        text = lines[index].strip()
        margin = " " * indentation(lines[index])
        if lead_in := _LEAD_IN.match(text):
            text = text[lead_in.end() :]
            lines[index] = margin + text
        if not text or is_rule(text) or _LINE_TAG.match(text):
            index += 1
        elif _ASIDE.match(text) or (_is_tag(text, tool) and not tool.tags_end_text):
            index = _block_end(lines, index)
        elif _is_tag(text, tool) or _SECTION.match(text) or _TOP_ELEMENT.match(text):
            return len(lines)
        elif _HEADING.match(text):
            index += 1
        elif header := after_header(lines, index, name):
            index, rest = header
            if rest:
                lines[index] = margin + rest
                return index
            index += 1
        else:
            break
    return index


def _block_end(lines: list[str], start: int) -> int:
    """The index after a paragraph and the indented ones that belong to it. Code runs to the comment's end."""
    if re.match(r"\s*[@\\](?:code|verbatim|copydoc|copybrief|inherit[dD]oc)", lines[start]):
        return len(lines)
    margin = indentation(lines[start])
    for index in range(start + 1, len(lines)):
        if lines[index].strip() and not lines[index - 1].strip() and indentation(lines[index]) <= margin:
            return index
    return len(lines)


def _is_tag(text: str, tool: DocTool) -> bool:
    return bool(re.match(r"@[A-Za-z]" if tool.tags_end_text else _TAG, text))


def _starts_anew(line: str, previous: str, tool: DocTool) -> bool:
    """Whether a line is no part of the sentence that the line before it holds."""
    text = line.strip()
    if not text or is_rule(text) or _TOP_ELEMENT.match(text):
        return True
    if _is_tag(text, tool):
        # In "wrapped by the\n@Inject annotation", it is no tag.
        return bool(_TAG.match(text)) or not is_unfinished(previous)
    if _SECTION.match(text) or _HEADING.match(text) or _ASIDE.match(text):
        return True
    if _LIST_ITEM.match(text):
        return not is_unfinished(previous) or previous.rstrip().endswith(":")
    if previous.rstrip().endswith(":"):
        return indentation(line) > indentation(previous) and not text.startswith("http")
    is_opening = first_word(text) in OPENING_WORDS and text[len(first_word(text)) :][:1] in ("", " ", ",")
    return is_opening and not is_unfinished(previous)
