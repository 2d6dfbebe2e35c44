"""A user's own encoder, which a config names."""

import importlib.util
import inspect
import pkgutil
import sys
import zlib
from pathlib import Path
from types import ModuleType
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, JsonValue
from torch.nn.parameter import is_lazy

from graphsum.errors import InputError
from graphsum.models.encoders.base import Encoder, EncoderSettings
from graphsum.models.sequences import VocabularySizes


def _located(source: str) -> str:
    place, _, name = source.rpartition(":")
    if not place or not name:
        raise ValueError("give it as file.py:Class or package.module:Class")
    return f"{Path(place).expanduser().resolve()}:{name}" if place.endswith(".py") else source


def _imported(path: str) -> ModuleType:
    """PyG's layers look up their own module, so it stays in `sys.modules`, under a name that hides no other."""
    spec = importlib.util.spec_from_file_location(f"graphsum_custom_{zlib.crc32(path.encode()):x}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class CustomConfig(EncoderSettings):
    """`build` runs the user's code. Reading the settings does not."""

    name: Literal["custom"] = "custom"
    source: Annotated[str, AfterValidator(_located)]
    options: dict[str, JsonValue] = Field(default_factory=dict)

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        place, _, name = self.source.rpartition(":")
        try:
            found = getattr(_imported(place), name) if place.endswith(".py") else pkgutil.resolve_name(self.source)
        except (OSError, ImportError, AttributeError, ValueError) as error:
            raise InputError(f"cannot import the encoder: {error}", self.source) from error
        if not (isinstance(found, type) and issubclass(found, Encoder)):
            raise InputError("not a subclass of graphsum.models.Encoder", self.source)
        try:
            arguments = inspect.signature(found).bind(width, dropout, sizes, **self.options)
        except TypeError as error:
            raise InputError(f"must take width, dropout, sizes and its options: {error}", self.source) from error
        encoder = found(*arguments.args, **arguments.kwargs)
        if any(map(is_lazy, encoder.parameters())):
            raise InputError("has a lazy layer: give it `width` in place of -1", self.source)
        return encoder
