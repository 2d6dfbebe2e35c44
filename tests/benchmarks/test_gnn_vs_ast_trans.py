import json

import pytest

from benchmarks import measuring
from benchmarks.gnn_vs_ast_trans import __main__ as benchmark
from benchmarks.gnn_vs_ast_trans import costs, projects, runs, suites
from graphsum.training import load_config


@pytest.mark.parametrize("name", suites.SUITES)
def test_systems_differ_only_in_their_encoder_and_get_flow_by_their_name(name, tmp_path, monkeypatch):
    monkeypatch.setattr(suites, "copied", lambda package, folder, without=(): folder / package)
    suite = suites.suite_named(name, tmp_path, tmp_path)
    configs = {system: load_config(suite.config, suite.overrides | own) for system, own in suite.systems.items()}
    for system, config in configs.items():
        expected = ["same-name", "data-flow", "control-flow"] if system.endswith("flow") else []
        assert list(config.model.encoder.relations()) == expected
        assert (config.model.encoder.layers, config.model.encoder.feed_forward) == (3, 128)
    assert len({config.model_dump_json(exclude={"model": {"encoder"}}) for config in configs.values()}) == 1


def test_held_out_packages_and_tests_are_not_copied(tmp_path, monkeypatch):
    for name in ("kept.py", "notes.txt", "email/held.py", "inner/tests/test_it.py", "inner/kept.py"):
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "source" / name).touch()
    monkeypatch.setattr(projects, "_source", lambda name: tmp_path / "source")
    copy = projects.copied("library", tmp_path / "code", without=["email"])
    assert {path.relative_to(copy).as_posix() for path in copy.rglob("*.*")} == {"kept.py", "inner/kept.py"}


def test_a_suite_is_learned_once_and_reported(tmp_path, monkeypatch, capsys):
    for number in range(10):
        for label, code in {"loop": f"for i in range({number}): f(i)", "call": f"g({number})"}.items():
            (tmp_path / "programs" / label).mkdir(parents=True, exist_ok=True)
            (tmp_path / "programs" / label / f"{number}.py").write_text(code)
    monkeypatch.setattr(measuring, "RESULTS", tmp_path / "results")
    monkeypatch.setattr(costs, "_STEPS", 1)
    monkeypatch.setattr(costs, "peak_megabytes", lambda work: 1.0)  # which needs Linux
    monkeypatch.setattr(runs, "_FURTHER_SEEDS", (1,))
    suite = suites.suite_named("poj104", tmp_path, tmp_path / "programs")
    suite = suite._replace(systems={name: suite.systems[name] for name in (suites.MAIN, "GCN", "No edges")})
    benchmark.learn(suite, tmp_path / "tiny")
    monkeypatch.setattr("graphsum.train", lambda *_, **__: pytest.fail("trained again"))
    benchmark.learn(suite, tmp_path / "tiny")
    benchmark.report(suite, tmp_path / "tiny")

    systems = json.loads((tmp_path / "results" / "encoders-tiny.json").read_text("utf-8"))["systems"]
    assert [len(each["test"]["accuracy"]) for each in systems.values()] == [2, 2, 1]
    main = systems[suites.MAIN]
    assert main["examples by size"] == {"0–49": 4}
    assert main["by size"]["0–49"] == sum(main["test"]["accuracy"]) / 2
    assert "| AST-Trans + flow" in capsys.readouterr().out
    assert (tmp_path / "results" / "encoders-tiny.png").exists()
