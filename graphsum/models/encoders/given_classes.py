"""Encoder classes that a caller has handed over in this process. Using one runs no code from a folder."""

import re
import sys
import uuid

from graphsum.errors import InputError
from graphsum.models.encoders.base import EncoderSettings

# Starts the source of a class that no import gives. The number tells apart classes of one name, as in a notebook.
UNIMPORTABLE = re.compile(r"^<class \w+>")

_classes: dict[str, type] = {}


def source_of(encoder: type) -> str:
    """The text that stands for a class in a config, and by which `given_class` finds it."""
    module = sys.modules.get(encoder.__module__)
    # A module that is still being imported is the training script, and importing it again would train again.
    is_script = encoder.__module__ == "__main__" or getattr(getattr(module, "__spec__", None), "_initializing", False)
    is_importable = not is_script and getattr(module, encoder.__name__, None) is encoder
    place = encoder.__module__ if is_importable else f"<class {uuid.uuid4().hex[:12]}>"
    source = f"{place}:{encoder.__name__}"
    _classes[source] = encoder
    return source


def given_class(source: str) -> type | None:
    """The class that this process has given for a config's `model.encoder.source`, if any."""
    return _classes.get(source)


def use_class(saved: EncoderSettings, encoder: type) -> None:
    """From now on, build a saved model's custom encoder from this class."""
    source = getattr(saved, "source", "")
    name = source.rpartition(":")[2]
    if not isinstance(encoder, type) or encoder.__name__ != name:
        expected = f"the class {name}" if name else "none of your own"
        raise InputError(f"the model's encoder is {expected}, and not {encoder!r}")
    _classes[source] = encoder
