"""What a command that reads source files did not read."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from graphsum.errors import InputError

if TYPE_CHECKING:
    from graphsum.source.walking import SourceWalk


def skipped_paths(walk: "SourceWalk", unreadable_files: Sequence[InputError]) -> Counter[str]:
    """The files and folders that were not read, by reason."""
    unreadable = {"unreadable files": len(unreadable_files), "unreadable folders": len(walk.unreadable)}
    return walk.skipped + Counter(unreadable)
