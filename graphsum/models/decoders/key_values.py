"""What a Transformer decoder keeps between the steps of a search."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

_FIRST_CAPACITY = 32  # pieces for each hypothesis in a new cache, which doubles when it is full


@dataclass
class KeyValues:
    """Each layer's keys and values, [rows, 2 · width]. They never move: graphs and hypotheses list their rows."""

    graph: list[Tensor]
    graph_rows: Tensor  # [B, S], with −1 for padding
    text: list[Tensor]  # with room for more
    text_rows: Tensor  # [B · K, pieces so far]
    newest: slice  # the rows of `text` for the newest pieces

    @staticmethod
    def empty(graph: list[Tensor], is_piece: Tensor, hypotheses: int, max_length: int) -> "KeyValues":
        """Those of the graphs' pieces, which fill the places `is_piece` [B, S], and of no text yet."""
        graph_rows = is_piece.flatten().cumsum(0).view_as(is_piece) * is_piece - 1
        count = len(graph_rows) * hypotheses
        text = [pool.new_empty(count * min(max_length, _FIRST_CAPACITY), pool.size(1)) for pool in graph]
        return KeyValues(graph, graph_rows, text, graph_rows.new_empty(count, 0), newest=slice(0, 0))

    def keep(self, graphs: Tensor, hypotheses: Tensor) -> None:
        """Go on with some graphs. Row n of the hypotheses continues the earlier row `hypotheses[n]`."""
        self.graph_rows = self.graph_rows.index_select(0, graphs)
        self.text_rows = self.text_rows.index_select(0, hypotheses)

    def add_rows(self) -> None:
        """Give each hypothesis a row for its newest piece."""
        self.newest = slice(self.newest.stop, self.newest.stop + len(self.text_rows))
        if self.newest.stop > len(self.text[0]):
            self.text = [F.pad(pool, (0, 0, 0, len(pool))) for pool in self.text]
        rows = torch.arange(self.newest.start, self.newest.stop, device=self.text_rows.device)
        self.text_rows = torch.cat([self.text_rows, rows.unsqueeze(1)], 1)
