"""Reading a config: its YAML file, those that it extends, and overrides."""

import difflib
from collections.abc import Sequence
from functools import partial, reduce
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from graphsum.datasets.splits import SPLITS
from graphsum.errors import InputError
from graphsum.files.reading import read_text
from graphsum.settings import DEFAULT_KINDS
from graphsum.training.config import BUNDLED_NAME, Config, model_named
from graphsum.training.config_layers import Values, Whole, merged

SAVED_CONFIG = "config.yaml"  # in a run folder
_FILE_KEYS = [f"data.{key}" for key in (*SPLITS, "corpus")]
_PACKAGE = Path(__file__).parents[1]
_INSTALLED = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"  # or a clone's


def find_config(name: str | Path, start: Path = Path()) -> Path:
    """A file, or for a name such as `quickstart` or `code/gcn` the config that comes with graphsum."""
    path, installed = start / name, _INSTALLED / f"{name}.yaml"
    if path.is_file() or (path.exists() and not path.is_dir()):
        return path
    if installed.is_file():
        return installed
    names = sorted(each.relative_to(_INSTALLED).with_suffix("").as_posix() for each in _INSTALLED.rglob("*.yaml"))
    close = difflib.get_close_matches(Path(name).with_suffix("").as_posix() if Path(name).name else "", names, n=1)
    raise InputError("no such config" + (f": graphsum's own is named {close[0]}" if close else ""), path)


def load_config(path: str | Path, overrides: Sequence[str] = ()) -> Config:
    """Read a YAML file, apply overrides such as `model.width=128`, and check the result."""
    path = find_config(path)
    values = {"output": str(Path("runs", path.stem))} | _read(path)
    setting = dict(map(_split, overrides)).get("setting")
    layers = _layers(values, path, [path.resolve()], find_config(setting) if setting else None)
    layers.append(_override_layer(overrides, reduce(merged, layers)))
    return Config.checked(_inheriting(layers), path)


def load_saved_config(path: Path) -> Config:
    """Read what `to_yaml` wrote. It is complete, so the model that the run started from may be gone."""
    return Config.checked(_read(path), path)


def _read(path: Path) -> Values:
    values = _parse_yaml(read_text(path), path)
    if not isinstance(values, dict):
        raise InputError("a config must map keys to values", path)
    return values


def _parse_yaml(text: str, source: str | Path) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or " ".join(str(error).split())
        raise InputError(f"not valid YAML: {cause}", source, mark.line + 1 if mark else None) from error


def _split(override: str) -> tuple[str, str]:
    key, equals, text = override.partition("=")
    if not equals or not key:
        raise InputError(f"an override has the form key=value, unlike {override!r}")
    return key, text


def _override_layer(overrides: Sequence[str], under: Values) -> Values:
    """All overrides as one config, so that their order matters only where two set the same key."""
    layer: Values = {}
    for key, text in map(_split, overrides):
        if key != "setting":
            # Anything else stays text until its key's type is known, so a path may be `2024` or hold ` #`.
            is_structured = text.startswith(("[", "{")) or text == "null"
            _require_sections(merged(under, layer), key)
            _set(layer, key, _parse_yaml(text, f"{key}={text}") if is_structured else text)
    return layer


def _require_sections(section: Any, key: str) -> None:
    for part in key.split(".")[:-1]:
        section = section.get(part)
        if section is None:
            return
        if not isinstance(section, dict):
            raise InputError(f"{key}: {part} has no keys")


def _set(layer: Values, key: str, value: Any) -> None:
    if isinstance(value, dict) and key not in _FILE_KEYS:
        for name, inner in value.items():
            _set(layer, f"{key}.{name}", inner)
        return
    *parts, name = key.split(".")
    section = layer
    for part in parts:
        if not isinstance(section.get(part), dict):
            section[part] = {}
        section = section[part]
    section[name] = Whole(value) if isinstance(value, dict) else value


def _layers(values: Values, path: Path, seen: list[Path], setting: Path | None) -> list[Values]:
    """The values of the files that `extends` names, from this file's folder, and last the file's own.

    `setting` takes the place of the first such file that lies in a folder named `settings`.
    """
    if (name := values.pop("extends", None)) is None:
        if setting:
            raise InputError("extends no config in a folder named settings, so that cannot be replaced", seen[0])
        return [values]
    under = find_config(str(name), path.parent)
    if setting and under.resolve().parent.name == "settings":
        under, setting = setting, None
    if under.resolve() in seen:
        raise InputError(f"extends {name}, which leads back to this file", path)
    return [*_layers(_read(under), under, [*seen, under.resolve()], setting), values]


def _inheriting(layers: list[Values]) -> Values:
    """The layers' values, laid over the settings of the model that `start_from` names."""
    values = reduce(merged, layers)
    if not (name := values.get("start_from")):
        return values
    located = name if name == BUNDLED_NAME else str(Path(str(name)).expanduser().resolve())
    saved = Path(str(values["output"])).expanduser() / SAVED_CONFIG
    # A run that has started knows these settings itself, so the model may be gone.
    is_gone = name != BUNDLED_NAME and not Path(located).exists() and saved.exists()
    source = load_saved_config(saved) if is_gone else model_named(located).config()
    inherited = source.model_dump(mode="json", include={"preprocessing", "model", "decoding"})
    inherited["model"]["encoder"].pop("source", None)  # only the user's own config may name code to run
    kinds = DEFAULT_KINDS | {part: inherited["model"][part]["name"] for part in ("encoder", "decoder")}
    values = reduce(partial(merged, kinds=kinds), layers)
    return merged(inherited, values | {"start_from": located})
