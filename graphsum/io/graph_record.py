"""A labelled graph as a reader finds it, before it becomes tensors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch_geometric.data import Data

from graphsum.errors import InputError

Edge = tuple[int, int, str]  # source, target, label
Item = TypeVar("Item")


@dataclass(frozen=True)
class GraphRecord:
    """`place` follows the file's path in messages, as in `:12`. `file` and `project` are for splitting a corpus."""

    tokens: Sequence[str]
    edges: Sequence[Edge]
    positions: Sequence[int]
    references: tuple[str, ...] = ()
    name: str = ""
    place: str = ""
    file: str = ""
    project: str = ""
    is_sentence: bool = False  # whether the nodes are a sentence's words, in order, as in a dependency tree

    def graph(self, all_tokens: bool = False) -> Data:
        """`all_tokens` matters only to code."""
        return Data(
            num_nodes=len(self.tokens),
            node_token=list(self.tokens),
            edge_index=torch.tensor([[edge[end] for edge in self.edges] for end in (0, 1)], dtype=torch.long),
            edge_token=[label for _, _, label in self.edges],
            node_position=torch.tensor(self.positions, dtype=torch.long),
            references=list(self.references),
            name=self.name,
            is_sentence=self.is_sentence,
        )


def as_references(texts: Iterable[str]) -> tuple[str, ...]:
    # JSON can spell half a surrogate pair, which no tokenizer takes.
    return tuple(text.strip().encode(errors="replace").decode() for text in texts if text.strip())


def only(items: Iterable[Item], kind: str) -> Item:
    found = list(items)
    if len(found) != 1:
        raise InputError(f"expected one {kind}, but the text holds {len(found)}")
    return found[0]
