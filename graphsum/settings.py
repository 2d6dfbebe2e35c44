"""The base of every section of a config."""

import difflib
import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from graphsum.errors import InputError

Probability = Annotated[float, Field(ge=0.0, lt=1.0)]
BY_NAME = Field(discriminator="name")  # for a section that is one of several kinds
DEFAULT_KINDS = {"encoder": "ast-trans", "decoder": "transformer", "objective": "likelihood", "task": "text"}


def as_list(value: Any) -> Any:
    """A config's list, for which one value or `null` may stand."""
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def named_by_default(section: str) -> BeforeValidator:
    """A validator that gives a section without a `name` its default kind."""
    default = {"name": DEFAULT_KINDS[section]}
    return BeforeValidator(lambda values: default | values if isinstance(values, dict) else values)


class Settings(BaseModel):
    """Immutable values with checked types. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @classmethod
    def checked(cls, values: Any, path: str | Path | None = None) -> Self:
        """Build the settings from plain values, or raise an `InputError` of one line that names each bad key.

        Args:
            values: A mapping, as a YAML or JSON file holds it.
            path: The file that the values came from, for the message.
        """
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            causes = [(_key(each["loc"]), _cause(each["msg"], each["input"])) for each in error.errors()]
            raise InputError("; ".join(f"{key}: {cause}" if key else cause for key, cause in causes), path) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(str(key), cls.model_fields, n=1)
                hint = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown key {key!r}: {hint}")
        return values


def _cause(message: str, value: object) -> str:
    """pydantic's message, without the names of Python's classes."""
    return "has no value" if value is None else re.sub(r"^Value error, | (for <class|or instance of) .*", "", message)


def _key(location: tuple[int | str, ...]) -> str:
    """An error's place, without the name that pydantic adds after a section of several kinds."""
    parts = []
    expects_name = False
    for part in location:
        if expects_name and isinstance(part, str):
            expects_name = False
        elif not str(part).startswith("<"):  # such a tag tells apart two kinds of one name
            parts.append(str(part))
            expects_name = expects_name or part in (*DEFAULT_KINDS, "parts")
    return ".".join(parts)
