"""A run that is started from Python, on a config's own data or on the caller's."""

from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from graphsum.datasets import GraphDataset
from graphsum.datasets.splits import SPLITS
from graphsum.errors import InputError
from graphsum.experiments.progress import TrainingProgress
from graphsum.files.writing import write_bytes
from graphsum.inference.model_folder import WEIGHTS, ModelFolder
from graphsum.models.encoders.given_classes import given_class, use_class
from graphsum.notices import warn
from graphsum.training import Config, load_config, train
from graphsum.training.config_file import ConfigSource, Overrides, override_pairs
from graphsum.training.given_data import GivenData, files_in, staging_folder, store_graphs
from graphsum.training.loop import INTERRUPTED
from graphsum.training.processes import is_main_process
from graphsum.training.run_folder import RunFolder, stored_graphs_file
from graphsum.training.state import saved_progress

_REPLACED_KEYS = [f"data.{key}" for key in ("name", "root", "corpus", "split_by", *SPLITS)]


def run_training(
    source: ConfigSource, overrides: Overrides, settings: Mapping[str, Any], data: Mapping[str, GivenData]
) -> Path:
    """Do what `graphsum.train` describes.

    Args:
        settings: Further overrides, which come last.
        data: Files or graphs, by split. If there are any, they replace the config's data.
    """
    pairs = [*override_pairs(overrides), *settings.items()]
    config = load_config(source, dict(pairs) | _data_overrides(data, [key for key, _ in pairs]))
    folder = RunFolder(config.output.expanduser().resolve())
    graphs = {split: given for split, given in data.items() if not files_in(given)}
    with staging_folder() as staging:
        for split, given in graphs.items():
            store_graphs(given, staging / stored_graphs_file(split), config.task, config.model, config.preprocessing)
        if graphs:
            # They need no parsing, and a worker that is not forked would run the caller's script again.
            config = _with_data(config, root=staging, workers=config.data.workers or 1)
        if is_main_process():
            folder.check(config)
            if graphs:
                config = _keep_graphs(config, folder, list(graphs))
            _train_and_report(config, folder)
        else:  # which reads its own copy of the graphs, since machines need not share the run folder
            _train(config)
    return config.output.expanduser()


def _data_overrides(data: Mapping[str, GivenData], overridden: list[str]) -> dict[str, Any]:
    if not data:
        return {}
    if "train" not in data or "valid" not in data:
        raise InputError("give both train and valid: they replace all of the config's data")
    if key := next((key for key in overridden if key in _REPLACED_KEYS), None):
        raise InputError(f"train, valid and test replace all of the config's data, so remove the override {key}")
    overrides: dict[str, Any] = dict.fromkeys(_REPLACED_KEYS) | {"data.root": "."}
    for split, given in data.items():
        files = [path.expanduser().absolute() for path in files_in(given)]
        overrides[f"data.{split}"] = files or stored_graphs_file(split)
    return overrides


def _with_data(config: Config, **changes: Any) -> Config:
    return config.model_copy(update={"data": config.data.checked(config.data.model_dump() | changes)})


def _keep_graphs(config: Config, folder: RunFolder, splits: list[str]) -> Config:
    """Copy staged graphs into the run folder, and give the config that reads them there."""
    with folder.locked():
        if folder.last.exists():
            _require_same_data(config, folder)
        else:
            folder.clear()
        for file in map(stored_graphs_file, splits):
            if not (folder.path / file).exists():
                write_bytes(folder.path / file, (config.data.root / file).read_bytes())
    if not config.data.test and (folder.path / stored_graphs_file("test")).exists():
        config = _with_data(config, test=stored_graphs_file("test"))
    return _with_data(config, root=folder.path)


def _require_same_data(config: Config, folder: RunFolder) -> None:
    keys = dict(zip(SPLITS, saved_progress(folder.last).data_key.split(), strict=False))
    test = folder.path / stored_graphs_file("test")
    if config.data.test and test.exists():
        keys["test"] = GraphDataset(
            test, config.data.language, config.preprocessing, config.data.cache, task=config.task
        ).content_key
    for split, key in keys.items():
        if config.load_files(split).content_key != key:
            raise InputError(
                f"this run was started on other data as {split}: choose another output folder", folder.path
            )


def _train_and_report(config: Config, folder: RunFolder) -> None:
    is_new = not folder.last.exists()
    encoder = given_class(getattr(config.model.encoder, "source", ""))
    if encoder and (folder.best / WEIGHTS).exists():  # the best model may stay that of an earlier call
        saved = ModelFolder(folder.best).config().model.encoder
        if given_class(getattr(saved, "source", "")) not in (None, encoder):
            cause = f"{folder.path} was trained with an earlier definition of {encoder.__name__}, and keeps its weights"
            warn(f"{cause}: if the class has changed, choose another output folder")
        use_class(saved, encoder)
    try:
        with closing(TrainingProgress(folder)) as progress:
            _train(config, progress)
    except Exception:
        # A run that has saved no step has nothing to resume, and would only refuse the corrected call.
        if is_new and folder.path.exists():
            with suppress(InputError), folder.locked():
                if not (folder.last.exists() and saved_progress(folder.last).step):
                    folder.clear()
        raise


def _train(config: Config, progress: TrainingProgress | None = None) -> None:
    if train(config, progress).reason == INTERRUPTED:
        raise KeyboardInterrupt(f"saved in {config.output}: make the same call to go on")
