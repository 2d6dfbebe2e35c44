"""Functions with a body, by Python's `ast`, by the TypeScript compiler and by Universal Ctags."""

import ast
import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_CTAGS_LANGUAGES = {"c": "C", "cpp": "C++", "csharp": "C#", "go": "Go", "java": "Java", "php": "PHP", "ruby": "Ruby",
                    "rust": "Rust"}  # fmt: skip
_CTAGS_KINDS = {"function", "func", "method", "singletonMethod", "property", "event"}
_NOISE = re.compile(r'//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|\[[^][\n]*;[^][\n]*\]')
_BODY_OR_END = re.compile(r"[{;]|=>")
_NO_ACCESSOR_BODIES = re.compile(r"\{(?:[\w\s]*\b(?:get|set|init)\s*;)+\s*\}")


class Tag(NamedTuple):
    """`line` is any of the function's own."""

    path: str
    line: int
    name: str


def by_ast(paths: Sequence[Path]) -> Iterator[Tag]:
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            if is_function and not any(ast.unparse(each).endswith("overload") for each in node.decorator_list):
                yield Tag(str(path), node.lineno, node.name)


def by_typescript(paths: Sequence[Path], compiler: Path) -> Iterator[Tag]:
    output = _run(["node", str(Path(__file__).with_name("functions.js")), str(compiler.resolve())], paths)
    return (Tag(*row) for row in json.loads(output))


def by_ctags(paths: Sequence[Path], language: str) -> Iterator[Tag]:
    command = ["ctags", "--output-format=json", "--fields=+nK", "--extras=-{anonymous}", "--sort=no", "--if0=yes"]
    command += [] if language == "c" else [f"--language-force={_CTAGS_LANGUAGES[language]}"]
    for row in map(json.loads, _run([*command, "-L", "-", "-f", "-"], paths).splitlines()):
        tag = Tag(row["path"], row.get("line", 0), row["name"])
        if row.get("kind") in _CTAGS_KINDS and (language == "ruby" or _has_body(tag, language)):
            yield tag


def _has_body(tag: Tag, language: str) -> bool:
    """Ctags also lists abstract methods, automatic properties and `= default`."""
    text = _NOISE.sub("", "\n".join(_lines(tag.path)[tag.line - 1 : tag.line + 60]))
    if language in ("c", "cpp"):
        return not re.match(r"[^{;]*=\s*(?:default|delete|0)\s*;", text)
    end = _BODY_OR_END.search(text, max(0, text.find(tag.name)))
    return end is not None and end[0] != ";" and not _NO_ACCESSOR_BODIES.match(text, end.start())


@lru_cache(maxsize=1)
def _lines(path: str) -> list[str]:
    return Path(path).read_text("utf-8", "replace").split("\n")


def _run(command: list[str], paths: Sequence[Path]) -> str:
    listing = "".join(f"{path}\n" for path in paths)
    return subprocess.run(command, input=listing, capture_output=True, text=True, errors="replace", check=True).stdout
