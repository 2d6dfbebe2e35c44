import itertools
from pathlib import Path

import pytest

from graphsum import InputError
from graphsum.training import load_config

CONFIGS = Path(__file__).parents[2] / "configs"


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_configs_load_and_survive_saving(path, tmp_path):
    config = load_config(path)
    assert config.output == Path("runs", path.stem)
    (tmp_path / "saved.yaml").write_bytes(("\ufeff" + config.to_yaml().replace("\n", "\r\n")).encode())
    assert load_config(tmp_path / "saved.yaml").differences(config) == []


@pytest.mark.parametrize("name", ["paper-java", "paper-python"])
def test_the_papers_setting(name):
    config = load_config(CONFIGS / f"{name}.yaml")
    model, optimizer = config.model, config.optimizer
    assert (config.vocabulary.kind, config.vocabulary.size, model.decoder.copying) == ("words", 30_000, False)
    assert (model.width, model.encoder.layers, model.decoder.layers, model.decoder.feed_forward) == (256, 4, 4, 2048)
    assert (optimizer.name, optimizer.learning_rate, config.training.batch_size) == ("adamw", 1e-3, 128)


def test_overrides(toy_config):
    config = toy_config("2024", "optimizer.learning_rate=1e-4", "data.train=[a.json, b.json]", "training.patience=null")
    assert (config.output, config.optimizer.learning_rate, config.training.patience) == (Path("2024"), 1e-4, None)
    assert [file.path.name for file in config.data.train] == ["a.json", "b.json"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.encoder.layer=2", "model.encoder: unknown key 'layer': did you mean 'layers'"),
        ("trainig.batch_size=2", "did you mean 'training'"),
        ("training.batch_size=0", "training.batch_size: .*greater than 0"),
        ("model.width=63", "cannot be divided"),
        ("vocabulary.kind=words", "copying needs subwords"),
        ("data.split_by=file", "either train"),
        ("data.language=cobol", "unknown language"),
        ("model.width.x=1", "width has no keys"),
        ("data.root=null", "data.root: has no value$"),
        ("model=big", "model: Input should be a valid dictionary$"),
        ("seed", "key=value"),
    ],
)
def test_mistakes_are_named(toy_config, override, message):
    with pytest.raises(InputError, match=message):
        toy_config("unused", override)


@pytest.mark.parametrize("name", ["multi30k-de", "multi30k-cs", "paper-en-de", "paper-en-cs"])
def test_a_translation_is_not_chosen_by_english_meteor(name):
    with pytest.raises(InputError, match="meteor is for English"):
        load_config(name, ["training.metric=meteor"])


def test_a_key_given_twice_is_an_error(tmp_path):
    (tmp_path / "a.yaml").write_text("seed: 1\nseed: 2\n")
    with pytest.raises(InputError, match=r"a.yaml:2: .*duplicate key"):
        load_config(tmp_path / "a.yaml")


def test_extends_merges_sections_unless_they_name_another_kind(tmp_path):
    (tmp_path / "sub").mkdir()
    base = "data: {train: a, valid: b}\nmodel: {width: 64, encoder: {sibling_heads: 3}}\noptimizer: {warmup_steps: 7}"
    (tmp_path / "base.yaml").write_text(base)
    (tmp_path / "sub/gcn.yaml").write_text(
        "extends: ../base.yaml\nmodel: {encoder: {name: gcn}}\noptimizer: {name: adamw}"
    )
    config = load_config(tmp_path / "sub/gcn.yaml")
    assert (config.model.width, config.model.encoder.name, config.optimizer.warmup_steps) == (64, "gcn", 7)
    assert config.output.name == "gcn"
    for override, message in {
        "model.encoder.layers=0": r"model\.encoder\.layers: ",
        "model.encoder={name: lstm}": r"needs preprocessing\.all_tokens=true",
        "model.encoder={name: joined, parts: [{name: lstm}, {name: lstm, layers: 0}]}": r"encoder\.parts\.1\.layers: ",
        "objective.name=dual": r"needs model\.decoder\.name=lstm",
        "setting=settings/python": "extends no config in a folder named settings",
        "objective={name: actor-critic, actor_from_epoch: 100}": "would never start",
    }.items():
        with pytest.raises(InputError, match=message):
            load_config(tmp_path / "sub/gcn.yaml", [override])


def test_another_setting_replaces_only_the_setting_and_a_default_kind_may_be_named(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: ablations/gat-without-block")
    config = load_config(tmp_path / "mine.yaml", ["setting=settings/python"])
    assert (config.model.encoder.name, config.model.encoder.block, config.data.split_by) == ("gat", False, "file")
    (tmp_path / "mine.yaml").write_text("extends: tlcodesum\nmodel: {encoder: {name: ast-trans}}")
    assert load_config(tmp_path / "mine.yaml").model.encoder.layers == 2
    (tmp_path / "mine.yaml").write_text("extends: mine.yaml")
    with pytest.raises(InputError, match="leads back"):
        load_config(tmp_path / "mine.yaml")


@pytest.mark.parametrize(
    ("overrides", "text"),
    [
        (["model.decoder.name=lstm", "model.decoder.layers=1"], "model: {decoder: {name: lstm, layers: 1}}"),
        (["model.encoder.name=gcn", "model.encoder.block=false"], "model: {encoder: {name: gcn, block: false}}"),
        (["model.encoder={name: gat}", "model.encoder.heads=2"], "model: {encoder: {name: gat, heads: 2}}"),
        (["model.encoder.name=ast-trans"], "model: {encoder: {name: ast-trans}}"),
        (
            ["model={decoder: {name: lstm}}", "objective.name=dual"],
            "model: {decoder: {name: lstm}}\nobjective: {name: dual}",
        ),
        (["training={max_epochs: 2}", "training.patience=3"], "training: {max_epochs: 2, patience: 3}"),
        (["data.corpus=a.jsonl", "data.split_by=project"], "data: {corpus: a.jsonl, split_by: project}"),
    ],
)
def test_overrides_in_any_order_act_as_extends_does(tmp_path, overrides, text):
    (tmp_path / "ast-trans.yaml").write_text(f"extends: code/ast-trans\n{text}")
    expected = load_config(tmp_path / "ast-trans.yaml")
    assert expected.model.width == 128
    for order in itertools.permutations(overrides):
        assert load_config("code/ast-trans", order) == expected


def test_another_objective_keeps_nothing_of_the_one_under_it():
    assert load_config("code/rl-hybrid2seq", ["objective.name=likelihood"]).objective.name == "likelihood"


def test_a_corpus_and_named_splits_replace_each_other():
    data = load_config("tlcodesum", ["data.corpus=a.jsonl"]).data
    assert (data.train, data.valid, data.test, data.split_by) == ((), (), (), None)
    data = load_config("fine-tune", ["data.train=a.jsonl", "data.valid=b.jsonl"]).data
    assert (data.corpus, data.split_by) == ((), None)
    with pytest.raises(InputError, match="either train"):
        load_config("tlcodesum", ["data.corpus=a.jsonl", "data.test=b.jsonl"])


def test_a_file_that_is_given_whole_keeps_no_rows_of_the_one_under_it(tmp_path):
    (tmp_path / "a.yaml").write_text("data: {train: {path: a, start: 5}, valid: b}")
    assert load_config(tmp_path / "a.yaml", ["data.train={path: c}"]).data.train[0].start == 0
    assert load_config(tmp_path / "a.yaml", ["data.train.path=c"]).data.train[0].start == 5
