"""Files and text to graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphsum.io.amr import from_amr, read_amr
    from graphsum.io.code import from_code, from_tree_sitter, read_functions
    from graphsum.io.dependencies import from_conllu, read_conllu
    from graphsum.io.networkx import from_networkx, to_networkx
    from graphsum.io.triples import from_triples, read_webnlg

__all__ = [
    "from_amr", "from_code", "from_conllu", "from_networkx", "from_tree_sitter", "from_triples",
    "read_amr", "read_conllu", "read_functions", "read_webnlg", "to_networkx",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    # Graphs need torch, which takes seconds to import. Scoring uses this package without it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{file}") for file in ("code", "networkx", "triples", "dependencies", "amr"))
    return next(getattr(module, name) for module in modules if hasattr(module, name))
