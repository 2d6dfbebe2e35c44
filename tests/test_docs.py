import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from graphsum.models.encoders.graph_transformer import GraphTransformerConfig
from graphsum.training import Config, load_config

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/layers.md"])
def test_the_examples_run(page):
    blocks, names = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL), {}
    assert blocks
    for block in blocks:
        exec(block, names)


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.stem)
def test_every_config_is_valid(path):
    assert isinstance(load_config(path), Config)


def test_every_key_is_documented():
    def keys(settings):
        return {name for key, value in settings for name in (keys(value) if isinstance(value, BaseModel) else [key])}

    documented = set(re.findall(r"(\w+)`", (ROOT / "docs/configs.md").read_text("utf-8")))
    assert (keys(load_config(ROOT / "configs/quickstart.yaml")) | keys(GraphTransformerConfig())) <= documented
