"""The documentation tools, one row each."""

from dataclasses import dataclass
from typing import Literal

NOTHING = r"(?!)"
_BLOCK = r"/\*\*(?![*/<])"
_SLASHES = r"///(?![/<])"
_CONDITIONAL = r"#\s*(?:if|ifdef|ifndef|elif|else|endif)\b"


@dataclass(frozen=True)
class DocTool:
    """What a documentation tool takes for a function's documentation, and how that is written.

    Attributes:
        markup: The markup languages in its text.
        doc_mark: A pattern for the start of a doc comment. Blank lines and other comments may follow one.
        plain_mark: The same for an ordinary comment, which counts only right above the function.
        trailing_mark: The same for a comment that documents what stands before it on its line.
        directive: The same for a comment that the language's own tools read as a command.
        hidden: A pattern for a part of a comment that the tool leaves out.
        between: A pattern for the start of a line of code that may stand between the comment and the function.
        prefix: A pattern for the code that may stand before the definition on its line.
        foreign_tags: The tags that make a comment document something else, such as the file.
        tags_end_text: Whether any `@word` that starts a line is a tag, and all after it belongs to tags.
        sentences_stand_apart: Whether blank lines may follow an ordinary comment that is written in sentences.
        has_headers: Whether a doc comment that stands apart may be about the file or a section, not the function.
        declarations: Where to look for other declarations of the function, whose documentation counts too.
    """

    markup: tuple[str, ...]
    doc_mark: str = NOTHING
    plain_mark: str = NOTHING
    trailing_mark: str = NOTHING
    directive: str = NOTHING
    hidden: str = NOTHING
    between: str = NOTHING
    prefix: str = NOTHING
    foreign_tags: tuple[str, ...] = ()
    tags_end_text: bool = False
    sentences_stand_apart: bool = False
    has_headers: bool = True
    declarations: Literal["siblings", "file"] | None = None


TOOLS = {
    "docstring": DocTool(markup=("rest", "epytext"), declarations="siblings"),
    "javadoc": DocTool(
        markup=("html", "inline_tags", "class_links"),
        doc_mark=rf"/\*\*(?!/)|{_SLASHES}",
        tags_end_text=True,
    ),
    "jsdoc": DocTool(
        markup=("html", "inline_tags"),
        doc_mark=_BLOCK,
        plain_mark=r"//|/\*",
        directive=r"///\s*<(?:reference|amd-)|/\*\s*(?:globals?|exported) [\w$]+\s*(?:[,:]|\*/)|/[/*]::? |//[#@] ",
        foreign_tags=(
            "file", "fileoverview", "overview", "module", "license", "typedef", "callback",
            "packageDocumentation",
        ),
        tags_end_text=True,
        declarations="siblings",
    ),
    "godoc": DocTool(
        markup=("name_links",),
        plain_mark=r"//|/\*",
        directive=r"//(?:[a-z0-9]+:[a-z0-9]|(?:export|extern|line|sys|sysnb)\s)|// ?\+[a-z]",
        tags_end_text=True,
    ),
    "rdoc": DocTool(
        markup=("html", "rdoc"),
        doc_mark=r"##\s*$|=begin",
        plain_mark=r"#",
        directive=r"#[:|!]",
        hidden=r"(?ms)(?<=^#)--$.*?(?:^#\+\+$|\Z)",
        prefix=r"(?:[a-z_][\w.]*[ (]+)+",
        sentences_stand_apart=True,
    ),
    "phpdoc": DocTool(
        markup=("html", "inline_tags"),
        doc_mark=r"/\*\*(?![/#])",
        foreign_tags=("file",),
        tags_end_text=True,
    ),
    "rustdoc": DocTool(
        markup=("name_links",),
        doc_mark=r"/\*\*(?![*/])|///(?!/)",
        has_headers=False,
    ),
    "doxygen": DocTool(
        markup=("html", "inline_tags", "xml", "rest", "doxygen"),
        doc_mark=rf"{_BLOCK}|{_SLASHES}|/[/*]!(?!<)",
        plain_mark=r"/[/*](?![*/!]?<)",
        trailing_mark=r"(?:/\*[*!]|//[/!])<",
        between=rf"{_CONDITIONAL}|#\s*pragma\b(?!\s*(?:once|mark|region|endregion))|_Pragma\b|__attribute__.*\)$",
        prefix=r"[\w \t*]+",
        foreign_tags=(
            "file", "dir", "page", "mainpage", "defgroup", "addtogroup", "weakgroup", "name", "namespace", "class",
            "struct", "union", "enum", "typedef", "def", "var",
        ),
        declarations="file",
    ),
    "xmldoc": DocTool(
        markup=("html", "xml"),
        doc_mark=rf"{_BLOCK}|///(?!/)",
        between=r"#\s*\w",
        has_headers=False,
        declarations="file",
    ),
}  # fmt: skip

# For text whose language is not known.
ANY_TOOL = DocTool(markup=("html", "inline_tags", "xml", "rest", "rdoc", "doxygen"))
