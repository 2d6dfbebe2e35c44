"""Which entries of a folder git, or an `.ignore` file, ignores."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from graphsum.source.ignore_rules import RuleFile
from graphsum.source.repository import Repository, is_repository, repository_of


@dataclass(frozen=True)
class Ignoring:
    """The rules that hold in one folder. Paths are resolved, and later files override earlier ones.

    Attributes:
        tool_rules: Those of `.ignore` files, which override git's.
        only_tracked: Git ignores the folder, but tracks files in it.
    """

    repository: Repository | None = None
    git_rules: tuple[RuleFile, ...] = ()
    tool_rules: tuple[RuleFile, ...] = ()
    only_tracked: bool = False

    @classmethod
    def at(cls, top: Path) -> "Ignoring":
        """The rules in a folder that was named. Whoever names an ignored folder wants it read."""
        root = repository_of(top) or top
        rules = cls().inside(root)
        for folder in reversed((top, *top.parents)[: len(top.parts) - len(root.parts)]):
            if rules.ignores(folder, is_folder=True):
                return cls().inside(top)
            rules = rules.inside(folder)
        return rules

    def inside(self, folder: Path) -> "Ignoring":
        """The rules in one of this folder's folders. They start anew in a repository."""
        if is_repository(folder):
            repository = Repository(folder)
            rules = Ignoring(repository, tuple(repository.excludes))
        else:
            is_brought_back = _verdict(self.tool_rules, folder, is_folder=True) is False
            rules = replace(self, only_tracked=self._git_matches(folder, is_folder=True) and not is_brought_back)
        ignore_case = rules.repository is not None and rules.repository.ignore_case
        gitignore = folder / ".gitignore"
        own = () if os.path.islink(gitignore) else (RuleFile.read(gitignore, folder, ignore_case),)
        tool_rules = (*rules.tool_rules, RuleFile.read(folder / ".ignore", folder, ignore_case))
        return replace(rules, git_rules=rules.git_rules + own, tool_rules=tool_rules)

    def ignores(self, path: Path, is_folder: bool) -> bool:
        if (verdict := _verdict(self.tool_rules, path, is_folder)) is not None:
            return verdict
        return self._git_matches(path, is_folder) and not (self.repository and self.repository.tracks(path))

    def _git_matches(self, path: Path, is_folder: bool) -> bool:
        return self.only_tracked or bool(_verdict(self.git_rules, path, is_folder))


def _verdict(files: Sequence[RuleFile], path: Path, is_folder: bool) -> bool | None:
    verdicts = (file.verdict(path, is_folder) for file in reversed(files))
    return next((verdict for verdict in verdicts if verdict is not None), None)
