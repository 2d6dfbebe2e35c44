"""Mining pairs of code and summary from source files."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import regex
from tree_sitter import Node

from graphsum.errors import InputError
from graphsum.files.parallel import map_over_files
from graphsum.graph.fingerprint import fingerprint
from graphsum.graph.subtokens import split_subtokens
from graphsum.source.code_graphs import code_graph
from graphsum.source.definitions import body_of, is_string_statement, statements, text_of
from graphsum.source.functions import Function, Source
from graphsum.source.repository import repository_of
from graphsum.source.walking import SourceWalk

MIN_SUMMARY_WORDS = 4

# Chinese and Japanese have no spaces, so each character counts.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{N}]\S*")
_TEST_MARK = regex.compile(r"(?:@|\[|::|\.)(?:\w*Test(?:Method|Case)?|test|bench|Fact|Theory|pytest\.\w+)\b")
_TEST_NAME = regex.compile(r"(?:TYPED_)?TEST(?:_\w+)?")
_PROPERTY_MARK = regex.compile(r"@property\b|@\w+\.[sg]etter\b|(?:^|\s)[sg]et\s+$")
_PROPERTIES = ("event_declaration", "indexer_declaration", "property_declaration")
_NOTHING = regex.compile(r"(?:pass|\.\.\.|;)?")


@dataclass
class Mined:
    """What one file gave: records, how many functions were dropped for each reason, or why it is unreadable."""

    records: list[dict[str, Any]] = field(default_factory=list)
    fingerprints: list[int] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    error: InputError | None = None


def mine(
    walk: SourceWalk, language: str | None = None, workers: int | None = None, keep_all: bool = False
) -> Iterator[Mined]:
    """One result for each file, in order. Of functions with the same code, the first stays.

    Args:
        keep_all: Skip the paper's filters. A record that one of them would drop names it under `kind`.
    """
    seen: set[int] = set()
    results = map_over_files(partial(_mine_file, language, keep_all), [path for path, _ in walk.files], workers)
    for (path, top), found in zip(walk.files, results, strict=True):
        result = Mined(dropped=found.dropped, error=found.error)
        project = _project(path.resolve(), top.resolve())
        for record, key in zip(found.records, found.fingerprints, strict=True):
            if key in seen:
                result.dropped["duplicate"] += 1
            else:
                seen.add(key)
                result.records.append(record | {"project": project})
                result.fingerprints.append(key)
        yield result


def reason_to_drop(function: Function, keep_all: bool = False) -> str | None:
    """The AST-Trans paper's filters, and those for functions from which nothing can be learned."""
    if not function.summary:
        return "undocumented"
    return flaw_in_code(function) or (None if keep_all else filtered_kind(function))


def flaw_in_code(function: Function) -> str | None:
    """Why nothing can be learned from a function, whatever its doc comment."""
    if function.syntax_error or function.node is None:
        return "syntax error"
    return "empty body" if all(_NOTHING.fullmatch(text_of(node)) for node in _body(function)) else None


def filtered_kind(function: Function) -> str | None:
    """Which of the paper's filters drops a function that has no flaw."""
    assert function.node is not None
    name = function.name
    first_word = split_subtokens(function.name)[0].lower()
    is_named_as_class = function.language.name == "cpp" and function.scopes[-1:] == (name,)
    if "constructor" in function.node.type or name in function.language.constructors or is_named_as_class:
        return "constructor"
    if first_word == "test" or _TEST_NAME.fullmatch(name) or _TEST_MARK.search(function.lead):
        return "test"
    if _is_plain_accessor(function, first_word):
        return "getter or setter"
    if len(_WORD.findall(function.summary)) < MIN_SUMMARY_WORDS:
        return f"summary under {MIN_SUMMARY_WORDS} words"
    return None


def _is_plain_accessor(function: Function, first_word: str) -> bool:
    """One of a single line, where one statement could be a whole loop."""
    body = _body(function)
    if function.node is not None and function.node.type in _PROPERTIES:
        accessors = [statements(accessor) for accessor in body[0].named_children if body_of(accessor)] or [body]
        return all(map(_is_one_line, accessors))
    is_named_as_accessor = first_word in ("get", "set") or regex.fullmatch(r"\w+=", function.name)
    return _is_one_line(body) and bool(is_named_as_accessor or _PROPERTY_MARK.search(function.lead))


def _is_one_line(body: list[Node]) -> bool:
    return len(body) == 1 and "\n" not in text_of(body[0])


def _body(function: Function) -> list[Node]:
    return [node for node in statements(function.node) if not is_string_statement(node)] if function.node else []


def _mine_file(language: str | None, keep_all: bool, path: Path) -> Mined:
    try:
        source = Source.read(path, language)
        functions = source.functions()
    except InputError as error:
        return Mined(error=error)
    result = Mined(dropped=+Counter({"in a macro": source.in_macros}))
    for function in functions:
        reason = reason_to_drop(function, keep_all)
        if reason is None:
            code = function.code
            graph = code_graph(code, function.language.name, on_error="keep")  # as training will read it
            reason = "syntax error" if graph.syntax_error else None
        if reason:
            result.dropped[reason] += 1
            continue
        kind = keep_all and filtered_kind(function)
        result.fingerprints.append(fingerprint(graph))
        result.records.append({
            "code": code, "language": function.language.name, "summary": function.summary,
            "name": function.name, "qualified_name": function.qualified_name,
            "path": str(path), "line": function.line, **({"kind": kind} if kind else {}),
        })  # fmt: skip
    return result


def _project(path: Path, top: Path) -> str:
    """The name of the repository inside the folder that was named, or else of that folder."""
    repository = repository_of(path.parent)
    if top.is_file():
        return (repository or path.parent).name
    return (repository if repository and repository.is_relative_to(top) else top).name
