"""Train and evaluate some configs on one data set with some seeds, and compare them. Run it again to resume.

python -m benchmarks.compare configs/code/*.yaml --set data.root=FOLDER --seeds 0 1 2 --output runs/java
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from graphsum.datasets.splits import SPLITS, load_files
from graphsum.errors import GraphsumError
from graphsum.experiments.evaluation import ENSEMBLE, SCORES
from graphsum.files.reading import read_text
from graphsum.files.writing import write_text
from graphsum.metrics.scoring import DEFAULT_METRICS, check_metrics
from graphsum.training import Config, load_config
from graphsum.training.run_folder import RunFolder

GRAPHSUM = (sys.executable, "-m", "graphsum")
_RECORD = "compared.yaml"  # in a run folder: what it was last finished with


def data_overrides(data: Path | None, split_by: str | None = None) -> list[str]:
    """For a setting such as configs/settings/python.yaml, a folder of three splits, or one file of records."""
    if data is None:
        return []
    if data.suffix.lower() in (".yaml", ".yml"):
        return [f"setting={data.resolve()}"]
    if data.is_dir():
        return [f"data.{split}={data.resolve() / split}.jsonl" for split in SPLITS]
    return [f"data.corpus={data.resolve()}", f"data.split_by={split_by or 'null'}"]


def lacks_file_names(config: Config) -> bool:
    """Whether the default split is that by content. The runs' configs then say so, as with `--split-by content`."""
    if not config.data.corpus or config.data.split_by:
        return False
    return not load_files(config.data, config.preprocessing, "train").facts("file").any()


def variants(sweeps: list[str]) -> Iterator[list[str]]:
    """The overrides of each point of each sweep. In `a=1,2 b=7,6` the keys move together."""
    yield []
    for sweep in sweeps:
        columns = [[f"{key}={value}" for value in values.split(",")] for key, _, values in
                   (part.partition("=") for part in sweep.split())]  # fmt: skip
        if len(set(map(len, columns))) != 1:
            raise GraphsumError(f"the keys of the sweep {sweep!r} need equally many values")
        yield from map(list, zip(*columns, strict=True))


def planned(arguments: argparse.Namespace) -> list[tuple[Path, list[str], Config]]:
    """Every run, seed by seed, so that a table is whole early. All configs are checked before any is trained."""
    shared, runs = [*data_overrides(arguments.data, arguments.split_by), *arguments.set], []
    if len({path.stem for path in arguments.configs}) < len(arguments.configs):
        raise GraphsumError("the configs need different names")
    if arguments.data and not arguments.split_by and lacks_file_names(load_config(arguments.configs[0], shared)):
        shared.append("data.split_by=content")
    for seed in arguments.seeds:
        for path in arguments.configs:
            earlier: list[Config] = []
            for variant in variants(arguments.sweep):
                name = ",".join([path.stem, *(each.removeprefix("model.") for each in variant)])
                overrides = [*shared, *variant, f"seed={seed}"]
                if (point := load_config(path, overrides)) not in earlier:  # a sweep may pass through the config itself
                    earlier.append(point)
                    overrides.append(f"output={arguments.output / name / f'seed-{seed}'}")
                    runs.append((path, overrides, load_config(path, overrides)))
    return runs


def is_done(config: Config, split: str) -> bool:
    """Whether the run was evaluated after its last validation, with today's settings and data."""
    folder = RunFolder(config.output)
    record, scores = folder.path / _RECORD, folder.evaluations / split / SCORES
    is_evaluated = scores.exists() and scores.stat().st_mtime >= folder.metrics.stat().st_mtime
    return is_evaluated and record.exists() and read_text(record) == description(config)


def description(config: Config) -> str:
    keys = [load_files(config.data, config.preprocessing, split).content_key for split in SPLITS]
    return f"# data: {' '.join(keys)}\n{config.to_yaml()}"


def run_all(runs: list[tuple[Path, list[str], Config]], split: str, ensemble: bool) -> None:
    options = ["--trust-code", f"--split={split}"]  # the configs are the caller's own
    options += meteor_options() if split == "test" and all(config.scoring.english for *_, config in runs) else []
    seeds = dict[Path, list[Path]]()
    for number, (path, overrides, config) in enumerate(runs, start=1):
        print(f"[{number}/{len(runs)}] {config.output}", file=sys.stderr)
        seeds.setdefault(config.output.parent, []).append(config.output)
        if not is_done(config, split):
            run("train", path, *overrides)
            run("evaluate", config.output, *options)
            write_text(config.output / _RECORD, description(config))
    for first, *others in seeds.values() if ensemble else ():
        scores = RunFolder(first).evaluations / f"{split}{ENSEMBLE}{1 + len(others)}" / SCORES
        trained = max((folder / _RECORD).stat().st_mtime for folder in (first, *others))
        if others and not (scores.exists() and scores.stat().st_mtime >= trained):
            run("evaluate", first, *(f"--with={folder}" for folder in others), *options)


def meteor_options() -> list[str]:
    try:
        check_metrics(["meteor"])
    except GraphsumError as error:
        print(f"METEOR is left out: {error}", file=sys.stderr)
        return []
    return [f"--metric={name}" for name in (*DEFAULT_METRICS, "meteor")]


def run(*arguments: str | Path, to_output: bool = False) -> None:
    """In a process of its own, so that a run's peak memory is its own."""
    if status := subprocess.run([*GRAPHSUM, *arguments], stdout=None if to_output else sys.stderr).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("configs", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, required=True, help="gets NAME/seed-N for each run, and the picture")
    parser.add_argument("--data", type=Path, help="a YAML setting, a JSON lines file, or a folder with train.jsonl, "
                        "valid.jsonl and test.jsonl; by default the setting that each config extends")  # fmt: skip
    parser.add_argument("--split-by", choices=["content", "file", "project"], help="for one file; by default by "
                        "file where records name one, and else by content")  # fmt: skip
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--set", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="for every run")
    parser.add_argument("--sweep", action="append", default=[], metavar="KEY=V1,V2", help="repeatable")
    parser.add_argument("--split", choices=["test", "valid"], default="test", help="valid is for tuning")
    parser.add_argument("--ensemble", action="store_true", help="also evaluate each system's seeds together")
    arguments = parser.parse_args()
    try:
        runs = planned(arguments)
        run_all(runs, arguments.split, arguments.ensemble)
    except GraphsumError as error:
        sys.exit(f"error: {error}")
    folders = [config.output for *_, config in runs]
    options = [f"--evaluation={arguments.split}", f"--plot={arguments.output / 'comparison.png'}", "--overwrite"]
    run("compare", *folders, *options, to_output=True)


if __name__ == "__main__":
    main()
