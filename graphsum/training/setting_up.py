"""A run's data, trainer and folder before its first step, or before it goes on."""

import copy
import math
from dataclasses import replace
from typing import NamedTuple

from graphsum.datasets import GraphDataset
from graphsum.datasets.splits import load_files, split_corpus
from graphsum.errors import InputError
from graphsum.files.writing import write_json_lines, write_text
from graphsum.graph.fingerprint import save_fingerprints
from graphsum.inference.model_folder import WEIGHTS, ModelFolder
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.config import Config
from graphsum.training.processes import Processes
from graphsum.training.repeats import seen_by_base, seen_in
from graphsum.training.run_data import DataRecord, RunData, SplitRows, checksum
from graphsum.training.run_folder import RunFolder, best_entry
from graphsum.training.tasks import TASKS
from graphsum.training.trainer import Trainer


class Datasets(NamedTuple):
    """The splits that a run trains and validates on."""

    training: GraphDataset
    validation: GraphDataset
    rows: SplitRows  # of a corpus, and empty where the config names its splits


def load_datasets(config: Config, folder: RunFolder, processes: Processes) -> Datasets:
    """Read a run's splits. A run that resumes keeps its split of a corpus."""
    training = load_files(config.data, config.preprocessing, "train")
    validation = training if config.data.corpus else load_files(config.data, config.preprocessing, "valid")
    if len(set(processes.join([(training.content_key, validation.content_key)]))) > 1:
        raise InputError("the machines do not have the same data", config.data.root)
    rows: SplitRows = {}
    if config.data.corpus:
        corpus = training
        rows = processes.from_main(
            lambda: RunData(folder, config).rows(corpus) if folder.last.exists() else split_corpus(corpus, config.data)
        )
        training = corpus[rows["train"]]
        validation = corpus[rows["valid"]]
    TASKS[config.task.name].check_data(training)
    TASKS[config.task.name].check_data(validation)
    return Datasets(training, validation, rows)


def start(config: Config, folder: RunFolder, datasets: Datasets, processes: Processes) -> Trainer:
    """Build a new run's trainer, and write its folder with a first checkpoint."""
    vocabulary = processes.from_main(lambda: _first_vocabulary(config, datasets.training))
    trainer = Trainer(config, vocabulary, datasets.training, datasets.validation, processes)
    if weights := processes.from_main(lambda: base.weights() if (base := config.base) else None):
        trainer.start_from(weights)
    trainer.model.check(datasets.training.graphs())
    trainer.model.check(datasets.validation.graphs())
    processes.from_main(lambda: _start_folder(trainer, folder, datasets))
    return trainer


def resume(config: Config, folder: RunFolder, datasets: Datasets, processes: Processes) -> tuple[Trainer, bool]:
    """The restored trainer, and whether its examples are read as they were when the run started."""
    vocabulary = processes.from_main(ModelFolder(folder.best).vocabulary)
    trainer = Trainer(config, vocabulary, datasets.training, datasets.validation, processes)
    trainer.state.restore(folder.last, processes)
    is_unchanged = _reads_as_before(trainer, folder, datasets)
    processes.from_main(lambda: _update_folder(trainer, folder))
    return trainer, is_unchanged


def _first_vocabulary(config: Config, training: GraphDataset) -> Vocabulary:
    if base := config.base:
        return base.vocabulary()
    return Vocabulary.fit(training.graphs(), config.vocabulary, config.preprocessing)


def _start_folder(trainer: Trainer, folder: RunFolder, datasets: Datasets) -> None:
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
    write_json_lines(folder.problems, (
        {"split": split, "origin": examples.dataset.graph(row).origin, "problem": problem}
        for split, examples in trainer.splits.items() for problem, row in examples.problems
    ))  # fmt: skip
    write_text(folder.config, trainer.config.to_yaml())
    trainer.state.save(folder.last)


def _update_folder(trainer: Trainer, folder: RunFolder) -> None:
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
