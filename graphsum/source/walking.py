"""Finding the source files under some paths, skipping what a linter would skip."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from graphsum.errors import InputError
from graphsum.files.pipes import STANDARD_INPUT
from graphsum.source.languages import language_named, language_of

_FOREIGN_FOLDERS = frozenset({"__pycache__", "bower_components", "dist-packages", "node_modules", "site-packages"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_IGNORE_FILES = (".gitignore", ".ignore")
_SAMPLE_BYTES = 16_384
_MINIFIED_LINE_LENGTH = 500  # on average

Rules = list[tuple[Path, GitIgnoreSpec]]  # each with the folder that its patterns start from


class SourceWalk:
    """The source files under some paths, in a fixed order, each once.

    A file that is named is always taken. In folders, hidden and ignored files, dependencies, virtual
    environments, links to folders, and minified or binary files are not.

    Attributes:
        files: Each file, with the path under which it was found.
        skipped: How many source files and folders were passed over, by reason.
        unreadable: An error for each path that could not be read.
    """

    def __init__(self, paths: Sequence[Path], exclude: Sequence[str] = (), language: str | None = None) -> None:
        self.files: list[tuple[Path, Path]] = []
        self.skipped: Counter[str] = Counter()
        self.unreadable: list[InputError] = []
        self._language = language_named(language) if language else None
        if bad := [pattern for pattern in exclude if not _is_pattern(pattern)]:
            raise InputError(f"not a pattern of a .gitignore: {bad[0]}", "--exclude")
        self._excluded = GitIgnoreSpec.from_lines(exclude)
        seen = set()
        for top in paths:
            if top != STANDARD_INPUT and not top.exists():
                raise InputError("no such file or folder", top)
            for path in self._walk(top, top, _rules_above(top.resolve())) if top.is_dir() else [top]:
                if path.resolve() not in seen:
                    seen.add(path.resolve())
                    self.files.append((path, top))

    def _walk(self, folder: Path, top: Path, rules: Rules) -> Iterator[Path]:
        try:
            entries = sorted(folder.iterdir())
            rules = rules + _rules_in(folder.resolve())
        except OSError as error:
            self.unreadable.append(InputError(error.strerror or str(error), folder))
            return
        for path in entries:
            is_folder = os.path.isdir(path)
            is_source = path.suffix.lower() in self._language.extensions if self._language else language_of(path)
            if not is_folder and not is_source:
                continue
            if reason := self._reason_to_skip(path, is_folder, top, rules):
                self.skipped[f"{reason} {'folders' if is_folder else 'files'}"] += 1
            elif is_folder:
                yield from self._walk(path, top, rules)
            else:
                yield path

    def _reason_to_skip(self, path: Path, is_folder: bool, top: Path, rules: Rules) -> str | None:
        slash = "/" if is_folder else ""
        # A pattern may start at the folder that was named, or spell the path as it is printed.
        names = [path.relative_to(top)] if self._excluded.match_file(f"{top}/") else [path.relative_to(top), path]
        if any(self._excluded.match_file(name.as_posix() + slash) for name in names):
            return "excluded"
        if path.name.startswith(".") or _is_ignored(path.parent.resolve() / path.name, slash, rules):
            return "ignored"
        if is_folder:
            is_environment = any(os.path.exists(path / mark) for mark in _ENVIRONMENT_MARKS)
            return "ignored" if path.name in _FOREIGN_FOLDERS or is_environment or path.is_symlink() else None
        if not os.path.isfile(path):
            return "ignored"  # a dangling link, a socket or a pipe
        try:
            with path.open("rb") as file:
                sample = file.read(_SAMPLE_BYTES)
        except OSError:
            return None  # whoever reads the file reports it
        if b"\0" in sample and not sample.startswith((b"\xff\xfe", b"\xfe\xff")):  # UTF-16 gets a message
            return "binary"
        is_dense = len(sample) > _MINIFIED_LINE_LENGTH * len(sample.splitlines())
        is_script = path.suffix.lower().endswith("js")
        return "minified" if is_script and (".min." in path.name.lower() or is_dense) else None


def repository_of(path: Path) -> Path | None:
    """The nearest folder at or above `path` that is a git work tree."""
    return next((folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None)


def _is_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _rules_in(folder: Path) -> Rules:
    """As in git, a line that is no pattern matches nothing."""
    files = [folder / name for name in _IGNORE_FILES if os.path.isfile(folder / name)]
    texts = (file.read_text("utf-8-sig", "replace") for file in files)
    return [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, text.splitlines()))) for text in texts]


def _rules_above(top: Path) -> Rules:
    repository = repository_of(top)
    folders = [folder for folder in reversed(top.parents) if repository and folder.is_relative_to(repository)]
    rules = [rule for folder in folders for rule in _rules_in(folder)]
    return [] if _is_ignored(top, "/", rules) else rules  # whoever names an ignored folder wants it read


def _is_ignored(path: Path, slash: str, rules: Rules) -> bool:
    for folder, spec in reversed(rules):  # the nearest file decides
        verdict = spec.check_file(path.relative_to(folder).as_posix() + slash).include
        if verdict is not None:
            return verdict
    return False
