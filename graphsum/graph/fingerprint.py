"""Hashes by which an input is recognised, and files of them."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from graphsum.errors import InputError, reading_own
from graphsum.files.writing import replacing
from graphsum.graph.features import features_of
from graphsum.graph.graph import Graph

FINGERPRINTS = "training-fingerprints.npy"  # in a run folder or a model folder


def fingerprint(graph: Graph) -> int:
    """A 63-bit hash of a graph. It ignores the layout and comments of code, and the order of labelled edges."""
    if (features := features_of(graph)) is not None:
        content = features.astype("<f4").tobytes() + graph.edge_index.astype("<i8").tobytes()
    elif graph.edge_token is not None:
        nodes = list(zip(graph.node_token, graph.node_position.tolist(), strict=True))
        edges = zip(*graph.edge_index.tolist(), graph.edge_token, strict=True)
        triples = sorted((nodes[source], label, nodes[target]) for source, target, label in edges)
        content = json.dumps([sorted(nodes), triples]).encode()
    else:
        content = json.dumps(graph.node_token).encode() + graph.edge_index.astype("<i8").tobytes()
    return _hash(content)


def remembering(input_key: int, preprocessed: Graph) -> Graph:
    """A preprocessed graph whose `input_fingerprint` is `input_key`, for as long as nobody edits it."""
    return replace(preprocessed, input_hash=input_key ^ fingerprint(preprocessed))


def input_fingerprint(graph: Graph) -> int:
    """A graph's fingerprint from before its preprocessing, if it remembers that, and else its own."""
    return fingerprint(graph) ^ (graph.input_hash or 0)


def code_fingerprint(code: str, language: str) -> int:
    """A 63-bit hash of code as it is written. Unlike that of its tree, it stays the same when a parser changes."""
    lines = [line.rstrip() for line in code.strip().split("\n")]
    return _hash(json.dumps({"language": language, "lines": lines}).encode())


def save_fingerprints(path: Path, fingerprints: np.ndarray) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        np.save(file, np.unique(fingerprints))


def load_fingerprints(path: Path) -> np.ndarray:
    with reading_own(path):
        fingerprints = np.load(path)
        if not (np.diff(fingerprints, prepend=0) > 0).all():
            raise InputError("the file is damaged: its hashes are not in order", path)
    return fingerprints


def _hash(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest()) >> 1
