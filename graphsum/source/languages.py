"""The programming languages, one row each."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from graphsum.errors import InputError

Wrapper = tuple[str, str]  # the text before and after

BARE = ("", "")
_IN_CLASS = ("class _ {", "\n}")
_CONTROL = r"(?:if|else|for|foreach|while|do|switch|case|catch|try|return|new|throw|using|lock|synchronized)"
# Types and modifiers, a name, a bracket, and then a brace before any semicolon.
_C_HEADER = rf"(?!{_CONTROL}\b)(?:[\w<>\[\]*&:,.?~ \t]*[\s*&:~])?(?P<name>\w+)[ \t]*\((?=[^;{{}}]*\{{)"
_C_FUNCTIONS = "(function_definition) @function"
_JS_HEADER = rf"(?:\w+ +)*function[ *]+(?P<name>[\w$]+)|{_C_HEADER}"
_JS_FUNCTIONS = """[(function_declaration) (generator_function_declaration) (method_definition)
    (arrow_function) (function_expression) (generator_function)] @function
    (member_expression
        object: (call_expression (arguments [(arrow_function) (function_expression !name)] @callback)))"""
_JS_WRAPPERS = (BARE, _IN_CLASS, ("({", "\n})"))


@dataclass(frozen=True)
class Language:
    """How to parse a language and find its functions.

    Attributes:
        name: What users call it.
        extensions: Its files' endings, in lower case. By default an ending belongs to the first row that has it.
        grammars: `module:function` of each tree-sitter grammar to try.
        functions: A query that captures, as `@function`, every definition that has a body. A function that is a
            value counts only if it has a name, or something gives it one. `@callback` rules one out at
            once, which keeps a long chain of calls cheap.
        header: A pattern for a function's first line, which finds those that a syntax error hides.
            C and C++ need none.
        doc_tool: The documentation tool whose rules say what documents a function.
        constructors: The names of constructors, other than the class's own.
        wrappers: The text to try before and after a fragment so that it parses, such as a class for a method.
        preprocessor: What hides code from the grammar: C's macros and conditionals, only such conditionals, or
            Rust's macros.
    """

    name: str
    extensions: tuple[str, ...]
    grammars: tuple[str, ...]
    functions: str
    header: str
    doc_tool: str
    constructors: tuple[str, ...] = ()
    wrappers: tuple[Wrapper, ...] = (BARE,)
    preprocessor: Literal["c", "conditionals", "rust"] | None = None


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
        wrappers=(BARE, _IN_CLASS),
    ),
    Language(
        "javascript",
        (".js", ".mjs", ".cjs", ".jsx"),
        ("tree_sitter_javascript:language",),
        _JS_FUNCTIONS,
        _JS_HEADER,
        doc_tool="jsdoc",
        constructors=("constructor",),
        wrappers=_JS_WRAPPERS,
    ),
    Language(
        "typescript",
        (".ts", ".mts", ".cts", ".tsx"),
        ("tree_sitter_typescript:language_typescript", "tree_sitter_typescript:language_tsx"),
        _JS_FUNCTIONS,
        _JS_HEADER,
        doc_tool="jsdoc",
        constructors=("constructor",),
        wrappers=_JS_WRAPPERS,
    ),
    Language(
        "go",
        (".go",),
        ("tree_sitter_go:language",),
        "[(function_declaration body: (_)) (method_declaration body: (_)) (func_literal)] @function",
        r"func +(?:\([^)\n]*\) *)?(?P<name>\w+) *[(\[]",
        doc_tool="godoc",
        wrappers=(BARE, ("var (", "\n)")),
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
        """[(function_definition) (method_declaration body: (_))] @function
        (property_declaration (property_hook_list (property_hook body: (_)))) @function""",
        r"(?:\w+ +)*function +&?(?P<name>\w+)",
        doc_tool="phpdoc",
        constructors=("__construct",),
        wrappers=(("<?php ", ""), ("<?php class _ {", "\n}"), BARE),
    ),
    Language(
        "rust",
        (".rs",),
        ("tree_sitter_rust:language",),
        "(function_item) @function",
        r"(?:[\w()\"]+ +)*fn +(?P<name>\w+)(?=[^;{}]*\{)",
        doc_tool="rustdoc",
        constructors=("new",),
        preprocessor="rust",
    ),
    Language(
        "c",
        (".c", ".h"),
        ("tree_sitter_c:language", "tree_sitter_cpp:language"),  # a .h file may be either
        _C_FUNCTIONS,
        header="",
        doc_tool="doxygen",
        preprocessor="c",
    ),
    Language(
        "cpp",
        (".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx", ".h"),
        ("tree_sitter_cpp:language",),
        _C_FUNCTIONS,
        header="",
        doc_tool="doxygen",
        preprocessor="c",
        wrappers=(BARE, ("class _ {", "\n};")),
    ),
    Language(
        "csharp",
        (".cs",),
        ("tree_sitter_c_sharp:language",),
        """[(method_declaration body: (_)) (constructor_declaration body: (_)) (destructor_declaration body: (_))
            (operator_declaration body: (_)) (conversion_operator_declaration body: (_))
            (local_function_statement body: (_)) (property_declaration value: (arrow_expression_clause))
            (indexer_declaration value: (_))] @function
        (_ accessors: (accessor_list (accessor_declaration body: (_)))) @function""",
        _C_HEADER,
        doc_tool="xmldoc",
        preprocessor="conditionals",
        wrappers=(_IN_CLASS, BARE),  # bare, a method would parse as a local function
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


def language_read_by(grammar: str, path: Path) -> Language | None:
    """Of the languages that share a file's ending, as C and C++ share `.h`, the one whose own grammar this is."""
    sharing = (language for language in _ROWS if path.suffix.lower() in language.extensions)
    return next((language for language in sharing if language.grammars[0] == grammar), None)


def language_of(path: Path) -> Language | None:
    return _BY_EXTENSION.get(path.suffix.lower())
