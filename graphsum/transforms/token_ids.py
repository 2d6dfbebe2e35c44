"""Tokens and labels as ids."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.errors import InputError
from graphsum.files.reading import read_text
from graphsum.files.writing import write_text
from graphsum.text.token_table import TokenTable, by_frequency
from graphsum.transforms.attributes import each_graph
from graphsum.transforms.edge_labels import edge_roles, label_attributes


class TokenIds(BaseTransform):
    """Set one id for each node in `x`, and one for each labelled edge in `edge_role`.

    Id 0 is left free for padding, and 1 stands for what `fit` did not keep.

    Args:
        tokens: The node tokens, which get the ids from 2 on.
        roles: The edge labels, likewise.

    Examples:
        >>> from graphsum.io import from_triples
        >>> graph = from_triples([("Oslo", "in", "Norway")])
        >>> TokenIds.fit([graph])(graph).x
        tensor([3, 2])
    """

    def __init__(self, tokens: Sequence[str], roles: Sequence[str] = ()) -> None:
        self.tokens = list(tokens)
        self.roles = list(roles)
        self._token_table = TokenTable(tokens)
        self._role_table = TokenTable(roles)

    @property
    def num_tokens(self) -> int:
        """The size of an embedding for `x`."""
        return self._token_table.size

    @property
    def num_roles(self) -> int:
        """The size of an embedding for `edge_role`."""
        return self._role_table.size

    @classmethod
    def fit(cls, graphs: Iterable[Data], max_tokens: int | None = None, min_count: int = 1) -> "TokenIds":
        """Keep the `max_tokens` most frequent tokens that occur at least `min_count` times, and all roles."""
        tokens: Counter[str] = Counter()
        roles: Counter[str] = Counter()
        for graph in (each for item in graphs for each in (item.to_data_list() if isinstance(item, Batch) else [item])):
            tokens.update(graph.node_token)
            roles.update(getattr(graph, "edge_token", ()))
        return cls(
            [token for token in by_frequency(tokens)[:max_tokens] if tokens[token] >= min_count], by_frequency(roles)
        )

    def save(self, path: str | Path) -> None:
        """Write the tokens and roles to a JSON file."""
        write_text(Path(path), json.dumps({"tokens": self.tokens, "roles": self.roles}))

    @classmethod
    def load(cls, path: str | Path) -> "TokenIds":
        """Read the file that `save` wrote."""
        text = read_text(Path(path))
        try:
            return cls(**json.loads(text))
        except (ValueError, TypeError) as error:
            raise InputError("not a file that TokenIds.save wrote", path) from error

    def forward(self, data: Data) -> Data:
        """Set `x` and `edge_role` on a graph, or on each graph of a batch."""
        if isinstance(data, Batch):
            return each_graph(self, data)
        device = None if data.edge_index is None else data.edge_index.device
        ids = self._token_table.ids(data.node_token)
        data.x = torch.tensor(ids, dtype=torch.long, device=device)
        if "edge_token" in data and not any(data.edge_token) and label_attributes(data):
            data.edge_role = edge_roles(data)  # readers give unlabelled edges empty tokens, which must not hide these
        elif "edge_token" in data:
            data.edge_role = torch.tensor(self._role_table.ids(data.edge_token), dtype=torch.long, device=device)
        return data

    def __repr__(self) -> str:
        return f"{type(self).__name__}(num_tokens={self.num_tokens}, num_roles={self.num_roles})"
