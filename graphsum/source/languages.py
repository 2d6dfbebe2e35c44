"""The programming languages, one row each."""

import re
from dataclasses import dataclass
from pathlib import Path

from graphsum.errors import InputError

_BARE = ("", "")
_IN_CLASS = ("class _ {", "\n}")
_CONTROL = r"(?:if|else|for|foreach|while|do|switch|case|catch|try|return|new|throw|using|lock|synchronized)"
# Types and modifiers, a name, a bracket, and then a brace before any semicolon.
_C_HEADER = rf"(?!{_CONTROL}\b)(?:[\w<>\[\]*&:,.?~ \t]*[\s*&:~])?(?P<name>\w+)[ \t]*\((?=[^;{{}}]*\{{)"
_JS_HEADER = rf"(?:\w+ +)*function[ *]+(?P<name>[\w$]+)|{_C_HEADER}"
_JS_VALUES = "[(arrow_function) (function_expression) (generator_function)] @function"
_JS_FUNCTIONS = f"""
    [(function_declaration) (generator_function_declaration) (method_definition)] @function
    (variable_declarator name: (identifier) value: {_JS_VALUES})
    (assignment_expression right: {_JS_VALUES})
    (pair value: {_JS_VALUES})
    (export_statement value: {_JS_VALUES})
    (program (expression_statement {_JS_VALUES}))
    (function_expression name: (_)) @function
"""
_JS_WRAPPERS = (_BARE, _IN_CLASS, ("({", "\n})"))
_TS_FUNCTIONS = f"{_JS_FUNCTIONS} (public_field_definition value: {_JS_VALUES})"


@dataclass(frozen=True)
class Language:
    """How to parse a language and find its functions.

    Attributes:
        name: What users call it.
        extensions: Its files' endings, in lower case. By default an ending belongs to the first row that has it.
        grammars: `module:function` of each tree-sitter grammar to try.
        functions: A query that captures, as `@function`, every definition that has a body.
        header: A pattern for a function's first line, which finds those that a syntax error hides.
        doc_tool: The documentation tool whose rules say what documents a function.
        constructors: The names of constructors, other than the class's own.
        wrappers: The text to try before and after a fragment so that it parses, such as a class for a method.
    """

    name: str
    extensions: tuple[str, ...]
    grammars: tuple[str, ...]
    functions: str
    header: str
    doc_tool: str
    constructors: tuple[str, ...] = ()
    wrappers: tuple[tuple[str, str], ...] = (_BARE,)


_ROWS = (
    Language(
        "python",
        (".py", ".pyw"),
        ("tree_sitter_python:language",),
        "(function_definition) @function",
        r"(?:async +)?def +(?P<name>\w+)",
        doc_tool="docstring",
        constructors=("__init__", "__new__"),
    ),
    Language(
        "java",
        (".java",),
        ("tree_sitter_java:language",),
        "[(method_declaration body: (_)) (constructor_declaration) (compact_constructor_declaration)] @function",
        _C_HEADER,
        doc_tool="javadoc",
        wrappers=(_BARE, _IN_CLASS),
    ),
    Language(
        "javascript",
        (".js", ".mjs", ".cjs", ".jsx"),
        ("tree_sitter_javascript:language",),
        f"{_JS_FUNCTIONS} (field_definition value: {_JS_VALUES})",
        _JS_HEADER,
        doc_tool="jsdoc",
        constructors=("constructor",),
        wrappers=_JS_WRAPPERS,
    ),
    Language(
        "typescript",
        (".ts", ".mts", ".cts", ".tsx"),
        ("tree_sitter_typescript:language_typescript", "tree_sitter_typescript:language_tsx"),
        _TS_FUNCTIONS,
        _JS_HEADER,
        doc_tool="jsdoc",
        constructors=("constructor",),
        wrappers=_JS_WRAPPERS,
    ),
    Language(
        "go",
        (".go",),
        ("tree_sitter_go:language",),
        "[(function_declaration body: (_)) (method_declaration body: (_))] @function",
        r"func +(?:\([^)\n]*\) *)?(?P<name>\w+) *[(\[]",
        doc_tool="godoc",
    ),
    Language(
        "ruby",
        (".rb", ".rake"),
        ("tree_sitter_ruby:language",),
        "[(method) (singleton_method)] @function",
        r"def +(?:\w+\.)?(?P<name>\w+[?!=]?)",
        doc_tool="rdoc",
        constructors=("initialize",),
    ),
    Language(
        "php",
        (".php",),
        ("tree_sitter_php:language_php",),
        "[(function_definition) (method_declaration body: (_))] @function",
        r"(?:\w+ +)*function +&?(?P<name>\w+)",
        doc_tool="phpdoc",
        constructors=("__construct",),
        wrappers=(("<?php ", ""), ("<?php class _ {", "\n}"), _BARE),
    ),
    Language(
        "rust",
        (".rs",),
        ("tree_sitter_rust:language",),
        "(function_item) @function",
        r"(?:[\w()\"]+ +)*fn +(?P<name>\w+)(?=[^;{}]*\{)",
        doc_tool="rustdoc",
        constructors=("new",),
    ),
    Language(
        "c",
        (".c", ".h"),
        ("tree_sitter_c:language", "tree_sitter_cpp:language"),  # a .h file may be either
        "(function_definition body: (_)) @function",
        _C_HEADER,
        doc_tool="doxygen",
    ),
    Language(
        "cpp",
        (".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx", ".h"),
        ("tree_sitter_cpp:language",),
        "[(function_definition body: (_)) (function_definition (try_statement))] @function",
        _C_HEADER,
        doc_tool="doxygen",
        wrappers=(_BARE, ("class _ {", "\n};")),
    ),
    Language(
        "csharp",
        (".cs",),
        ("tree_sitter_c_sharp:language",),
        """[(method_declaration body: (_)) (constructor_declaration body: (_)) (destructor_declaration body: (_))
            (operator_declaration body: (_)) (conversion_operator_declaration body: (_))
            (local_function_statement body: (_))] @function""",
        _C_HEADER,
        doc_tool="xmldoc",
        wrappers=(_IN_CLASS, _BARE),  # bare, a method would parse as a local function
    ),
)

LANGUAGES = {language.name: language for language in _ROWS}
_BY_EXTENSION = {extension: language for language in reversed(_ROWS) for extension in language.extensions}
_OTHER_NAMES = {
    "c#": "csharp", "cplusplus": "cpp", "golang": "go", "python2": "python", "python3": "python",
    "ecmascript": "javascript", "nodejs": "javascript",
}  # fmt: skip


def language_named(name: str) -> Language:
    """A language by its name, as people and data sets spell it: `C#`, `c_sharp`, `C++`, `golang` or `py`."""
    key = re.sub(r"[-_ ]", "", str(name).lower())
    language = LANGUAGES.get(_OTHER_NAMES.get(key, key)) or _BY_EXTENSION.get(f".{key}")
    if language is None:
        raise InputError(f"unknown language {name!r}: choose one of {', '.join(LANGUAGES)}")
    return language


def language_of(path: Path) -> Language | None:
    return _BY_EXTENSION.get(path.suffix.lower())
