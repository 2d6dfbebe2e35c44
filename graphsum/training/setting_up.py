"""A run's data, trainer and folder before its first step, or before it goes on."""

import copy
import math
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from torch import Tensor

from graphsum.datasets import GraphDataset
from graphsum.datasets.splits import split_corpus
from graphsum.errors import InputError
from graphsum.files.writing import write_json_lines, write_text
from graphsum.graph.fingerprint import save_fingerprints
from graphsum.inference.model_folder import WEIGHTS, ModelFolder
from graphsum.text.stored import read_vocabulary
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.config import Config
from graphsum.training.processes import Processes
from graphsum.training.repeats import seen_by_base, seen_in
from graphsum.training.run_data import DataRecord, RunData, SplitRows, checksum
from graphsum.training.run_folder import Rows, RunFolder, best_entry, read_rows
from graphsum.training.tasks import TASKS
from graphsum.training.trainer import Trainer


class Datasets(NamedTuple):
    """The splits that a run trains and validates on."""

    training: GraphDataset
    validation: GraphDataset
    rows: SplitRows  # of a corpus, and empty where the config names its splits


def load_datasets(config: Config, folder: RunFolder, processes: Processes) -> Datasets:
    """Read a run's splits. A run that resumes keeps its split of a corpus."""
    training = config.load_files("train")
    validation = training if config.data.corpus else config.load_files("valid")
    if len(set(processes.join([(training.content_key, validation.content_key)]))) > 1:
        raise InputError("the machines do not have the same data", config.data.root)
    rows: SplitRows = {}
    if config.data.corpus:
        corpus = training
        rows = processes.from_main(
            lambda: RunData(folder, config).rows(corpus) if folder.last.exists() else split_corpus(corpus, config.data)
        )
        training = corpus[rows["train"]]
        validation = corpus[rows["valid"]].for_evaluation()
    TASKS[config.task.name].check_data(training)
    TASKS[config.task.name].check_data(validation)
    return Datasets(training, validation, rows)


def start(config: Config, folder: RunFolder, datasets: Datasets, processes: Processes) -> Trainer:
    """Build a new run's trainer, and write its folder with a first checkpoint."""
    vocabulary = processes.from_main(lambda: _vocabulary(config, datasets.training))
    trainer = Trainer(config, vocabulary, datasets.training, datasets.validation, processes)
    if weights := processes.from_main(
        lambda: _starting_weights(base, trainer) if (base := config.base) else trainer.network.pretrained_weights()
    ):
        trainer.start_from(weights)
    processes.from_main(lambda: _start_folder(trainer, folder, datasets))
    return trainer


def resume(config: Config, folder: RunFolder, datasets: Datasets, processes: Processes) -> tuple[Trainer, bool]:
    """The restored trainer, and whether its examples are read as they were when the run started."""
    vocabulary = processes.from_main(ModelFolder(folder.best).vocabulary)
    trainer = Trainer(config, vocabulary, datasets.training, datasets.validation, processes)
    trainer.state.restore(folder.last, processes)
    is_unchanged = _reads_as_before(trainer, folder, datasets)
    processes.from_main(lambda: _update_folder(trainer, folder, is_unchanged))
    return trainer, is_unchanged


def count_problems(folder: RunFolder, split: str) -> Counter[str]:
    """How many graphs of a split have each problem, as the run found when it started."""
    return Counter(row["problem"] for row in read_rows(folder.problems) if row["split"] == split)


def _vocabulary(config: Config, training: GraphDataset) -> Vocabulary:
    """Runs on the same examples learn it only once."""
    fit = partial(TASKS[config.task.name].fit_vocabulary, config, training)
    if config.start_from or config.model.backbone:
        return fit()
    key = config.model_dump(mode="json", include={"vocabulary", "preprocessing"})
    return read_vocabulary(training.cached(key, lambda: fit().to_json()))


