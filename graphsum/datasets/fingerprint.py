import hashlib
import json

from torch_geometric.data import Data


def fingerprint(graph: Data) -> int:
    """A 63-bit hash of a graph. It ignores the layout and comments of code, and the order of labelled edges."""
    if "edge_token" in graph:
        nodes = list(zip(graph.node_token, graph.node_position.tolist(), strict=True))
        edges = zip(*graph.edge_index.tolist(), graph.edge_token, strict=True)
        triples = sorted((nodes[source], label, nodes[target]) for source, target, label in edges)
        content = json.dumps([sorted(nodes), triples]).encode()
    else:
        content = json.dumps(graph.node_token).encode() + graph.edge_index.numpy().astype("<i8").tobytes()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest()) >> 1
