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
from graphsum.text.pieces import VocabularySizes

_SOURCE_CODE = "_graphsum_source_code"  # an attribute of the user's encoder


def _located(source: str) -> str:
    place, _, name = source.rpartition(":")
    if not place or not name:
        raise ValueError("give it as file.py:Class or package.module:Class")
    return f"{Path(place).expanduser().resolve()}:{name}" if place.endswith(".py") else source


def source_code(encoder: Encoder) -> bytes | None:
    """The content of the file that a custom encoder came from, as it was then. None for any other encoder."""
    return getattr(encoder, _SOURCE_CODE, None)


def _imported(path: str, code: bytes) -> ModuleType:
    """PyG's layers look up their own module, so it stays in `sys.modules`, under a name that hides no other."""
    spec = importlib.util.spec_from_file_location(f"graphsum_custom_{zlib.crc32(path.encode()):x}", path)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Not by the loader, which could run cached bytecode in place of the code that a user has read and trusts.
    exec(compile(code, path, "exec", dont_inherit=True), vars(module))
    return module


class CustomConfig(EncoderSettings):
    """`build` runs the user's code. Reading the settings does not."""

    name: Literal["custom"] = "custom"
    source: Annotated[str, AfterValidator(_located)]
    options: dict[str, JsonValue] = Field(default_factory=dict)

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        place, _, name = self.source.rpartition(":")
        try:
            code = Path(place).read_bytes() if place.endswith(".py") else None
            found = pkgutil.resolve_name(self.source) if code is None else getattr(_imported(place, code), name)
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
        setattr(encoder, _SOURCE_CODE, code)
        return encoder
