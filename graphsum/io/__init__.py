"""Files and text to graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphsum.io.code import from_code, from_tree_sitter, read_functions
    from graphsum.io.networkx import from_networkx, to_networkx

__all__ = ["from_code", "from_networkx", "from_tree_sitter", "read_functions", "to_networkx"]


def __getattr__(name: str) -> Any:
    # Graphs need torch, which takes seconds to import. Scoring uses this package without it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'networkx' if 'networkx' in name else 'code'}"), name)
