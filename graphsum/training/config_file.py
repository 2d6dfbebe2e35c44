"""Reading a config: its YAML file, those that it extends, and overrides."""

import difflib
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from pathlib import Path
from typing import Any, TypeAlias

from ruamel.yaml import YAML, YAMLError

from graphsum.datasets.splits import SPLITS
from graphsum.errors import InputError
from graphsum.files.hub import is_on_hub
from graphsum.files.reading import read_text
from graphsum.inference.model_folder import SAVED_CONFIG
from graphsum.inference.published_folder import PublishedFolder
from graphsum.notices import warn
from graphsum.settings import DEFAULT_KINDS
from graphsum.training.config import BUNDLED_NAME, Config, model_named
from graphsum.training.config_layers import Values, Whole, merged

ConfigSource: TypeAlias = str | Path | Mapping[str, Any]
Overrides: TypeAlias = Mapping[str, Any] | Sequence[str]

CHECKPOINT = "last.safetensors"  # in a run folder
_FILE_KEYS = [f"data.{key}" for key in (*SPLITS, "corpus")]
_PACKAGE = Path(__file__).parents[1]
_INSTALLED = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"  # or a clone's


def find_config(name: str | Path, start: Path = Path()) -> Path:
    """A file, or for a name such as `quickstart` or `code/gcn` the config that comes with graphsum."""
    path = start / name
    installed = _INSTALLED / f"{name}.yaml"
    if path.is_file() or (path.exists() and not path.is_dir()):
        return path
    if installed.is_file():
        return installed
    names = sorted(each.relative_to(_INSTALLED).with_suffix("").as_posix() for each in _INSTALLED.rglob("*.yaml"))
    close = difflib.get_close_matches(Path(name).with_suffix("").as_posix() if Path(name).name else "", names, n=1)
    raise InputError("no such config" + (f": graphsum's own is named {close[0]}" if close else ""), path)


def load_config(source: ConfigSource, overrides: Overrides = ()) -> Config:
    """Read a config, apply overrides, and check the result.

    Args:
        source: A YAML file, the name of a config that comes with graphsum, or the values that a file would hold.
        overrides: Values by their dotted keys, or texts such as `model.width=128`.

    Raises:
        InputError: If a key is unknown or a value does not fit.

    Examples:
        >>> load_config("webnlg", {"model.width": 128}).model.width
        128
        >>> load_config({"extends": "webnlg", "seed": 3}, ["training.max_epochs=2"]).seed
        3
    """
    if isinstance(source, Mapping):
        path = None
        values = {"output": str(Path("runs", Path(str(source.get("extends", "run"))).stem))} | _expanded(source)
    else:
        path = find_config(source)
        values = {"output": str(Path("runs", path.stem))} | _read(path)
    pairs = override_pairs(overrides)
    setting = dict(pairs).get("setting")
    layers = _layers(values, path, [path.resolve()] if path else [], find_config(setting) if setting else None)
    layers.append(_override_layer(pairs, reduce(merged, layers)))
    values = _inheriting(layers)
    config = Config.checked(values, path)
    is_asked_for = "name" in layers[-1].get("data", {})
    if config.data.name and not is_asked_for and _is_in_the_working_folder(config, values["data"]):
        choice = f"to choose, give data.root=. or data.name={config.data.name}"
        warn(f"the working folder has the config's files, so they are read in place of a download: {choice}")
        return Config.checked(merged(values, {"data": {"root": "."}}), path)
    return config


def load_saved_config(path: Path) -> Config:
    """Read what `to_yaml` wrote. It is complete, so the model that the run started from may be gone."""
    return Config.checked(_read(path), path)


def override_pairs(overrides: Overrides) -> list[tuple[str, Any]]:
    """Each override's dotted key and its value, in order."""
    if isinstance(overrides, Mapping):
        return list(overrides.items())
    return [_parse_override(text) for text in ([overrides] if isinstance(overrides, str) else overrides)]


def _is_in_the_working_folder(config: Config, given: Values) -> bool:
    """Whether the config lists paths itself, and all that training reads exist where paths without a root start."""
    paths = config.data.model_copy(update={"test": ()}).paths()
    return bool(given.get("train") or given.get("corpus")) and all(path.exists() for path in paths)


def _read(path: Path) -> Values:
    values = _parse_yaml(read_text(path), path)
    if not isinstance(values, dict):
        raise InputError("a config must map keys to values", path)
    data = values.get("data")
    holds_its_data = isinstance(data, dict) and "root" in data and data["root"] == values.get("output")
    if holds_its_data and path.name == SAVED_CONFIG:  # a run folder with given graphs, which may have moved
        values["output"] = values["data"]["root"] = str(path.parent.resolve())
    return values


