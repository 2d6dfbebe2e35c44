"""Text to ids and back."""

import itertools
import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any, ClassVar, Literal, NamedTuple
from unicodedata import normalize

import numpy as np
import regex
from pydantic import PositiveInt
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from graphsum.graph.graph import SYNTAX, Graph
from graphsum.graph.subtokens import SUBTOKEN
from graphsum.settings import Settings
from graphsum.source.preprocessing import Preprocessing
from graphsum.text.pieces import (
    END,
    MAX_PIECES,
    START,
    STYLES,
    UNKNOWN,
    SpecialIds,
    Spelling,
    VocabularySizes,
    bytes_of,
    spelling_of,
)
from graphsum.text.targets import target_text
from graphsum.text.token_table import TokenTable, by_frequency

Piece = tuple[int, int, int]  # its id, its style, and its rank in the node
Labels = dict[str, list[Any]]  # the syntax "types" and the edges' "roles"; a head's "classes" and "features" of x

_RESERVED = ("<unk>", "<s>", "</s>")
# A style is one of these, plus 3 if no space comes before the word.
_CASES: tuple[Callable[[str], str], ...] = (str, str.capitalize, str.upper)
_UNIT = regex.compile(rf"(?P<space>\s*)(?:(?P<word>{SUBTOKEN.pattern})|(?P<sign>\S))", regex.VERBOSE)
_FIRST_WORD = regex.compile(r" ([\p{L}\p{M}\p{N}]*)")


class VocabularyConfig(Settings):
    """A config's `vocabulary` section."""

    kind: Literal["subwords", "words"] = "subwords"
    size: PositiveInt = 8000


class TokenCounts(NamedTuple):
    """What some graphs and their references hold."""

    labels: Labels
    leaves: Counter[str]
    targets: Counter[str]


def count_tokens(graphs: Iterable[Graph], preprocessing: Preprocessing) -> TokenCounts:
    types: Counter[str] = Counter()
    roles: Counter[str] = Counter()
    leaves: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    for graph in graphs:
        roles.update(graph.edge_token or ())
        for token, kind in zip(graph.node_token, graph.node_kind.tolist(), strict=True):
            (leaves if kind else types)[token] += 1
        for reference in graph.references:
            targets.update(normalize("NFC", target_text(reference, preprocessing)).split())
    return TokenCounts({"types": by_frequency(types), "roles": by_frequency(roles)}, leaves, targets)


