import json
from collections import Counter

import pytest

from bundling import corpus
from bundling.sources import SOURCES, Source
from bundling.summaries import as_sentence
from graphsum.source.languages import LANGUAGES


@pytest.mark.parametrize(
    ("summary", "name", "language", "sentence"),
    [
        ("add two numbers", "add", "ruby", "Add two numbers."),
        ("sum_up - adds two numbers.", "sum_up", "c", "Adds two numbers."),
        ("SumUp Add two numbers.", "SumUp", "c", "Add two numbers."),
        ("sumUp adds two numbers", "sumUp", "go", "sumUp adds two numbers."),
        ("maxDepth is set here.", "run", "java", None),
        ("Adds <T> to a list.", "add", "java", None),
        ("Is it a number?", "check", "ruby", None),
        ("Adds numbers Returns the sum", "add", "ruby", None),
        ("TODO add two numbers.", "add", "python", None),
        ("Add (two numbers.", "add", "python", None),
    ],
)
def test_only_plain_sentences_are_learned(summary, name, language, sentence):
    assert as_sentence(summary, name, language) == sentence


def test_every_language_is_validated_on_other_projects():
    sides = [[source for source in SOURCES if source.split == split] for split in ("train", "valid")]
    assert all({source.language for source in side} == set(LANGUAGES) for side in sides)
    assert not {source.name for source in sides[0]} & {source.name for source in sides[1]}


def test_repeats_are_capped_and_validation_has_no_training_code(monkeypatch, tmp_path):
    def records(source, _):
        texts = ["Does the same thing."] * 5 + [f"Handles opcode X{number}." for number in range(30)]
        fields = {"language": "go", "name": "Does", "qualified_name": "A.Does", "path": "a", "project": source.name}
        return [
            fields | {"code": str(number), "fingerprint": number, "summary": text, "name": text.split()[0]}
            for number, text in enumerate(texts)
        ]

    monkeypatch.setattr(corpus, "SOURCES", [Source("go", "apt", "a", ""), Source("go", "apt", "b", "", split="valid")])
    monkeypatch.setattr(corpus, "mined_records", records)
    corpus.write_corpus(tmp_path)
    train, valid = (
        [*map(json.loads, (tmp_path / f"{side}.jsonl").read_text().splitlines())] for side in ("train", "valid")
    )
    assert Counter(row["summary"].split()[0] for row in train) == {"Does": 2, "Handles": 12}
    assert valid
    assert not {row["code"] for row in train} & {row["code"] for row in valid}
