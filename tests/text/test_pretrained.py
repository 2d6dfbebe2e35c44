import json
import pickle

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers

from graphsum.files.hub import ModelFiles
from graphsum.io import from_triples, to_text
from graphsum.models.backbone.published import PublishedModel
from graphsum.text.pretrained import LosslessVocabulary, Origin
from tests.tiny_backbones import byte_level_tokenizer, real_backbone, unigram_tokenizer

LABELS = {"types": [], "roles": []}


def lossless(tokenizer):
    tokenizer.add_special_tokens(["<pad>", "</s>", "<unk>"])
    origin = Origin("", {}, tokenizer.get_vocab_size() + 3, decoder_start=[0], end=1)
    return LosslessVocabulary(LABELS, json.loads(tokenizer.to_str()), origin)


def word_tokenizer():
    tokenizer = Tokenizer(models.WordLevel({"<pad>": 0, "</s>": 1, "<unk>": 2, "in": 3, "a": 4}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    return tokenizer


@pytest.fixture(scope="module", params=[unigram_tokenizer, byte_level_tokenizer, word_tokenizer, None])
def vocabulary(request):
    if request.param:
        return lossless(request.param())
    return PublishedModel(ModelFiles(real_backbone("google-t5/t5-small"))).vocabulary(LABELS)


@given(st.text() | st.lists(st.sampled_from([*" \n\t▁Ġa{Ł", "in", "</s>", "<unk>", "<extra_id_0>"])).map("".join))
@example("Łódź, ﬁve ½ 東京 😀")
@example("if (a < b) {\r\n\treturn  x;\n        }\n")
def test_every_text_comes_back_whole(vocabulary, text):
    ids = vocabulary.encode(text)
    assert vocabulary.decode(ids) == text
    assert not {*ids} & {*vocabulary.special_ids.banned}
    missing = 0
    for id_ in ids:  # so the search may write it
        missing = vocabulary.spelling.missing_bytes[missing, id_]
    assert missing == 0


def test_text_that_the_tokenizer_knows_has_its_own_pieces(vocabulary):
    assert vocabulary.encode("a in a") == vocabulary._tokenizer.encode("a in a", add_special_tokens=False).ids


def test_tokens_are_tied_to_the_nodes_that_they_spell(vocabulary):
    ids, nodes = vocabulary.source(to_text(from_triples([("Łódź", "in", "{<}")])))
    assert [vocabulary.decode(ids[nodes == node].tolist()).strip() for node in range(3)] == ["Łódź", "{<}", "in"]


def test_it_is_stored_whole():
    vocabulary = lossless(unigram_tokenizer())
    copy = pickle.loads(pickle.dumps(vocabulary))  # by its JSON, as other processes get it
    assert (copy.to_json(), copy.encode("Łódź </s>")) == (vocabulary.to_json(), vocabulary.encode("Łódź </s>"))
    assert "Ł" in copy.rare_letters
    assert not lossless(byte_level_tokenizer()).added


def test_accents_that_t5_has_come_back_too(vocabulary):
    text = "Adolfo Suárez Madrid-Barajas"
    assert vocabulary.decode(vocabulary.encode(text)) == text
    assert text in vocabulary.decode(vocabulary.source(to_text(from_triples([(text, "in", "a")]))).ids)