class Vocabulary(ABC):
    """Maps a graph's tokens and its texts to ids.

    Each syntax type has one id of its own, after those of the source's text. Edge labels are numbered apart.

    Attributes:
        kind: The name under which tokenizer.json holds this class.
        rare_letters: Letters whose pieces a pretrained model has never seen, and that training should show it.
        reads_anything: Whether its model is for code and other graphs alike, whatever the `labels`.
    """

    kind: ClassVar[str]
    rare_letters = ""
    reads_anything = False
    special_ids = SpecialIds(start=START, end=END, banned=(UNKNOWN, START))

    def __init__(self, labels: Labels, source_size: int, target_size: int, shared: bool) -> None:
        self.labels = labels
        types = labels["types"]
        self._roles = TokenTable(labels["roles"])
        self.sizes = VocabularySizes(source_size + len(types), target_size, shared, self._roles.size)
        self._type_id = {name: id_ for id_, name in enumerate(types, source_size)}
        self._packed_pieces = lru_cache(maxsize=1 << 18)(self._pack_pieces)

    @staticmethod
    def fit(graphs: Iterable[Graph], config: VocabularyConfig, preprocessing: Preprocessing) -> "Vocabulary":
        """Learn a vocabulary from preprocessed graphs and their references."""
        learn = Subwords.learn if config.kind == "subwords" else Words.learn
        return learn(*count_tokens(graphs, preprocessing), config.size)

    def to_json(self) -> str:
        """The whole vocabulary as JSON, as a model folder's tokenizer.json holds it."""
        return json.dumps({"kind": self.kind, "labels": self.labels, **self._fields()})

    def __reduce__(self) -> tuple[Any, tuple[()]]:
        return partial(type(self), labels=self.labels, **self._fields()), ()  # its caches cannot be pickled

    def encode_target(self, text: str) -> list[int]:
        """The ids that a decoder writes for a text, with the end mark."""
        return [*self.encode(text), self.special_ids.end]

    def lost_characters(self, graphs: Iterable[Graph]) -> list[str]:
        """The characters of some graphs that a published tokenizer drops."""
        return []

    def edge_roles(self, graph: Graph) -> np.ndarray:
        """The id of each edge's label, which is 0 in a syntax tree."""
        if graph.edge_token is None:
            return np.zeros(graph.num_edges, np.int64)
        return np.array(self._roles.ids(graph.edge_token), np.int64)

    def unseen_labels(self, graph: Graph) -> Counter[str]:
        """How many of a preprocessed graph's edges have each label that training never saw."""
        labels = graph.edge_token or []
        roles = self._roles.ids(labels)
        return Counter(label for label, role in zip(labels, roles, strict=True) if role == TokenTable.UNKNOWN)

    def type_ids(self, graph: Graph) -> np.ndarray:
        """For each node, the number of its syntax type from 1 on, or 0 if it is text or the type is unknown."""
        first = self.sizes.source - len(self._type_id)
        ids = np.array([self._type_id.get(token, -1) for token in graph.node_token])
        return np.where((graph.node_kind == SYNTAX) & (ids >= 0), ids - first + 1, 0)

    def pieces(self, graphs: Iterable[Graph]) -> np.ndarray:
        """The id, style and rank of each piece of all nodes of some preprocessed graphs, [3, P]."""
        packed: list[bytes] = []
        for graph in graphs:
            limit = itertools.repeat(MAX_PIECES if graph.is_code else None)
            packed += map(self._packed_pieces, graph.node_token, graph.node_kind.tolist(), limit)
        return np.frombuffer(b"".join(packed), np.int64).reshape(-1, 3).T.copy()

    def node_pieces(self, token: str, kind: int, limit: int | None = None) -> tuple[Piece, ...]:
        """The id, style and rank of each of a node's first `limit` pieces."""
        pieces = self._leaf(token, limit)[:limit] if kind else [(self._type_id.get(token, UNKNOWN), 0)]
        return tuple((id_, style, rank) for rank, (id_, style) in enumerate(pieces or [(UNKNOWN, 0)]))

    def _pack_pieces(self, token: str, kind: int, limit: int | None) -> bytes:
        """A node's pieces as bytes, which are much faster to join than tuples or arrays."""
        return np.array(self.node_pieces(token, kind, limit), np.int64).tobytes()

    @cached_property
    @abstractmethod
    def spelling(self) -> Spelling:
        """Which pieces start a word, and which leave a character incomplete."""

    @abstractmethod
    def encode(self, text: str) -> list[int]:
        """A target text's ids, without the end mark."""

    @abstractmethod
    def decode(self, ids: list[int]) -> str:
        """The text that a target's ids spell."""

    def _leaf(self, token: str, limit: int | None) -> list[tuple[int, int]]:
        """The id and style of each piece of a node's text, of which only `limit` are needed."""
        return [(id_, 0) for id_ in self.encode(token)]

    @abstractmethod
    def _fields(self) -> dict[str, Any]: ...


