"""Choosing one language among a data set's texts, by the setting that also names a programming language."""

import re
from collections.abc import Collection
from pathlib import Path

from graphsum.errors import InputError
from graphsum.source.languages import LANGUAGES, language_named

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*", re.IGNORECASE)
_UNLABELLED = "en"  # WebNLG labels only what was translated from its English


def language_setting(name: str) -> str:
    """A programming language's own name, or else the language of a tag such as `ru` or `en-GB`."""
    try:
        return language_named(name).name
    except InputError as error:
        if tag := _TAG.fullmatch(name):
            return tag[1].lower()
        raise InputError(f"{error.cause}, or for WebNLG's texts a code such as en") from None


def chosen_labels(labels: Collection[str], language: str | None, path: str | Path) -> set[str]:
    """The language labels of a data set whose texts are read. Several languages need `language` to choose."""
    codes = {label: re.split("[-_]", label.strip().lower())[0] or _UNLABELLED for label in labels}
    found = sorted(set(codes.values()))
    wanted = language_setting(language) if language else None
    # Czech's `cs` is also a name of C#, so both sides are spelled as a setting.
    chosen = {label for label, code in codes.items() if _TAG.fullmatch(code) and language_setting(code) == wanted}
    if chosen or not found:
        return chosen
    listed = " and ".join(f"{code} (unlabelled)" if codes.get("") == code else code for code in found)
    if wanted and wanted not in LANGUAGES:
        raise InputError(f"has no texts in the language {language!r}, only in {listed}", path)
    if len(found) > 1:
        raise InputError(f"has texts in {listed}: choose one with data.language, --language or language=", path)
    return set(labels)
