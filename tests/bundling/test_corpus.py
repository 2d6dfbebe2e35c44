import json
import re
from collections import Counter
from pathlib import Path

import pytest

from bundling import __main__ as command
from bundling import corpus, mining, telling
from bundling.keeping_out import kept_out
from bundling.sources import SOURCES, Source
from bundling.summaries import as_sentence
from graphsum.graph.fingerprint import fingerprint
from graphsum.inference.model_folder import BUNDLED
from graphsum.source.code_graphs import code_graph
from graphsum.source.languages import LANGUAGES
from graphsum.training import load_config
from graphsum.training.renaming import nameless
from graphsum.training.run_folder import RunFolder, read_rows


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


def test_no_source_is_a_project_that_models_are_judged_on():
    assert [source.name for source in SOURCES if re.search("django|twisted", source.name.lower())] == []


@pytest.fixture
def two_projects(monkeypatch):
    def records(source, _):
        texts = ["Does the same thing."] * 5 + [f"Handles opcode X{number}." for number in range(30)]
        fields = {"language": "go", "name": "Does", "qualified_name": "A.Does", "path": "a", "project": source.name}
        return [
            fields
            | {"code": str(number), "fingerprint": number, "line": number, "summary": text, "name": text.split()[0]}
            for number, text in enumerate(texts)
        ]

    monkeypatch.setattr(corpus, "SOURCES", [Source("go", "apt", "a", ""), Source("go", "apt", "b", "", split="valid")])
    monkeypatch.setattr(corpus, "mined_records", records)
    monkeypatch.setattr(corpus, "undocumented_records", lambda *_: [])


def test_repeats_are_capped_and_validation_has_no_training_code(two_projects, monkeypatch, tmp_path):
    monkeypatch.setattr(corpus, "VALIDATION_PAIRS", 3)
    corpus.write_corpus(tmp_path)
    train, valid, whole = (read_rows(tmp_path / f"{name}.jsonl") for name in ("train", "valid", "validation-projects"))
    assert Counter(row["summary"].split()[0] for row in train) == {"Does": 2, "Handles": 12}
    assert (len(valid), len(whole)) == (3, 14)
    assert not {row["code"] for row in train} & {row["code"] for row in valid + whole}


def test_what_is_kept_out_is_in_no_split(two_projects, tmp_path):
    corpus.write_corpus(tmp_path, kept_out=range(1, 35))
    assert [row["code"] for side in ("train", "valid") for row in read_rows(tmp_path / f"{side}.jsonl")] == ["0"]


def test_undocumented_functions_teach_their_names_unless_they_are_kept_out(monkeypatch, tmp_path):
    judged = "def kept_away(): return 2"
    (tmp_path / "a.py").write_text(
        "class Tree:\n    def __init__(self): self.size = 1\n"
        "    def maxDepth(self): return self.left.maxDepth() + maxDepths\n"
        f'def test_it(): assert 1\ndef empty(): pass\n{judged}\ndef told():\n    "Give the one."\n    return 1\n'
    )
    monkeypatch.setattr(corpus, "SOURCES", [Source("python", "apt", "a", "")])
    monkeypatch.setattr(mining, "folders_of", lambda *_: [tmp_path])
    corpus.write_corpus(tmp_path, {fingerprint(code_graph(judged, "python", "raise"))})
    (row,) = read_rows(tmp_path / "names.jsonl")
    assert row["code"] == "def NAMELESS(self): return self.left.NAMELESS() + maxDepths"
    assert (row["qualified_name"], row["summary"]) == ("Tree.NAMELESS", "NAMELESS max depth")
    assert nameless(graph := code_graph(row["code"], "python", "raise"), row["summary"]) is graph


def test_a_summary_with_three_unusual_words_that_its_code_lacks_is_untellable(monkeypatch):
    monkeypatch.setattr(telling, "_USUAL_STEMS", 2)
    summaries = ["Return the sorted queue.", "Return the queue, as pirates do, queue.", "Return the queue at once."]
    records = [{"code": "sort(items)", "qualified_name": "Queue.get", "summary": text} for text in summaries]
    assert telling.are_tellable(records) == [True, False, True]


def test_opposites_and_given_code_are_kept_out_also_later(tmp_path):
    codes = ["def a(): return 1", "def b(): return 2", "def enable_cache(self):\n  self.use_cache = True", "def c(): 3"]
    (tmp_path / "project").mkdir()
    (tmp_path / "project/a.py").write_text('def a():\n    """Give one."""\n    return 1\n')
    (tmp_path / "test.jsonl").write_text(json.dumps({"code": codes[1]}))
    first = kept_out([f"{tmp_path}/project", f"python:{tmp_path}/test.jsonl"], tmp_path)
    assert [fingerprint(code_graph(code, "python", "raise")) in first for code in codes] == [True, True, True, False]
    assert kept_out([], tmp_path) == first


def test_a_pilot_trains_and_measures_but_installs_nothing(two_projects, monkeypatch, tmp_path):
    commands = []
    monkeypatch.setattr(command, "run_module", lambda *words: commands.append([*map(str, words)]))
    monkeypatch.setattr(command, "install", lambda *_: pytest.fail("the bundled model would be replaced"))
    monkeypatch.setattr("sys.argv", ["", str(tmp_path), "--pilot", "deep", "model.encoder.layers=5", "--project", "p"])
    command.main()
    training, measuring = commands
    config = load_config(training[2], training[3:])
    assert (config.output, config.model.encoder.layers) == (tmp_path / "pilots/deep", 5)
    assert config.training.max_minutes == 20
    projects = [str(tmp_path / "validation-projects.jsonl"), "p"]
    assert measuring[1:] == ["measure", str(config.output), *projects, "--save=pilot-deep"]


def test_each_stage_starts_from_the_one_before_it(two_projects, monkeypatch, tmp_path):
    commands = []
    installed = []
    monkeypatch.setattr(command, "run_module", lambda *words: commands.append([*map(str, words)]))
    monkeypatch.setattr(command, "install", lambda stages, _: installed.extend(stage.path for stage in stages))
    monkeypatch.setattr("sys.argv", ["", str(tmp_path), "training.device=cpu"])
    command.main()
    settings = [dict(word.split("=") for word in words[3:]) for words in commands]
    outputs = [each["output"] for each in settings]
    assert [Path(words[2]).stem for words in commands] == ["1-start", "2-likelihood", "3-matching"]
    assert [each.get("start_from") for each in settings] == [None, *outputs[:2]]
    assert {each["training.device"] for each in settings} == {"cpu"}
    assert installed == list(map(Path, outputs))
    first, *later = (load_config(path) for path in command.STAGES)
    assert all(config.model == first.model for config in later)


def test_installing_a_model_puts_no_card_into_the_package(tmp_path, monkeypatch):
    run = RunFolder(Path(__file__).parents[1] / "format_1_run/run")
    monkeypatch.setattr(command, "BUNDLED", tmp_path)
    monkeypatch.setattr(command, "save", lambda *_: None)
    command.install([run] * len(command.STAGES), Counter())
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in BUNDLED.iterdir()}
