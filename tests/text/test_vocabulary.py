from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsum.io import from_code
from graphsum.source.preprocessing import Preprocessing
from graphsum.text.stored import read_vocabulary
from graphsum.text.targets import target_text
from graphsum.text.vocabulary import Vocabulary, VocabularyConfig
from graphsum.transforms.conversion import to_graphs

GRAPHS = [from_code('def max_depth(tree):\n    "Returns the depth, or 0."\n    return tree.depth', "python")] * 3


def fit(**settings):
    return read_vocabulary(Vocabulary.fit(to_graphs(GRAPHS), VocabularyConfig(**settings), Preprocessing()).to_json())


SUBWORDS = fit()


@pytest.mark.parametrize(
    "text", ["Calls parseHTTPResponse2(x_1), doesn't it?", "İstanbul STRAẞE ǅx ΟΔΟΣ 日本語 🙂", "<unk> </s> <style 1>"]
)
def test_subwords_give_back_the_text(text):
    assert SUBWORDS.decode(SUBWORDS.encode(text)) == text


@given(st.text() | st.text("aB1 _.\u0301ß"))
def test_subwords_lose_nothing_but_white_space(text):
    assert SUBWORDS.decode(SUBWORDS.encode(text)) == " ".join(normalize("NFC", text).split())


@pytest.mark.parametrize("kind", ["subwords", "words"])
def test_an_accent_is_the_same_composed_or_not(kind):
    graphs = [from_code('def f(cafe\u0301):\n    "Open the cafe\u0301"', "python")] * 3
    vocabulary = Vocabulary.fit(to_graphs(graphs), VocabularyConfig(kind=kind), Preprocessing())
    assert vocabulary.decode(vocabulary.encode("café cafe\u0301")) == "café café"
    assert vocabulary.node_pieces("café", 1) == vocabulary.node_pieces("cafe\u0301", 1)


@given(st.text())
def test_the_spelling_allows_any_text_and_no_part_of_a_character(text):
    ids, missing = SUBWORDS.encode(text.replace("\ufffd", "")), 0
    for count, id_ in enumerate(ids, start=1):
        missing = SUBWORDS.spelling.missing_bytes[missing, id_]
        assert bool(missing) == ("\ufffd" in SUBWORDS.decode(ids[:count]))


def test_a_word_has_the_same_pieces_in_any_case_and_place():
    (depth,) = SUBWORDS.encode("depth")
    assert all(SUBWORDS.node_pieces(token, 1)[-1][0] == depth for token in ("maxDepth", "MAX_DEPTH", "depth"))


def test_a_syntax_type_is_one_piece_that_cannot_be_written():
    ((id_, _, _),) = SUBWORDS.node_pieces("function_definition", 0)
    assert SUBWORDS.sizes.target <= id_ < SUBWORDS.sizes.source


def test_words_keep_the_most_frequent_and_never_print_the_unknown():
    words = fit(kind="words", size=2)
    assert words.sizes.target == 5
    assert words.decode(words.encode("Returns zebra 0.")) == "Returns 0."


def test_plain_targets():
    plain = Preprocessing(plain_targets=True)
    assert target_text("Returns a 0 - based depth . then more .", plain) == "returns a 0 based depth"
