import hashlib
import json

from torch_geometric.data import Data


def fingerprint(graph: Data) -> int:
    """A 63-bit hash of a graph's tokens and edges. Code that differs only in layout or comments has the same."""
    content = json.dumps(graph.node_token).encode() + graph.edge_index.numpy().astype("<i8").tobytes()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest()) >> 1
