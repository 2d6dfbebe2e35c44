"""Python code that is already installed: the standard library, and packages that graphsum depends on."""

import importlib.util
import shutil
import sysconfig
from collections.abc import Collection
from pathlib import Path

LIBRARY = "standard-library"
_LEFT_OUT = {"__pycache__", "site-packages", "dist-packages", "idle_test", "test", "tests", "testing", "_vendor"}


def copied(name: str, folder: Path, without: Collection[str] = ()) -> Path:
    """A copy under `folder` of a package's Python files, without its tests and the folders `without`."""
    target = folder / "-without-".join([name, *sorted(without)])
    skipped = _LEFT_OUT | set(without)

    def ignored(parent: str, entries: list[str]) -> list[str]:
        return [
            each for each in entries if each in skipped or not (each.endswith(".py") or Path(parent, each).is_dir())
        ]

    if not target.exists():
        partial = shutil.copytree(_source(name), folder / "partial", ignore=ignored, dirs_exist_ok=True)
        Path(partial).rename(target)
    return target


def _source(name: str) -> Path:
    if name == LIBRARY:
        return Path(sysconfig.get_path("stdlib"))
    spec = importlib.util.find_spec(name)
    assert spec and spec.submodule_search_locations
    return Path(spec.submodule_search_locations[0])
