"""Readers of code, AMR, dependency and constituency trees, triples, OGB and JSON, which give PyG's `Data`."""

from graphsum.io.code import from_code, from_tree_sitter, read_functions
from graphsum.io.graphs import (
    from_amr,
    from_conllu,
    from_ogb,
    from_record,
    from_triples,
    read_amr,
    read_conllu,
    read_webnlg,
)
from graphsum.io.networkx import from_networkx, to_networkx
from graphsum.io.text import to_text
from graphsum.io.trees import from_brackets, from_python_ast, read_brackets

__all__ = [
    "from_amr", "from_brackets", "from_code", "from_conllu", "from_networkx", "from_ogb", "from_python_ast",
    "from_record", "from_tree_sitter", "from_triples", "read_amr", "read_brackets", "read_conllu", "read_functions",
    "read_webnlg", "to_networkx", "to_text",
]  # fmt: skip
