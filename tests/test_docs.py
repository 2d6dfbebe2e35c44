import doctest
import importlib
import re
import runpy
from pathlib import Path

import pytest

import graphsum
from graphsum.training import Config, load_config

ROOT = Path(__file__).parents[1]
PUBLIC_MODULES = ["graphsum", *(f"graphsum.{name}" for name in "nn io transforms datasets models metrics".split())]


def run_examples(page):
    blocks, names = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL), {}
    assert blocks
    for block in blocks:
        exec(block, names)
    return names


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/layers.md",
        "docs/relations.md",
        "docs/summarizing.md",
        "docs/comparing.md",
        "docs/pretrained.md",
    ],
)
def test_the_examples_run(page):
    run_examples(page)


@pytest.mark.parametrize("page", ["readme.md", "layers.md", "summarizing.md", "comparing.md"])
def test_the_released_examples_run(page):
    run_examples(f"tests/released/{page}")


def test_the_tutorial_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_examples("docs/tutorial.md")
    assert graphsum.evaluate(names["sage"], names["test"])["scores"]["bleu"] < names["scores"]["bleu"] - 10


@pytest.mark.parametrize("name", ["ast_trans_conv", "graph_transformer_encoder", "molecules"])
def test_an_example_of_a_layer_learns(name):
    assert runpy.run_path(ROOT / "examples" / f"{name}.py")["accuracy"] > 0.8


def test_the_example_of_the_bundled_model_prefers_the_right_summary(capsys):
    runpy.run_path(ROOT / "examples/summarize_code.py")
    summary, right, wrong = capsys.readouterr().out.splitlines()
    assert "lines" in summary
    assert float(right.split()[0]) > float(wrong.split()[0])


def public_objects():
    for module in map(importlib.import_module, PUBLIC_MODULES):
        for name in set(module.__all__) - {"__version__"}:
            if callable(found := getattr(module, name)):
                yield f"{module.__name__}.{name}", found


def test_every_public_name_has_a_docstring_and_is_in_the_reference():
    reference = (ROOT / "docs/reference.md").read_text("utf-8").split()
    assert [name for name, found in public_objects() if not found.__doc__ or name not in reference] == []


def test_the_examples_in_docstrings_hold():
    files = [path for path in ROOT.glob("graphsum/**/*.py") if "Examples:\n" in path.read_text("utf-8")]
    names = [".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for path in files]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > 30
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("configs/**/*.yaml")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_every_config_is_valid(path):
    assert isinstance(load_config(path), Config)


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples("docs/python.md")


def test_the_tasks_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples("docs/tasks.md")


def test_every_key_and_name_is_documented():
    sections = [Config.model_json_schema(), *Config.model_json_schema()["$defs"].values()]
    fields = [(key, field) for section in sections for key, field in section.get("properties", {}).items()]
    names = {key for key, _ in fields} | {field["const"] for _, field in fields if "const" in field}
    text = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("configs.md", "data.md"))
    headings = re.findall(r"\w+", " ".join(re.findall(r"(?m)^### (.*)", text)))
    assert names - {*re.findall(r"([\w-]+)`", text), *headings} == set()
