"""Turning a paragraph of a doc comment into plain text.

The punctuation inside code is hidden, as characters for private use, so that it is taken neither for markup nor for
a sentence's end. Every repeat in a pattern is bounded or stops at its own opening mark, which keeps the time linear.
"""

import html
import re
import string
from collections.abc import Callable

from graphsum.source.doc_comments.words import LINKING_WORDS

# The tags that start a section in any of the tools.
TAGS = (
    r"t?param|arg|argument|returns?|retval|result|throws?|exception|raises?|yields?|yieldparam|yieldreturn|option|see"
    r"|sa|since|deprecated|author|version|example|note|warning|attention|remarks?|todo|pre|post|details|brief|short"
    r"|code|verbatim|par|li|ingroup|internal|private|protected|public|override|api|type|rtype|template|var|abstract"
    r"|overload|copydoc|copybrief|inherit[dD]oc|apiNote|implSpec|implNote|hide|memberof|description|summary"
    r"|typeParam|async|static|readonly|experimental|category|constructor|property|fires|emits|serialData"
)

_PRIVATE_USE = 0xF0000
_HIDE = {ord(character): _PRIVATE_USE + ord(character) for character in string.punctuation + "\xa0"}
_REVEAL = {hidden: plain for plain, hidden in _HIDE.items()} | {_HIDE[0xA0]: ord(" ")}

_Rule = tuple[str, str | Callable[[re.Match[str]], str]]
_BRACED = r"((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)"
_NAME = r"[A-Za-z_]\w*+(?:(?:::|[.#])\w++)*+"


def reveal_code(text: str) -> str:
    """Undo the hiding of the punctuation in code."""
    return text.translate(_REVEAL)


def _hide(text: str) -> str:
    return text.translate(_HIDE)


def _code(match: re.Match[str]) -> str:
    return _hide(match[match.lastindex or 0].strip())


def _html_code(match: re.Match[str]) -> str:
    text = re.sub(r"</?(?:a|b|i|em|var|strong)(?: [^<>]*)?>", "", match[2])
    return _hide(html.unescape(text).strip())


def _member(target: str) -> str:
    """`#size` as `size`, and `List#size` as `List.size`."""
    return _hide(target if "://" in target else target.lstrip("#").replace("#", "."))


def _link(match: re.Match[str]) -> str:
    """`{@link target label}`, where JSDoc may also write `target|label`."""
    parts = re.match(r"((?:[^\s(|]|\([^()]*\))*+)[\s|]*(.*)", match[1].strip())
    assert parts is not None
    return parts[2] or _member(parts[1])


def _yard_link(match: re.Match[str]) -> str:
    return match[2] or _hide(match[1])


def _returns(match: re.Match[str]) -> str:
    return f"Returns {match[1].strip().removesuffix('.')}.\n"


def _cref(match: re.Match[str]) -> str:
    """C# writes `List<T>` as `List{T}` there."""
    return _hide(html.unescape(re.sub(r"`+\d+", "", match[2])).replace("{", "<").replace("}", ">"))


def _role(match: re.Match[str]) -> str:
    """Sphinx shows a title in place of its target, and only the last part of a name after `~`."""
    title, bracket, _ = match[1].rpartition(" <")
    if bracket and match[1].endswith(">"):
        return _hide(title)
    if match[1].startswith("~"):
        return _hide(match[1][1:].rpartition(".")[2])
    return _hide(match[1].lstrip("!.") or match[1])


