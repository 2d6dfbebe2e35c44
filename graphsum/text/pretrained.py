"""A pretrained model's tokenizer as a vocabulary, with further pieces for the characters that it lacks."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer, decoders, pre_tokenizers

from graphsum.graph.graph import Graph
from graphsum.text.linearizing import NO_NODE, Linearization, linearize, starts_character
from graphsum.text.pieces import SpecialIds, Spelling, bytes_of, spelling_of
from graphsum.text.vocabulary import Labels, Vocabulary

_SPACE = "▁"  # as SentencePiece spells it
_UNIT = re.compile(rf" ?[^\s{_SPACE}]+| +(?= [^\s{_SPACE}])| +|.", re.DOTALL)
_INDENTS = tuple(b" " * count for count in (8, 4, 3, 2))  # the last space of an indent goes with its word
_UTF8_BYTES = (*range(0xC0), *range(0xC2, 0xF5))
_LATIN_LETTERS = [letter for letter in map(chr, (*range(0xC0, 0x180), *range(0x218, 0x21C))) if letter.isalpha()]


class Origin(NamedTuple):
    """The model that a tokenizer belongs to. A run keeps it with its vocabulary, and so never asks the hub twice.

    Attributes:
        revision: A commit on the hub, or the SHA-256 of a folder's weights.
        architecture: The model's layout and sizes.
        rows: How many pieces the model has embeddings for.
        decoder_start: What its decoder reads before each text.
        end: What closes a text.
    """

    revision: str
    architecture: dict[str, Any]
    rows: int
    decoder_start: list[int]
    end: int


class Tokens(NamedTuple):
    """The ids that an encoder reads, and the node of each, or -1."""

    ids: np.ndarray
    nodes: np.ndarray


class PretrainedVocabulary(Vocabulary):
    """A tokenizer as it is published, for a model that graphsum has not trained. It may lose characters.

    Attributes:
        added: The bytes of each piece after the model's own.
    """

    kind = "pretrained"
    reads_anything = True

    def __init__(self, labels: Labels, tokenizer: dict[str, Any], origin: Origin | list[Any]) -> None:
        self.origin = Origin(*origin)
        self._tokenizer = Tokenizer.from_str(json.dumps(tokenizer | {"truncation": None, "padding": None}))
        wrapped = self._tokenizer.encode("a")
        self._before = wrapped.ids[: wrapped.special_tokens_mask.index(0)]
        self._after = wrapped.ids[len(wrapped) - wrapped.special_tokens_mask[::-1].index(0) :]
        self.special_ids = SpecialIds(self.origin.decoder_start[-1], self.origin.end, banned=())
        self.added = self._missing_pieces()
        size = self.origin.rows + len(self.added)
        super().__init__(labels, size, size, shared=True)

    def source(self, linearization: Linearization, limit: int | None = None) -> Tokens:
        """What the encoder reads, with the model's special tokens, and cut to `limit` in all."""
        ids, nodes = self._tokens(linearization)
        kept = slice(limit and max(1, limit - len(self._before) - len(self._after)))
        nodes = np.pad(nodes[kept], (len(self._before), len(self._after)), constant_values=NO_NODE)
        return Tokens(np.array([*self._before, *ids[kept], *self._after], np.int64), nodes)

    def unseen_labels(self, graph: Graph) -> Counter[str]:
        """Labels are read as text, so only those of a sentence's dependencies can be unknown."""
        if graph.kind == "sentence" and self.labels["roles"]:
            return super().unseen_labels(graph)
        return Counter()

    def lost_characters(self, graphs: Iterable[Graph]) -> list[str]:
        characters = {character for graph in graphs for character in _valid(linearize(graph).text)} - {" "}
        return sorted(each for each in characters if not self._tokenizer.decode(self._tokenizer.encode(each).ids))

    def encode(self, text: str) -> list[int]:
        opening = [id_ for id_ in self._before if id_ not in self.origin.decoder_start[1:]]
        return [*opening, *self._tokenizer.encode(_valid(text), add_special_tokens=False).ids]

    def decode(self, ids: list[int]) -> str:
        return self._tokenizer.decode(ids).strip()

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling(np.zeros(self.sizes.target, bool), np.zeros((4, self.sizes.target), np.int64))

    def _missing_pieces(self) -> list[bytes]:
        return []

    def _tokens(self, linearization: Linearization) -> tuple[list[int], np.ndarray]:
        encoding = self._tokenizer.encode(_valid(linearization.text), add_special_tokens=False)
        return encoding.ids, linearization.token_nodes(encoding.offsets)

    def _fields(self) -> dict[str, Any]:
        return {"tokenizer": json.loads(self._tokenizer.to_str()), "origin": self.origin}


