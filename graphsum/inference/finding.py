"""From what a user names to a model folder."""

import json
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from graphsum.errors import InputError, reading_own
from graphsum.files.hub import ModelFiles, is_on_hub
from graphsum.files.reading import read_text
from graphsum.graph.fingerprint import FINGERPRINTS
from graphsum.inference.model_folder import BEST, CARD, CONFIG, TOKENIZER, WEIGHTS, ModelFolder, file_source
from graphsum.inference.published_folder import PublishedFolder


def find_model(path: str | Path) -> ModelFolder:
    """The model folder at `path` or on the hub, the best one of a run folder, or a published model as one."""
    if is_on_hub(path) or (Path(path).expanduser() / CONFIG).is_file():
        files = ModelFiles(path)
        if _is_published(files.folder / CONFIG):
            return PublishedFolder(files)
        path = _fetched(files) if files.commit else path
    path = Path(path).expanduser()
    folder = ModelFolder(path / BEST if (path / BEST / CONFIG).exists() else path)
    if not (folder.path / WEIGHTS).exists():
        raise InputError("not a model folder, nor a run folder that has saved a model", folder.path)
    return folder


def _is_published(config: Path) -> bool:
    """Whether a config.json is that of a model for transformers."""
    with reading_own(config.parent, "model folder"):
        return "model_type" in json.loads(read_text(config))


def _fetched(files: ModelFiles) -> Path:
    """The folder in the hub's cache that holds all of a model's files."""
    if not all(map(files.get, (TOKENIZER, WEIGHTS))):
        raise InputError("holds neither a model of graphsum nor one for transformers", str(files))
    with reading_own(files.folder, "model folder"):
        source = file_source(json.loads(read_text(files.folder / CONFIG)))
    for name in (CARD, FINGERPRINTS, *([PureWindowsPath(source.file).name] if source else ())):
        with suppress(InputError):  # the model loads without them, also where the hub is out of reach
            files.get(name)
    return files.folder
