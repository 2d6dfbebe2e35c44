"""Changing the names in training examples, so that a model cannot lean on knowing them."""

import random
from dataclasses import replace
from functools import partial

import numpy as np
import regex

from graphsum.graph.editing import take_nodes
from graphsum.graph.forest import parents
from graphsum.graph.graph import NAME, Graph
from graphsum.source.hiding import spelling
from graphsum.text.vocabulary import Vocabulary

# Shorter ones are mostly `The`, `It`, days and months.
_NAME = regex.compile(r"(?<![\p{L}\p{M}\p{N}])(?:\p{Lu}[\p{L}\p{M}]{3,}|[0-9]{3,})(?![\p{L}\p{M}\p{N}])")
_SHARE = 0.7  # of an example's names, so that new ones also stand beside known ones
_RARE_SHARE = 0.7  # of new names, where a pretrained vocabulary lacks letters: little data has enough of them
# A piece that training never writes loses to pretrained ones, even where the input has it.
_SYMBOL_SHARE = 0.25  # of the rare names
_SCRIPT_SHARE = 0.3
_SYMBOLS = "<{}^~\\`"
_SCRIPTS = {
    "Greek": (0x391, 0x3C9),
    "Cyrillic": (0x410, 0x44F),
    "Hebrew": (0x5D0, 0x5EA),
    "Arabic": (0x627, 0x64A),
    "Devanagari": (0x905, 0x94D),
    "Thai": (0xE01, 0xE39),
    "Georgian": (0x10D0, 0x10F0),
    "Kana": (0x3041, 0x30FA),
    "Han": (0x4E00, 0x9FA5),
    "Hangul": (0xAC00, 0xD7A3),
}
_NO_NAME = "f"


def nameless(graph: Graph, text: str) -> Graph:
    """The function under the name `f`, so that its text must come from its body. If the text spells out the
    name, it stays."""
    if not graph.is_code or not graph.name or _spells(text, graph.name):
        return graph
    name_nodes = np.flatnonzero(graph.node_kind == NAME)
    parent = parents(graph.edge_index, graph.num_nodes)
    graph = take_nodes(graph, parent, np.setdiff1d(np.arange(graph.num_nodes), name_nodes[1:]))
    for node in name_nodes[:1].tolist():
        graph.node_token[node] = _NO_NAME
    return graph


def _spells(text: str, name: str) -> bool:
    # Compiling a pattern takes longer than all else that is done to an example.
    return name in text and bool(spelling(name).search(text))


def renamed(graph: Graph, text: str, vocabulary: Vocabulary, draw: random.Random) -> tuple[Graph, str]:
    """Replace capitalized words and numbers that a graph and its text share, in the same way in both.
    A model that could learn the real ones by heart must copy these."""
    shared = sorted(set(_NAME.findall(" ".join(graph.node_token))) & set(_NAME.findall(text)))
    new = {word: _made_up(word, vocabulary, draw) for word in shared if draw.random() < _SHARE}
    rename = partial(_NAME.sub, lambda match: new.get(match[0], match[0]))
    return replace(graph, node_token=list(map(rename, graph.node_token))), rename(text)


def _made_up(word: str, vocabulary: Vocabulary, draw: random.Random) -> str:
    if word.isdigit():
        return draw.choice("123456789") + "".join(draw.choices("0123456789", k=len(word) - 1))
    if vocabulary.rare_letters and draw.random() < _RARE_SHARE:
        return _rare_name(word, vocabulary.rare_letters, draw)
    pieces = (vocabulary.decode([draw.randrange(vocabulary.sizes.target)]) for _ in range(draw.randint(1, 4)))
    letters = "".join("".join(filter(str.isalpha, piece))[:5] for piece in pieces)
    return (letters.upper() if word.isupper() else letters.capitalize()) or word


def _rare_name(word: str, rare_letters: str, draw: random.Random) -> str:
    """The word with a symbol or with accents, or a word in another script."""
    kind = draw.random()
    if kind < _SYMBOL_SHARE:
        letters = list(word)
        letters[draw.randrange(len(word))] = draw.choice(_SYMBOLS)
        return "".join(letters)
    if kind < _SYMBOL_SHARE + _SCRIPT_SHARE:
        first, last = draw.choice(list(_SCRIPTS.values()))
        return "".join(chr(draw.randint(first, last)) for _ in range(draw.randint(2, 4)))
    return _with_rare_letters(word, rare_letters, draw)


def _with_rare_letters(word: str, rare_letters: str, draw: random.Random) -> str:
    letters = list(word)
    for place in draw.choices(range(len(word)), k=draw.randint(1, 2)):
        alike = [letter for letter in rare_letters if letter.isupper() == word[place].isupper()]
        letters[place] = draw.choice(alike or rare_letters)
    return "".join(letters)
