import re
from pathlib import Path

import pytest

from graphsum.training import Config, load_config

ROOT = Path(__file__).parents[1]


def run_examples(page):
    blocks, names = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL), {}
    assert blocks
    for block in blocks:
        exec(block, names)


@pytest.mark.parametrize("page", ["README.md", "docs/layers.md", "docs/summarizing.md", "docs/comparing.md"])
def test_the_examples_run(page):
    run_examples(page)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("configs/**/*.yaml")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_every_config_is_valid(path):
    assert isinstance(load_config(path), Config)


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples("docs/python.md")


def test_every_key_and_name_is_documented():
    sections = [Config.model_json_schema(), *Config.model_json_schema()["$defs"].values()]
    fields = [(key, field) for section in sections for key, field in section.get("properties", {}).items()]
    names = {key for key, _ in fields} | {field["const"] for _, field in fields if "const" in field}
    text = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("configs.md", "data.md"))
    headings = re.findall(r"\w+", " ".join(re.findall(r"(?m)^### (.*)", text)))
    assert names - {*re.findall(r"([\w-]+)`", text), *headings} == set()
