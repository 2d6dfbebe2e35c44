"""Transforms of graphs. None edits its input."""

from graphsum.graph.subtokens import split_subtokens
from graphsum.transforms.code_relations import ControlFlow, DataFlow, NextToken, SameName
from graphsum.transforms.enclosing_name import AddEnclosingName
from graphsum.transforms.levi_graph import LeviGraph
from graphsum.transforms.shortest_paths import ShortestPaths
from graphsum.transforms.subtokens import SplitSubtokens
from graphsum.transforms.token_ids import TokenIds
from graphsum.transforms.tree_relations import TreeRelations
from graphsum.transforms.truncate import Truncate

__all__ = [
    "AddEnclosingName",
    "ControlFlow",
    "DataFlow",
    "LeviGraph",
    "NextToken",
    "SameName",
    "ShortestPaths",
    "SplitSubtokens",
    "TokenIds",
    "TreeRelations",
    "Truncate",
    "split_subtokens",
]