def _expanded(value: Any, key: str = "") -> Any:
    """A copy of values from Python, in which a class stands for the `custom` encoder that it is the source of."""
    if key == "encoder" and callable(value):
        value = {"source": value}
    if not isinstance(value, Mapping):
        return value
    values = {name: _expanded(inner, name) for name, inner in value.items()}
    return {"name": "custom"} | values if key == "encoder" and callable(values.get("source")) else values


def _parse_yaml(text: str, source: str | Path) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or " ".join(str(error).split())
        raise InputError(f"not valid YAML: {cause}", source, mark.line + 1 if mark else None) from error


def _parse_override(override: str) -> tuple[str, Any]:
    key, equals, text = override.partition("=")
    if not equals or not key:
        raise InputError(f"an override has the form key=value, unlike {override!r}")
    # Anything else stays text until its key's type is known, so a path may be `2024` or hold ` #`.
    is_structured = text.startswith(("[", "{")) or text == "null"
    return key, _parse_yaml(text, override) if is_structured and key != "setting" else text


def _override_layer(overrides: list[tuple[str, Any]], under: Values) -> Values:
    """All overrides as one config, so that their order matters only where two set the same key."""
    layer: Values = {}
    for key, value in overrides:
        if key != "setting":
            _require_sections(merged(under, layer), key)
            _set(layer, key, value)
    return layer


def _require_sections(section: Any, key: str) -> None:
    for part in key.split(".")[:-1]:
        section = section.get(part)
        if section is None:
            return
        if not isinstance(section, dict):
            raise InputError(f"{key}: {part} has no keys")


def _set(layer: Values, key: str, value: Any) -> None:
    if key == "model.encoder" and callable(value):
        key = "model.encoder.source"
    if key == "model.encoder.source" and callable(value):
        _set(layer, "model.encoder.name", "custom")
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


def _layers(values: Values, path: Path | None, seen: list[Path], setting: Path | None) -> list[Values]:
    """The values of the files that `extends` names, from this file's folder, and last the file's own.

    `setting` takes the place of the first such file that lies in a folder named `settings`.
    """
    if (name := values.pop("extends", None)) is None:
        if setting:
            top = seen[0] if seen else None
            raise InputError("extends no config in a folder named settings, so that cannot be replaced", top)
        return [values]
    under = find_config(str(name), path.parent if path else Path())
    if setting and under.resolve().parent.name == "settings":
        under = setting
        setting = None
    if under.resolve() in seen:
        raise InputError(f"extends {name}, which leads back to this file", path)
    return [*_layers(_read(under), under, [*seen, under.resolve()], setting), values]


def _base_folder(name: str) -> Path:
    if not is_on_hub(name) and not Path(name).expanduser().exists():
        return Path(name).expanduser().resolve()  # which may be gone since the run started
    folder = model_named(name)
    if isinstance(folder, PublishedFolder):
        raise InputError("start_from takes a model of graphsum: name this one as model.backbone", name)
    return (folder.path if is_on_hub(name) else Path(name).expanduser()).resolve()


def _inheriting(layers: list[Values]) -> Values:
    """The layers' values, laid over the settings of the model that `start_from` names."""
    values = reduce(merged, layers)
    if not (name := values.get("start_from")):
        return values
    located = name if name == BUNDLED_NAME else str(_base_folder(str(name)))
    source = _started_run(Path(str(values["output"])).expanduser(), located) or model_named(located).config()
    inherited = source.model_dump(mode="json", include={"preprocessing", "model", "decoding"})
    if values.get("task", {}) in ({}, None):
        inherited["task"] = source.task.model_dump()
    elif (
        not isinstance(values["task"], dict) or values["task"].get("name") != source.task.name
    ):  # what is read depends on the task
        del inherited["preprocessing"]["max_nodes"], inherited["preprocessing"]["hide"]
    inherited["model"]["encoder"].pop("source", None)  # only the user's own config may name code to run
    kinds = DEFAULT_KINDS | {part: inherited["model"][part]["name"] for part in ("encoder", "decoder")}
    values = reduce(partial(merged, kinds=kinds), layers)
    return merged(inherited, values | {"start_from": located})


def _started_run(output: Path, start_from: str) -> Config | None:
    """The settings that a run saved when it started from a model, which may since have been replaced or removed."""
    if not (output / SAVED_CONFIG).exists():
        return None
    if start_from != BUNDLED_NAME and not Path(start_from).exists():
        return load_saved_config(output / SAVED_CONFIG)
    # Without a checkpoint, the run starts again from the model as it is now.
    saved = load_saved_config(output / SAVED_CONFIG) if (output / CHECKPOINT).exists() else None
    return saved if saved and saved.start_from else None
