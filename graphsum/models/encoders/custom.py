"""A user's own encoder, which a config names."""

import importlib.util
import inspect
import pkgutil
import sys
import zlib
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue
from torch.nn import Module
from torch.nn.parameter import is_lazy

from graphsum.errors import InputError
from graphsum.models.encoders.base import Encoder, EncoderSettings
from graphsum.models.encoders.given_classes import UNIMPORTABLE, given_class, source_of
from graphsum.text.pieces import VocabularySizes

_SOURCE_CODE = "_graphsum_source_code"  # an attribute of the user's encoder


def _as_text(source: Any) -> Any:
    if isinstance(source, Module):
        raise ValueError(f"give the class {type(source).__name__} itself, and its arguments as model.encoder.options")
    return source_of(source) if isinstance(source, type) else source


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
    """The settings of the encoder `custom`. `build` runs the user's code, and reading the settings does not."""

    name: Literal["custom"] = "custom"
    source: Annotated[str, BeforeValidator(_as_text), AfterValidator(_located)]
    options: dict[str, JsonValue] = Field(default_factory=dict)

    def check_loading(self, folder: Path, trust_code: bool) -> None:
        """Refuse a saved model whose encoder is out of reach, or would run code that the caller has not allowed."""
        if given_class(self.source):
            return
        if UNIMPORTABLE.match(self.source):
            raise InputError(self._how_to_give_it(), folder)
        if not trust_code:
            cause = f"loading would run the encoder {self.source}: allow that with --trust-code or trust_code=True"
            raise InputError(cause, folder)

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        code = None
        found = given_class(self.source)
        if found is None:
            found, code = self._import()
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

    def _import(self) -> tuple[Any, bytes | None]:
        """What `source` names, and the content of its file if it names one."""
        if UNIMPORTABLE.match(self.source):
            raise InputError(self._how_to_give_it())
        place, _, name = self.source.rpartition(":")
        try:
            if not place.endswith(".py"):
                return pkgutil.resolve_name(self.source), None
            code = Path(place).read_bytes()
            return getattr(_imported(place, code), name), code
        except (OSError, ImportError, AttributeError, ValueError) as error:
            advice = f"make it importable, or in Python pass encoder={name}"
            raise InputError(f"cannot import the encoder ({error}): {advice}", self.source) from error

    def _how_to_give_it(self) -> str:
        name = self.source.rpartition(":")[2]
        return (
            f"the encoder {name} was defined in a script, a notebook or a function, so it cannot be imported: "
            f"define it again in Python, and pass encoder={name} to graphsum.load, evaluate or train"
        )