def _starting_weights(base: ModelFolder, trainer: Trainer) -> dict[str, Tensor]:
    """All of a model's weights. Of one with another task or other classes, those of its embedding and encoder."""
    weights = base.weights()
    writes_text = base.config().task.writes_text and trainer.config.task.writes_text
    has_same_classes = base.vocabulary().labels.get("classes") == trainer.model.vocabulary.labels.get("classes")
    if writes_text or (base.config().task.name == trainer.config.task.name and has_same_classes):
        return weights
    shared = {
        name: value for name, value in weights.items() if name.startswith(("embedding.", "features.", "encoder."))
    }
    return {name: shared.get(name, value) for name, value in trainer.network.state_dict().items()}


def _checked(trainer: Trainer) -> Rows:
    """The rows of data-problems.jsonl."""
    return [
        {"split": split} | problem._asdict()
        for split, examples in trainer.splits.items()
        for problem in examples.check(trainer.model)
    ]


def _start_folder(trainer: Trainer, folder: RunFolder, datasets: Datasets) -> None:
    problems = _checked(trainer)
    seen = seen_in(datasets.training) | seen_by_base(trainer.config)
    save_fingerprints(folder.fingerprints, seen.fingerprints)
    folder.best_fingerprints.unlink(missing_ok=True)
    # In a model folder, the file stands for all that the model has learned from.
    if not seen.unknown and not seen.outdated:
        save_fingerprints(folder.best_fingerprints, seen.fingerprints)
    record = DataRecord.of(datasets.training, datasets.validation)
    record = replace(record, fingerprints=checksum(seen.fingerprints), unknown=seen.unknown, outdated=seen.outdated)
    record.save(folder, datasets.rows)
    write_text(folder.tokenizer, trainer.model.vocabulary.to_json())
    write_json_lines(folder.problems, problems)
    write_text(folder.config, trainer.config.to_yaml())
    trainer.state.save(folder.last)


def _update_folder(trainer: Trainer, folder: RunFolder, is_unchanged: bool) -> None:
    if not is_unchanged or not folder.problems.exists():
        write_json_lines(folder.problems, _checked(trainer))
    write_text(folder.config, trainer.config.to_yaml())
    if (folder.best / WEIGHTS).exists():
        best = ModelFolder(folder.best)
        best.write_config(best.config().model_copy(update={"decoding": trainer.config.decoding}))


def _reads_as_before(trainer: Trainer, folder: RunFolder, datasets: Datasets) -> bool:
    """The same files can give other examples after an upgrade. With other texts to learn, it is another experiment."""
    processes = trainer.processes
    record = processes.from_main(lambda: RunData(folder, trainer.config).record)
    if record:
        now = DataRecord.of(datasets.training, datasets.validation)
        has_same_texts = now.references == record.references
        has_same_graphs = now.graphs == record.graphs
    else:  # a run of format 1 shows it only by what it computed
        history = trainer.state.progress.history
        has_same_texts = all(entry["epoch"] == entry["step"] / trainer.steps_per_epoch for entry in history)
        has_same_graphs = processes.from_main(
            lambda: RunData(folder, trainer.config).has_stored_graphs(datasets.training)
        ) and _gives_its_best_loss(trainer, folder)
    if not has_same_texts:
        cause = "its data is now read as other references than it was trained on, so it cannot go on"
        raise InputError(f"{cause}: choose another output folder", folder.path)
    return has_same_graphs


def _gives_its_best_loss(trainer: Trainer, folder: RunFolder) -> bool:
    best = best_entry(trainer.state.progress.history)
    if best is None or not trainer.processes.from_main((folder.best / WEIGHTS).exists):
        return True
    network = copy.deepcopy(trainer.model.network)
    network.load_state_dict(trainer.processes.from_main(ModelFolder(folder.best).weights))
    return math.isclose(trainer.validation_loss(network), best["valid"]["loss"], rel_tol=1e-3)
