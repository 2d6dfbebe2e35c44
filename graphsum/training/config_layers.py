"""Laying one config's values over another's. `extends`, overrides and `start_from` all do it in this way."""

from collections.abc import Mapping
from typing import Any

from graphsum.datasets.splits import SPLITS
from graphsum.settings import DEFAULT_KINDS

Values = dict[str, Any]


class Whole(dict[str, Any]):
    """A mapping that is one value, such as a file with its rows, and so keeps nothing of the one under it."""


def merged(under: Any, over: Any, kinds: Mapping[str, str] = DEFAULT_KINDS, key: str = "") -> Any:
    """The values `over` laid on those `under`, section by section.

    A section that names another kind, such as another encoder, keeps nothing of the one under it.

    Args:
        kinds: The kind of each section that names none.
        key: The name of the section that these values are.
    """
    if not (isinstance(under, dict) and isinstance(over, dict)) or isinstance(over, Whole):
        return over
    if key in kinds and "name" in over and over["name"] != under.get("name", kinds[key]):
        return over
    if key == "data":
        under = {name: value for name, value in under.items() if name not in _replaced_data_keys(under, over)}
    return under | {name: merged(under.get(name), value, kinds, name) for name, value in over.items()}


def _replaced_data_keys(under: Values, over: Values) -> list[str]:
    """A corpus and named splits take each other's place. So do a public data set and files of one's own."""
    files = [over.get(key) for key in (*SPLITS, "corpus")]
    keys: list[str] = []
    if over.get("corpus"):
        keys += SPLITS
    elif any(files):
        keys += ["corpus", "split_by"]
    if over.get("name"):
        keys += ["root"] if over["name"] == under.get("name") else ["root", *SPLITS, "corpus", "split_by"]
    elif "root" not in under and any("path" in each if isinstance(each, dict) else each for each in files):
        keys.append("name")
    return keys
