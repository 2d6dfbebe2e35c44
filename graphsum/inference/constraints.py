"""The pieces that may not come next in a search."""

import numpy as np
import torch
from torch import Tensor

from graphsum.text.vocabulary import Vocabulary

_MAX_MISSING_BYTES = 3


class Constraints:
    """Sets scores [B, K, V] to −inf in place. The few places are found on the host, so no rule reads all scores."""

    def __init__(self, vocabulary: Vocabulary, no_repeat: int) -> None:
        self._starts_word, self._missing_after = vocabulary.spelling
        self._end = vocabulary.special_ids.end
        self._banned = np.array([piece for piece in vocabulary.special_ids.banned if piece != self._end], np.int64)
        self._no_repeat = no_repeat
        self._breaking: dict[tuple[int, int], np.ndarray] = {}

    def forbid_unwanted(self, scores: Tensor, pieces: np.ndarray) -> None:
        """Rule out banned ids, an empty text, and repeats, after the pieces so far, [B, K, length]."""
        pieces = pieces.reshape(-1, pieces.shape[-1])
        length = pieces.shape[1]
        row_start = np.arange(len(pieces))[:, None] * scores.size(-1)
        places = [row_start + self._banned]
        if length == 1:
            places.append(row_start + self._end)
        if 0 < self._no_repeat <= length:
            starts = np.arange(length - self._no_repeat + 1)
            runs = pieces[:, starts[:, None] + np.arange(self._no_repeat)]  # [B · K, runs, no_repeat]
            would_repeat = (runs[..., :-1] == pieces[:, None, length - self._no_repeat + 1 :]).all(-1)
            places.append((row_start + runs[..., -1])[would_repeat & (runs[..., -1] != self._end)])
        if self._no_repeat:  # a word of one piece may not follow itself
            last = pieces[:, -1:]
            places.append((row_start + last)[self._starts_word[last] & (last != self._end)])
        _forbid(scores, places)

    def forbid_broken_characters(self, scores: Tensor, missing: np.ndarray, room: np.ndarray) -> None:
        """Rule out each piece whose last character could not be completed.

        Args:
            scores: Of the next pieces. [B, K, V]
            missing: The bytes that each hypothesis's last character lacks. [B, K]
            room: How many pieces may follow the next one. [B]
        """
        rows: dict[tuple[int, int], list[int]] = {}
        each_room = room.clip(0, _MAX_MISSING_BYTES).repeat(missing.shape[1])
        for row, state in enumerate(zip(missing.ravel().tolist(), each_room.tolist(), strict=True)):
            rows.setdefault(state, []).append(row)
        size = scores.size(-1)
        _forbid(scores, [np.array(own)[:, None] * size + self._breaking_pieces(*state) for state, own in rows.items()])

    def missing_after(self, missing: np.ndarray, piece: np.ndarray) -> np.ndarray:
        """The bytes that a text's last character lacks after one more piece."""
        return self._missing_after[missing, piece]

    def _breaking_pieces(self, missing: int, room: int) -> np.ndarray:
        if (missing, room) not in self._breaking:
            self._breaking[missing, room] = np.flatnonzero(self._missing_after[missing] > room)
        return self._breaking[missing, room]


def _forbid(scores: Tensor, places: list[np.ndarray]) -> None:
    index = torch.from_numpy(np.concatenate(places, axis=None)).to(scores.device)
    scores.view(-1).index_fill_(0, index, -torch.inf)