class LosslessVocabulary(PretrainedVocabulary):
    """A tokenizer that gives back every text exactly.

    Nothing is normalized, and `</s>` in a text is text. What the tokenizer cannot spell is spelled in UTF-8 bytes,
    which are added where it lacks them, as are runs of spaces.
    """

    kind = "lossless"
    reads_anything = False

    def __init__(self, labels: Labels, tokenizer: dict[str, Any], origin: Origin | list[Any]) -> None:
        super().__init__(labels, tokenizer, origin)
        self._tokenizer.encode_special_tokens = True
        self._pieces = [*self._own_pieces, *self.added]
        self._lengths = np.array([len(piece) for piece in self._pieces])
        self._id = {piece: id_ for id_, piece in enumerate(self._pieces)}
        self.special_ids = self.special_ids._replace(banned=tuple(np.flatnonzero(self._lengths == 0).tolist()))
        self._unit_ids = lru_cache(maxsize=1 << 18)(self._encode_unit)
        first, *_ = self._tokenizer.encode("a", add_special_tokens=False).ids
        self._opening = "" if self._is_byte_level and self._pieces[first] == b"a" else " "

    @cached_property
    def rare_letters(self) -> str:  # type: ignore[override]
        """The Latin letters that only added pieces spell."""
        is_rare = (max(self._unit_ids(letter)) >= self.origin.rows for letter in _LATIN_LETTERS)
        return "".join(itertools.compress(_LATIN_LETTERS, is_rare))

    def lost_characters(self, graphs: Iterable[Graph]) -> list[str]:
        return []

    def encode(self, text: str) -> list[int]:
        text = self._opening + _valid(text)
        if self._is_byte_level:
            ids = self._tokenizer.encode(text, add_special_tokens=False).ids
            if self._spell(ids) == text.encode():
                return ids
        return [id_ for unit in _UNIT.findall(text) for id_ in self._unit_ids(unit)]

    def decode(self, ids: list[int]) -> str:
        return self._spell(ids).decode(errors="replace").removeprefix(self._opening)

    @cached_property
    def spelling(self) -> Spelling:
        return spelling_of(self._pieces)

    def _tokens(self, linearization: Linearization) -> tuple[list[int], np.ndarray]:
        ids = self.encode(linearization.text)
        last_bytes = self._lengths[ids].cumsum() - 1
        last_characters = starts_character(self._spell(ids)).cumsum()[last_bytes] - 1
        return ids, np.append([NO_NODE] * len(self._opening), linearization.char_node).astype(np.int64)[last_characters]

    def _spell(self, ids: list[int]) -> bytes:
        return b"".join([self._pieces[id_] for id_ in ids])

    def _encode_unit(self, unit: str) -> list[int]:
        """A word with the space before it, a run of spaces, or another character of white space."""
        if unit.isspace() or unit == _SPACE or self._is_byte_level:
            return self._in_bytes(unit.encode())
        content = unit.replace(" ", self._space).encode()
        ids: list[int] = []
        for token in self._tokenizer.model.tokenize(content.decode()):
            covered = content[slice(*token.offsets)].replace(_SPACE.encode(), b" ")
            is_known = self._pieces[token.id].strip() == covered.strip() and self._pieces[token.id]
            ids += [token.id] if is_known else self._in_bytes(covered)
        return ids if self._spell(ids) == unit.encode() else self._in_bytes(unit.encode())

    def _in_bytes(self, content: bytes) -> list[int]:
        indents = b"|".join(indent for indent in _INDENTS if indent in self._id) or b" "
        return [self._id[piece] for piece in re.findall(b"(?s)" + indents + b"|.", content)]

    def _missing_pieces(self) -> list[bytes]:
        wanted = [*(bytes([byte]) for byte in _UTF8_BYTES), *(() if self._is_byte_level else _INDENTS)]
        own = set(self._own_pieces)
        return [piece for piece in wanted if piece not in own]

    @cached_property
    def _is_byte_level(self) -> bool:
        tokenizer = self._tokenizer
        has_decoder = isinstance(tokenizer.decoder, decoders.ByteLevel)
        return has_decoder or isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel)

    @cached_property
    def _space(self) -> str:
        """How a piece says that it starts a word. Without a mark, as in a vocabulary of whole words, each does."""
        return _SPACE if any(token.startswith(_SPACE) for token in self._tokenizer.get_vocab()) else ""

    @cached_property
    def _own_pieces(self) -> list[bytes]:
        """What each of the model's rows spells. Special tokens and spare rows spell nothing."""
        added = self._tokenizer.get_added_tokens_decoder()
        special = {*self.origin.decoder_start, self.origin.end, *(id_ for id_, token in added.items() if token.special)}
        pieces = [b""] * self.origin.rows
        for token, id_ in self._tokenizer.get_vocab().items():
            if id_ >= len(pieces) or id_ in special:
                continue
            if self._is_byte_level:
                pieces[id_] = token.encode() if id_ in added else bytes_of(token)
            else:
                pieces[id_] = (token.replace(_SPACE, " ") if self._space else f" {token}").encode()
        return pieces


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()  # no tokenizer takes half a surrogate pair
