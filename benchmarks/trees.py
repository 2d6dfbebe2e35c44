"""Random trees, and the standard library's documented functions, to measure on."""

import itertools

import networkx as nx
import torch
from torch_geometric.data import Data

from benchmarks.ast_trees import library_files
from graphsum.source.functions import Source
from graphsum.source.mining import reason_to_drop


def prufer_tree(nodes: int, seed: int) -> Data:
    edges = nx.bfs_edges(nx.random_labeled_tree(nodes, seed=seed), 0)
    return Data(edge_index=torch.tensor(list(edges)).t(), num_nodes=nodes)


def documented_functions(count: int) -> list[tuple[str, str]]:
    """Code and summary of functions that `graphsum mine` would keep."""
    functions = (function for path in library_files() for function in Source.read(path).functions())
    return list(itertools.islice(((f.code, f.summary) for f in functions if not reason_to_drop(f)), count))