# For each markup language, the rules that find code, and after those of all languages, the others.
_CODE_RULES: dict[str, list[_Rule]] = {
    "inline_tags": [
        (rf"\{{@(?:code|literal)\s{_BRACED}\}}", _code),
        (r"\[([^\[\]]+)\]\{@link[^{}]*\}", r"\1"),
        (r"\{@(?:link|linkplain|linkcode|see|tutorial|value)\s([^{}]*)\}", _link),
    ],
    "rest": [
        (r"(?<=\w`)\\ ?(?=s\b)", ""),  # before a plural's ending
        (r":(pep|rfc|PEP|RFC):`(\d+)`", lambda match: f"{match[1].upper()} {match[2]}"),
        (r"(?<![\w:]):(?:[\w+-]+:){1,3}`([^`]+)`", _role),
        (r"(?<!`)`([^`<]+) <[^`<>]+>`__?", _code),
        (r"(?<!`)`<?([^`<>]+)>?`__?(?!\w)", _code),
        (r"(?<!`)`(~\.?\w[\w.]*)`", _role),
        (r"(?<!`)`\.([A-Za-z_]\w*[A-Z.][\w.]*|[A-Z]\w*)`", _code),
    ],
    "epytext": [(r"\b[CLIBUM]\{([^{}<]+)(?:<[^{}]*>)?\}", lambda match: _hide(match[1].strip()))],
    "markdown": [
        (r"\[`([^`\[]+)`\](?:\((?:[^()]|\(\))*\)|\[[^\[\]]*\])?", _code),
        (r"(?<![`\w])``?([^`'\s]{1,80})''?(?![\w`'])(?![^`]{0,80}`(?!\w))", _code),  # TeX's and GNU's quotes
        (r"(?<!`)(`{1,3})(?!`)(.{1,300}?)(?<!`)\1(?!`)", _code),
    ],
    "xml": [(r"""<(?:see|seealso|\w*paramref)\s+\w+ ?= ?(["'])(?:\w:(?!/))?([^"']*)\1\s*(?:/>|></\w+>)""", _cref)],
    "rdoc": [(r"(?<![\w+])\+([^\s+](?:[^+]{0,80}[^\s+])?)\+(?![\w+])", _code)],
    "doxygen": [
        (r"(?<![\w\\])[\\@][cp] +(\S*[^\s.,;:)]\)?)", _code),
        (r"[\\@]f\$([^$]*)[\\@]f\$", _code),
    ],
}  # fmt: skip
_TEXT_RULES: dict[str, list[_Rule]] = {
    "inline_tags": [
        (r"^\{@inherit[dD]oc[^{}]*\}.*", ""),
        (r"\{@(?:inherit[dD]oc|docRoot)[^{}]*\}", ""),
        (rf"\{{@return\s{_BRACED}\}}", _returns),
        (rf"\{{@summary\s{_BRACED}\}}", lambda match: _hide(match[1]) + "\n"),
        (r"\{@\w+\s*([^{}]*)\}", r"\1"),
    ],
    "html": [
        (r"<!--.{0,300}?-->", ""),
        (r"(?i:<br ?/?>)\s*(?=[a-z])", " "),
        (r"(?i)</?(?:p|para|br|pre|ul|ol|dl|li|list|table|div|blockquote|hr|h[1-6])(?:\s[^<>]*)?/?>", "\n"),
        (r"</?(?:summary|remarks|param|returns)(?:\s[^<>]*)?>", "\n"),
        (r"(?i)</?(?:em|strong|sub|sup|span|var|cite|font|small|img|code|tt)(?:\s[^<>]*)?/?>", ""),
        (r"</?(?:[abciu]|see|inheritdoc)(?:\s[^<>]*)?/?>", ""),
        (r"<A [^<>]*>|</A>|<!\[CDATA\[|\]\]>", ""),
    ],
    "markdown": [
        (r"(?<![\w\]])!?\[([^\[\]]+)\](?:\((?:[^()\s]|\([^()]*\))+\)|\[[A-Za-z][^\[\]]+\])", r"\1"),
        (r"(?<![\w\]])\[([A-Za-z]+(?: [A-Za-z]+)+)\]\[\w?\]", r"\1"),  # words, unlike `[i][j]`
        (r"<(https?://[^<>\s]+)>", _code),
        (r"<(b|i|em|strong|sub|sup|[BI])>([^<>]*)</\1>", r"\2"),
        (r"(?<![\w*])(\*{1,3})(\w(?:[^*]{0,200}[^\s*])?)\1(?![\w*])", r"\2"),
        (r"(?<!\S)_([^\W_][^_]{0,200}[^\W_])_(?![\w])(?<! [a-z]_)", r"\1"),
        (r"(?<![\w|])([_|])([^\W_](?:\w*[^\W_])?)\1(?![\w|])", r"\2"),
    ],
    "name_links": [(rf"(?<![\w\]])\[(?:[a-z]+@)?([*&]?(?:\w+/)*{_NAME}(?:\(\)|!)?)\](?![\w\[(])", _code)],
    "class_links": [(rf"(?<![\w\]])\[((?=#|(?:[a-z]+\.)*[A-Z][a-z])#?{_NAME}(?:\([^()]*\))?)\](?![\w\[(])", _link)],
    "rest": [(r" ?\[[\w#*]+\]_(?!\w)", ""), (r"\\ ", ""), (r"\\([*_])", _code), (r" ?::$", ":")],
    "rdoc": [
        (r"\{([^{}]+)\}\[[^\[\]]+\]", r"\1"),
        (r"(?<!\w)(\w+)\[(?:https?|rdoc-ref|link):[^\[\]]+\]", r"\1"),
        (rf"(?<![\w#])\{{((?:#|(?=[A-Z])){_NAME}[?!=]?)(?: ([^{{}}=:]+))?\}}", _yard_link),
        (r"\\(?=[A-Z#])", ""),
    ],
    "doxygen": [
        (r"[\\@]ref +\S+ +\"([^\"]*)\"", r"\1"),
        (r"[\\@]link +\S+ +([^\\@]*?) ?[\\@]endlink", r"\1"),
        (r"(?<![\w\\])[\\@](?:[abe]|em|ref) +(?=\S)", ""),
        (r"(?: |(?<=\w[.,]))\\n(?= |$)", " "),
        (r"\\([@&$#<>%\".\\])", _code),
        (r"(?<![^\s(])(?:%(?=[A-Za-z]\w\w)|#(?=[A-Z]\w)|::(?=\w))", ""),
    ],
}  # fmt: skip
_HTML_CODE = re.compile(r"<(code|tt|c|kbd|samp)>(.{0,300}?)</\1>", re.IGNORECASE)
_INLINE_TAG = re.compile(
    rf"(?<!\S)[@\\](?:{TAGS})\b(?![-.]\w)|(?<= )(?:(?:TODO|FIXME)[:(]|:(?:param \w+|returns?|nodoc):)"
)
_MAY_HAVE_MARKUP = re.compile(r"[`<\[{@\\*_|+&%#:]|TODO|FIXME|\]\]>")
_ENTITY = re.compile(r"&#?\w+;")
_PARAMETER = re.compile(rf"(?<![^\s(])@(?=\w)(?!(?:{TAGS})\b)")


