"""Writing each graph's text."""

from typing import Literal

from graphsum.settings import Settings


class TextConfig(Settings):
    name: Literal["text"] = "text"
