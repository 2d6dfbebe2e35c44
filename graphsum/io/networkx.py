"""To and from NetworkX."""

import networkx as nx
import torch
from torch_geometric.data import Data

from graphsum.errors import InputError

_NODE_TENSORS = ("node_position", "node_kind", "node_span", "signature_mask")


def from_networkx(graph: nx.Graph) -> Data:
    """A NetworkX graph as graphsum reads graphs. Nodes keep their order.

    A node's token is its `token` or `label` attribute, or else the node itself as text. Edges are labelled in
    the same way. An undirected edge becomes two directed ones. `graph.graph["references"]` holds the targets,
    and `graph.graph["is_sentence"]` says that the nodes are a sentence's words, in order.

    Examples:
        >>> from_networkx(nx.DiGraph([("Oslo", "Norway")])).node_token
        ['Oslo', 'Norway']
    """
    if not len(graph):
        raise InputError("the graph has no nodes")
    number = {node: index for index, node in enumerate(graph)}
    nodes = list(graph.nodes(data=True))
    edges = list((graph if graph.is_directed() else graph.to_directed()).edges(data=True))
    edges.sort(key=lambda edge: number[edge[1]])  # a tree's edges are in the order of their children
    pairs = [(number[source], number[target]) for source, target, _ in edges]
    references = graph.graph.get("references", [])
    data = Data(
        num_nodes=len(nodes),
        node_token=[str(fields.get("token", fields.get("label", node))) for node, fields in nodes],
        edge_index=torch.tensor(pairs, dtype=torch.long).view(-1, 2).t().contiguous(),
        node_position=torch.zeros(len(nodes), dtype=torch.long),
        references=[references] if isinstance(references, str) else list(references),
    )
    is_sentence = bool(graph.graph.get("is_sentence", False))
    if is_sentence:
        data.node_position = torch.arange(len(nodes))
    for attribute in _NODE_TENSORS:
        if all(attribute in fields for _, fields in nodes):
            data[attribute] = torch.tensor([fields[attribute] for _, fields in nodes])
    if "node_kind" not in data:
        data.is_sentence = is_sentence
    labels = [fields.get("token", fields.get("label", "")) for _, _, fields in edges]
    # The graphs of a batch need the same attributes, so only a syntax tree goes without, as `from_code`'s do.
    if "node_kind" not in data or any(label != "" for label in labels):
        data.edge_token = [str(label) for label in labels]
    return data


def to_networkx(data: Data) -> nx.DiGraph:
    """A graph as NetworkX holds it, with `token` on its nodes and edges. `from_networkx` reads it back.

    The result is a `MultiDiGraph` if two edges join the same nodes.
    """
    pairs = [tuple(pair) for pair in data.edge_index.t().tolist()]
    graph = nx.DiGraph() if len(set(pairs)) == len(pairs) else nx.MultiDiGraph()
    graph.graph["references"] = list(getattr(data, "references", []))
    if data.get("is_sentence", False):
        graph.graph["is_sentence"] = True
    columns = {attribute: data[attribute].tolist() for attribute in _NODE_TENSORS if attribute in data}
    columns["token"] = data.node_token
    for node in range(data.num_nodes):
        graph.add_node(node, **{name: column[node] for name, column in columns.items()})
    for index, pair in enumerate(pairs):
        graph.add_edge(*pair, **({"token": data.edge_token[index]} if "edge_token" in data else {}))
    return graph
