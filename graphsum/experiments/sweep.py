"""Training and evaluating several configs on one data set, with several seeds and values of some keys."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from graphsum.datasets.splits import SPLITS
from graphsum.errors import InputError
from graphsum.experiments.evaluation import ENSEMBLE, SCORES
from graphsum.files.reading import read_text
from graphsum.files.writing import write_text
from graphsum.inference.model_folder import SAVED_CONFIG
from graphsum.training import Config, load_config
from graphsum.training.config_file import load_saved_config
from graphsum.training.run_folder import RunFolder

_RECORD = "compared.yaml"  # in a run folder: the data and the settings that it was last finished with


class PlannedRun(NamedTuple):
    """One run of a sweep: the arguments of `graphsum train`, and the config that they give."""

    source: Path
    overrides: list[str]
    config: Config

    def is_done(self, split: str) -> bool:
        """Whether the run was evaluated after its last validation, with today's settings and data."""
        folder = RunFolder(self.config.output)
        record = folder.path / _RECORD
        if not record.exists() or not _is_newer(folder.evaluations / split / SCORES, [folder.metrics]):
            return False
        has_same_data = read_text(record).startswith(self._data_line())
        return has_same_data and _settings(load_saved_config(record)) == _settings(self.config)

    def mark_done(self) -> None:
        write_text(RunFolder(self.config.output).path / _RECORD, self._data_line() + self.config.to_yaml())

    def _data_line(self) -> str:
        data = self.config.data
        splits = [split for split in SPLITS if data.corpus or getattr(data, split)]
        keys = [self.config.load_files(split).content_key for split in splits]
        return f"# data: {' '.join(keys)}\n"


def data_overrides(source: Path, data: Path, split_by: str | None = None, others: Sequence[str] = ()) -> list[str]:
    """The overrides that give a config another setting, a folder of three splits, or a corpus.

    Args:
        others: The overrides that will follow these.
    """
    if data.suffix.lower() in (".yaml", ".yml"):
        return [f"setting={data.resolve()}"]
    if data.parent.name == "settings" and not data.exists():
        return [f"setting={data}"]
    if (data / "train").is_dir() and (data / "valid").is_dir():
        return [f"data.{split}={data.resolve() / split if (data / split).is_dir() else 'null'}" for split in SPLITS]
    if any((data / f"{split}.jsonl").exists() for split in SPLITS):
        return [f"data.{split}={data.resolve() / split}.jsonl" for split in SPLITS]
    corpus = f"data.corpus={data.resolve()}"
    if split_by is None:
        config = load_config(source, [corpus, *others])
        names_files = config.load_files("train").metadata("file").any()
        split_by = "null" if names_files else "content"
    return [corpus, f"data.split_by={split_by}"]


def split_of_earlier_runs(output: Path) -> str | None:
    """The `data.split_by` of the runs that a sweep's folder already holds. Further runs must be split alike."""
    earlier = next(output.glob(f"*/seed-*/{SAVED_CONFIG}"), None)
    return load_saved_config(earlier).data.split_by if earlier else None


def plan(
    sources: Sequence[Path], output: Path, seeds: Sequence[int], sweeps: Sequence[str], overrides: Sequence[str]
) -> list[PlannedRun]:
    """Every run, seed by seed, so that a table is whole early. All configs are checked before any is trained.

    Args:
        sweeps: Texts such as `a=1,2`. In `a=1,2 b=7,6` the keys move together.
        overrides: For every run.
    """
    if misplaced := next((source for source in sources if "=" in str(source) and not source.exists()), None):
        raise InputError(f"{misplaced} is no config: an override goes after --set")
    if len({source.stem for source in sources}) < len(sources):
        raise InputError("the configs need different names")
    runs = []
    for seed in dict.fromkeys(seeds):
        for source in sources:
            earlier: list[Config] = []
            for variant in _variants(sweeps):
                own = [*overrides, *variant, f"seed={seed}"]
                config = load_config(source, own)
                if config not in earlier:  # a sweep may pass through the config itself
                    earlier.append(config)
                    name = ",".join([source.stem, *(each.removeprefix("model.") for each in variant)])
                    own.append(f"output={output / name / f'seed-{seed}'}")
                    runs.append(PlannedRun(source, own, load_config(source, own)))
    return runs


def pending_ensembles(runs: Sequence[PlannedRun], split: str) -> Iterator[list[Path]]:
    """The run folders of each system with several seeds, unless they were evaluated together since they finished."""
    systems = defaultdict(list)
    for run in runs:
        folder = RunFolder(run.config.output).path
        systems[folder.parent].append(folder)
    for folders in systems.values():
        scores = RunFolder(folders[0]).evaluations / f"{split}{ENSEMBLE}{len(folders)}" / SCORES
        if len(folders) > 1 and not _is_newer(scores, [folder / _RECORD for folder in folders]):
            yield folders


def _variants(sweeps: Sequence[str]) -> Iterator[Sequence[str]]:
    """No overrides, and then those of each point of each sweep."""
    yield []
    for sweep in sweeps:
        columns = []
        for part in sweep.split():
            key, equals, values = part.partition("=")
            if not equals:
                raise InputError(f"a sweep has the form key=value,value, unlike {part!r}")
            columns.append([f"{key}={value}" for value in values.split(",")])
        if len(set(map(len, columns))) != 1:
            raise InputError(f"the keys of the sweep {sweep!r} need equally many values")
        yield from zip(*columns, strict=True)


def _settings(config: Config) -> str:
    """All settings but the device, which is no reason to evaluate a finished run again."""
    return config.model_copy(update={"training": config.training.model_copy(update={"device": "auto"})}).to_yaml()


def _is_newer(path: Path, others: Sequence[Path]) -> bool:
    return path.exists() and all(path.stat().st_mtime >= other.stat().st_mtime for other in others)