class Subwords(Vocabulary):
    """Byte-level BPE for both sides, so no text is unknown. Accents are composed, and runs of spaces become one.

    A word has the same pieces whatever its case and whatever comes before it, so `Depth` in `maxDepth` can be
    copied as `depth`. In a target, a marker before the word gives its style: `max <glued, capitalized> depth`.
    """

    kind = "subwords"

    def __init__(self, labels: Labels, tokenizer: dict[str, Any]) -> None:
        self._tokenizer = Tokenizer.from_str(json.dumps(tokenizer))
        self._ids = lru_cache(maxsize=1 << 18)(lambda unit: self._tokenizer.encode(unit).ids)
        size = self._tokenizer.get_vocab_size()
        super().__init__(labels, size, size, shared=True)

    @classmethod
    def learn(cls, labels: Labels, leaves: Counter[str], targets: Counter[str], size: int) -> Vocabulary:
        units: Counter[str] = Counter()
        for text, count in (leaves + targets).items():
            for unit, _ in _units(text):
                units[unit] += count
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        tokenizer.decoder = decoders.ByteLevel()
        trainer = trainers.BpeTrainer(
            vocab_size=size,
            min_frequency=2,
            special_tokens=[*_RESERVED, *(f"<style {style}>" for style in range(1, STYLES))],
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            show_progress=False,
        )
        tokenizer.train_from_iterator(units.elements(), trainer)
        return cls(labels, json.loads(tokenizer.to_str()))

    def encode(self, text: str) -> list[int]:
        ids = []
        for unit, style in _units(text):
            ids += [END + style, *self._ids(unit)] if style else self._ids(unit)
        return ids

    def decode(self, ids: list[int]) -> str:
        parts = []
        style = 0
        for is_marker, run in itertools.groupby(ids, key=lambda id_: END < id_ < END + STYLES):
            if is_marker:
                style = list(run)[-1] - END
                continue
            text = self._tokenizer.decode(list(run))
            if word := _FIRST_WORD.match(text):
                is_glued, case = divmod(style, len(_CASES))
                text = ("" if is_glued else " ") + _CASES[case](word[1]) + text[word.end() :]
            parts.append(text)
        return " ".join("".join(parts).split())

    def _leaf(self, token: str, limit: int | None) -> list[tuple[int, int]]:
        units = itertools.islice(_units(token), limit)
        return [(id_, style) for unit, style in units for id_ in self._ids(unit)]

    @cached_property
    def spelling(self) -> Spelling:
        pieces = [self._tokenizer.id_to_token(id_) or "" for id_ in range(self.sizes.target)]
        return spelling_of([bytes_of(piece) for piece in pieces])

    def _fields(self) -> dict[str, Any]:
        return {"tokenizer": json.loads(self._tokenizer.to_str())}


def _units(text: str) -> Iterator[tuple[str, int]]:
    """The words and signs of a text, each in the form that BPE sees, with its style."""
    for match in _UNIT.finditer(normalize("NFC", text.encode(errors="replace").decode())):
        word = match["word"]
        is_glued = not match["space"] and match.start() > 0
        if word is None:
            yield match["sign"] if is_glued else f" {match['sign']}", 0
            continue
        lower = word.lower()
        # Lower-casing cannot always be undone, as for İ. Such a word stays as it is.
        case = next((case for case, restore in enumerate(_CASES) if restore(lower) == word), None)
        yield f" {word if case is None else lower}", (case or 0) + len(_CASES) * is_glued


class Words(Vocabulary):
    """The AST-Trans paper's: the most frequent words of each side, the source's in lower case."""

    kind = "words"

    def __init__(self, labels: Labels, source: list[str], target: list[str]) -> None:
        self._source = source
        self._target = target
        self._source_id = {word: id_ for id_, word in enumerate(source, len(_RESERVED))}
        self._target_id = {word: id_ for id_, word in enumerate(target, len(_RESERVED))}
        super().__init__(labels, len(_RESERVED) + len(source), len(_RESERVED) + len(target), shared=False)

    @classmethod
    def learn(cls, labels: Labels, leaves: Counter[str], targets: Counter[str], size: int) -> Vocabulary:
        lowered: Counter[str] = Counter()
        for token, count in leaves.items():
            lowered[normalize("NFC", token).lower()] += count
        return cls(labels, by_frequency(lowered)[:size], by_frequency(targets)[:size])

    def encode(self, text: str) -> list[int]:
        return [self._target_id.get(word, UNKNOWN) for word in normalize("NFC", text).split()]

    def decode(self, ids: list[int]) -> str:
        return " ".join(self._target[id_ - len(_RESERVED)] for id_ in ids if id_ >= len(_RESERVED))

    def _leaf(self, token: str, limit: int | None) -> list[tuple[int, int]]:
        return [(self._source_id.get(normalize("NFC", token).lower(), UNKNOWN), 0)]

    @cached_property
    def spelling(self) -> Spelling:
        starts_word = np.array([word[0].isalpha() for word in (*_RESERVED, *self._target)])
        return Spelling(starts_word, np.zeros((4, len(starts_word)), np.int64))

    def _fields(self) -> dict[str, Any]:
        return {"source": self._source, "target": self._target}
