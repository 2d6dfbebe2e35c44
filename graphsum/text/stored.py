"""A vocabulary of any kind, from a tokenizer.json."""

import json

from graphsum.text.pretrained import LosslessVocabulary, PretrainedVocabulary
from graphsum.text.vocabulary import Subwords, Vocabulary, Words

_KINDS = {each.kind: each for each in (Subwords, Words, PretrainedVocabulary, LosslessVocabulary)}


def read_vocabulary(text: str) -> Vocabulary:
    """The vocabulary whose `to_json` gave this text."""
    fields = json.loads(text)
    return _KINDS[fields.pop("kind")](**fields)