def plain_text(paragraph: str, markup: tuple[str, ...]) -> str:
    """A paragraph up to its first tag or block element, without markup, and with the punctuation in code hidden.

    Args:
        paragraph: One line of text.
        markup: The markup languages that it may hold, besides Markdown's, which is written everywhere.
    """
    if not _MAY_HAVE_MARKUP.search(paragraph):
        return " ".join(paragraph.split())
    text = paragraph
    languages = (*markup, "markdown")
    for language in _CODE_RULES:
        if language in languages:
            text = _apply(_CODE_RULES[language], text)
    text = _HTML_CODE.sub(_html_code, text)  # last, since links may stand inside it
    for language in _TEXT_RULES:
        if language in languages:
            text = _apply(_TEXT_RULES[language], text)
    text = _before_tags(text.strip().partition("\n")[0])
    if "doxygen" in markup:
        text = _PARAMETER.sub("", text)  # as gtk-doc and kernel-doc mark them
    text = _ENTITY.sub(lambda entity: _hide(html.unescape(entity[0])), text)
    return " ".join(text.split())


def _apply(rules: list[_Rule], text: str) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def _before_tags(text: str) -> str:
    for tag in _INLINE_TAG.finditer(text):
        words = text[max(0, tag.start() - 20) : tag.start()].split()
        if not words or words[-1] not in LINKING_WORDS:  # "Reads the @param tags" is about a tag
            return text[: tag.start()]
    return text
