"""Finding the source files under some paths, skipping what a linter would skip."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from graphsum.errors import InputError
from graphsum.files.pipes import STANDARD_INPUT
from graphsum.source.ignore_rules import RuleFile, is_pattern
from graphsum.source.ignoring import Ignoring
from graphsum.source.languages import language_named, language_of

_FOREIGN_FOLDERS = frozenset({"__pycache__", "bower_components", "dist-packages", "node_modules", "site-packages"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_SAMPLE_BYTES = 16_384
_MINIFIED_LINE_LENGTH = 500  # on average


class SourceWalk:
    """The source files under some paths, in a fixed order, each once.

    A file that is named is always taken. In folders, hidden and ignored files, dependencies, virtual
    environments, links to folders, and minified or binary files are not.

    Attributes:
        files: Each file, with the path under which it was found.
        skipped: How many files and folders were passed over, by reason. A folder's content is not counted.
        unreadable: An error for each folder that could not be read.
    """

    def __init__(self, paths: Sequence[Path], exclude: Sequence[str] = (), language: str | None = None) -> None:
        self.files: list[tuple[Path, Path]] = []
        self.unreadable: list[InputError] = []
        self._language = language_named(language) if language else None
        if bad := [pattern for pattern in exclude if pattern.strip() and not is_pattern(pattern)]:
            raise InputError(f"not a pattern of a .gitignore: {bad[0]}", "--exclude")
        self._excludes = bool(exclude)
        self._excluded = RuleFile(Path(), exclude)
        # The paths may overlap, so each entry has one outcome: the reason to skip it, or None once it is taken.
        self._outcomes: dict[Path, str | None] = {}
        targets = set()
        resolved = cache(Path.resolve)
        for top in paths:
            if top != STANDARD_INPUT and not top.exists():
                raise InputError("no such file or folder", top)
            for path in self._walk(top, top, Ignoring.at(top.resolve())) if top.is_dir() else [top]:
                entry = resolved(path.parent) / path.name
                target = path.resolve() if path.is_symlink() else entry
                if target in targets:
                    self._outcomes.setdefault(entry, "duplicate links")
                else:
                    targets.add(target)
                    self._outcomes[entry] = None
                    self.files.append((path, top))
        self.skipped = Counter(reason for reason in self._outcomes.values() if reason)

    def _walk(self, folder: Path, top: Path, rules: Ignoring) -> Iterator[Path]:
        resolved = folder.resolve()
        self._outcomes[resolved] = None
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            self.unreadable.append(InputError(error.strerror or str(error), folder))
            return
        for path in paths:
            entry = resolved / path.name
            is_folder = os.path.isdir(path)
            kind = "folders" if is_folder else "files"
            if self._excludes and self._is_excluded(path, is_folder, top):
                self._outcomes.setdefault(entry, f"excluded {kind}")
            elif path.name.startswith(".") or rules.ignores(entry, is_folder) or (is_folder and _is_foreign(path)):
                self._outcomes.setdefault(entry, f"ignored {kind}")
            elif is_folder:
                yield from self._walk(path, top, rules.inside(entry))
            elif reason := self._reason_to_skip(path):
                self._outcomes.setdefault(entry, reason)
            else:
                yield path

    def _is_excluded(self, path: Path, is_folder: bool, top: Path) -> bool:
        """A pattern may start at the folder that was named, or spell the path as it is printed."""
        verdict = self._excluded.verdict(path.relative_to(top), is_folder)
        if verdict is None and not any(self._excluded.verdict(folder, True) for folder in (top, *top.parents)):
            verdict = self._excluded.verdict(path.relative_to(path.anchor), is_folder)
        return bool(verdict)

    def _reason_to_skip(self, path: Path) -> str | None:
        suffix = path.suffix.lower()
        if suffix == ".ipynb":
            return "notebooks"
        if not (suffix in self._language.extensions if self._language else language_of(path)):
            return "files in other languages or formats"
        if not os.path.isfile(path):
            return "ignored files"  # a dangling link, a socket or a pipe
        try:
            with path.open("rb") as file:
                sample = file.read(_SAMPLE_BYTES)
        except OSError:
            return None  # whoever reads the file reports it
        if b"\0" in sample and not sample.startswith((b"\xff\xfe", b"\xfe\xff")):  # UTF-16 gets a message
            return "binary files"
        is_dense = len(sample) > _MINIFIED_LINE_LENGTH * len(sample.splitlines())
        return "minified files" if suffix.endswith("js") and (".min." in path.name.lower() or is_dense) else None


def _is_foreign(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / mark) for mark in _ENVIRONMENT_MARKS)
    return folder.name in _FOREIGN_FOLDERS or is_environment or folder.is_symlink()
