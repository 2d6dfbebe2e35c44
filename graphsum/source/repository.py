"""What a git work tree knows of its files beyond its `.gitignore` files."""

import os
import shutil
import subprocess
from functools import cached_property
from pathlib import Path

from graphsum.source.ignore_rules import RuleFile

_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")  # as set for a hook


def repository_of(path: Path) -> Path | None:
    """The nearest folder at or above `path` that is a git work tree."""
    return next((folder for folder in (path, *path.parents) if is_repository(folder)), None)


def is_repository(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


class Repository:
    """A work tree. Where git is not installed, it has the default settings and tracks nothing.

    Attributes:
        excludes: The user's `core.excludesFile`, and then `info/exclude`, which overrides it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ignore_case = self._git("config", "--bool", "core.ignoreCase").strip() == "true"
        default = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
        personal = self._git("config", "--path", "core.excludesFile") or default
        files = [folder / personal.rstrip("\n"), self._common_folder() / "info" / "exclude"]
        self.excludes = [RuleFile.read(file, folder, self.ignore_case) for file in files]

    def tracks(self, path: Path) -> bool:
        """Whether a file, or any in a folder, is in the index. Git ignores none of those."""
        return path.relative_to(self.folder).as_posix() in self._tracked

    @cached_property
    def _tracked(self) -> set[str]:
        tracked = set()
        for name in self._git("ls-files", "-z").split("\0"):
            while name and name not in tracked:
                tracked.add(name)
                name = name.rpartition("/")[0]
        return tracked

    def _common_folder(self) -> Path:
        """In a submodule or a linked work tree, `.git` is a file that points to the repository."""
        own = self.folder / (_content(self.folder / ".git").removeprefix("gitdir: ") or ".git")
        return own / _content(own / "commondir")

    def _git(self, *arguments: str) -> str:
        git = shutil.which("git")
        if git is None or not os.path.isabs(git):  # Windows also looks in the current folder
            return ""
        environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
        environment |= {"GIT_CEILING_DIRECTORIES": str(self.folder.parent), "GIT_ALLOW_PROTOCOL": ""}
        # With a monitor, or a fetch, reading the index would run a program that the repository names.
        command = [git, "-C", str(self.folder), "-c", "core.fsmonitor=", *arguments]
        try:
            result = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError:
            return ""
        return os.fsdecode(result.stdout)


def _content(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip() if path.is_file() else ""
    except OSError:
        return ""
