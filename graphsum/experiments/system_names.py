"""The name of a system in a comparison, from the folders of its runs."""

import re
from collections.abc import Sequence
from pathlib import Path

_COUNTER = r"(?:seed|run|version|trial|repeat|rep|replica|job|task|exp|s|v|r)"
_ONLY_A_NUMBER = re.compile(rf"{_COUNTER}?[-_=. ]?\d[-_.:\d]*", re.IGNORECASE)
_SEED = re.compile(r"[-_.,]?seed[-_=]?\d+$", re.IGNORECASE)
_ANY_NUMBER = re.compile(rf"(?:[-_., ]{_COUNTER}?[-_=]?)?\d+$", re.IGNORECASE)


def system_name(folders: Sequence[Path]) -> str:
    """`gcn` for runs such as gcn/0, gcn/version_0 or gcn-seed0, and for gcn-1 together with gcn-2."""
    names = [_SEED.sub("", _nearest_name(folder.resolve())) for folder in folders]
    stems = {_ANY_NUMBER.sub("", name) for name in names}
    # A number that all runs share, as in gcn-128, belongs to the name.
    return (stems.pop() if len(set(names)) > 1 and len(stems) == 1 else "") or names[0]


def _nearest_name(folder: Path) -> str:
    return next((part for part in reversed(folder.parts[1:]) if not _ONLY_A_NUMBER.fullmatch(part)), folder.name)
