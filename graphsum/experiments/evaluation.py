"""Applying a model to a test set, and scoring the result."""

import itertools
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from graphsum.datasets import GraphDataset
from graphsum.datasets.config import Split
from graphsum.errors import InputError
from graphsum.files.hub import folder_name, is_on_hub
from graphsum.files.writing import write_bytes, write_json_lines, write_text
from graphsum.formats.stored_graphs import SUFFIX
from graphsum.inference.finding import find_model
from graphsum.inference.loading import load_model
from graphsum.inference.trained_model import TrainedModel
from graphsum.metrics import Score
from graphsum.training.config import Config, ScoringConfig
from graphsum.training.config_file import load_saved_config
from graphsum.training.examples import UNSEEN_LABEL, problems
from graphsum.training.given_data import GivenData, as_given, files_in, staging_folder, store_graphs
from graphsum.training.repeats import Seen, seen_by
from graphsum.training.run_data import RunData, read_run
from graphsum.training.run_folder import RunFolder, read_rows
from graphsum.training.tasks import TASKS, Task
from graphsum.training.tasks.text import CUT_CODE

OUTPUTS = "outputs.jsonl"
SCORES = "scores.json"
GIVEN_GRAPHS = f"data{SUFFIX}"
ENSEMBLE = "-ensemble-of-"  # in an evaluation's name


@dataclass(frozen=True)
class Evaluation:
    """A model's scores on some examples.

    Attributes:
        examples: How many have a reference or a label, and so were scored.
        repeats: How many of those repeat training input. None where they cannot all be found.
        problems: How many examples were skipped, cut or broken, by cause.
        scores: By metric.
        scores_without_repeats: The same, on the examples that do not repeat training input.
        decoding: The search's settings, for a model that writes text.
        step: The training step of the model. None for a bare model folder.
        folder: Where the outputs are kept.
        repeats_unknown: Why `repeats` is None, if it is.
        unseen_labels: How many edges have each label that training never saw.
    """

    examples: int
    repeats: int | None
    problems: Counter[str]
    scores: dict[str, Score]
    scores_without_repeats: dict[str, Score]
    decoding: dict[str, Any]
    step: int | None
    folder: Path
    repeats_unknown: str | None
    unseen_labels: Counter[str]

    def only(self, metrics: Sequence[str]) -> Self:
        """This evaluation with just some of its metrics."""

        def chosen(scores: dict[str, Score]) -> dict[str, Score]:
            return {name: scores[name] for name in metrics if name in scores}

        return replace(self, scores=chosen(self.scores), scores_without_repeats=chosen(self.scores_without_repeats))

    def summary(self) -> dict[str, Any]:
        """The plain values that scores.json holds, and that `graphsum evaluate --json` prints."""
        return {
            "examples": self.examples,
            "repeats": self.repeats,
            "repeats_unknown": self.repeats_unknown,
            "scores": {name: result.value for name, result in self.scores.items()},
            "scores_without_repeats": {name: result.value for name, result in self.scores_without_repeats.items()},
            "variants": {name: result.variant for name, result in self.scores.items()},
            "problems": dict(self.problems),
            "unseen_labels": dict(self.unseen_labels),
            "decoding": self.decoding,
            "step": self.step,
        }


def evaluate(
    run: str | Path,
    file: GivenData | None = None,
    split: Split = "test",
    metrics: Sequence[str] = (),
    language: str | None = None,
    on_progress: Callable[[int, int], object] | None = None,
    trust_code: bool = False,
    together_with: Sequence[str | Path] = (),
    device: str = "auto",
    **decoding: Any,
) -> Evaluation:
    """Do what `graphsum.evaluate` does, and give the whole `Evaluation`, with each example's scores.

    Args:
        run: A run folder or a model folder, which keeps the outputs.
        file: Files or graphs to evaluate on, in place of a split.
        split: Which of the run's own splits to evaluate on.
        metrics: Names such as `bleu`. By default all of the task's but `meteor`.
        language: For code that names no language, or which of WebNLG's texts to read.
        on_progress: Gets the number of examples that are done, and of all.
        trust_code: Let the folder import its custom encoder.
        together_with: The other models of an ensemble.
        device: `auto`, `cpu`, `cuda`, `cuda:1` and so on.
        **decoding: Settings such as `beam=1`, in place of the model's own.
    """
    model = load_model([run, *together_with], device, trust_code, read_run)
    task = TASKS[model.task.name]
    metrics = metrics or task.default_metrics(model.task.metrics)
    for metric in metrics:
        model.task.check_metric(metric)
    folder = RunFolder(Path("runs", folder_name(run))) if is_on_hub(run) else RunFolder.around(run)
    if file is None and not folder.config.exists():
        raise InputError("a model folder has no test split: name a file or graphs to evaluate on", folder.path)
    settings = model.decoding.changed(**decoding)
    step = folder.best_step()
    config = load_saved_config(folder.config) if folder.config.exists() else None
    scoring = config.scoring if config else ScoringConfig()
    task.check_metrics(metrics, scoring)
    with staging_folder() as staging:
        files = [] if file is None else files_in(file)
        is_given = file is not None and not files
        if file is not None and is_given:
            files = [staging / GIVEN_GRAPHS]
            store_graphs(file, files[0], model.task, model.members[0].config, model.preprocessing)
        dataset = _dataset(folder, config, model, files, split, language)
        task.check_data(dataset)
        model.check(dataset.graphs())
        name = f"{'graphs' if is_given else files[0].name}-{dataset.content_key[:8]}" if files else split
        given_graphs = files[0].read_bytes() if is_given else None

    seen = Seen()
    for member in (run, *together_with):
        seen |= seen_by(find_model(member).path if is_on_hub(member) else member)
    is_repeat = seen.repeats(dataset)
    is_known = None not in is_repeat
    counts = Counter(problem for problem, _ in problems(dataset))
    if files or not (config and config.data.corpus):
        counts.update(dataset.left_out)
    unseen_labels: Counter[str] = Counter()
    rows: list[dict[str, Any]] = []
    outcomes = task.outcomes(model, dataset.graphs(), **decoding)
    sizes = dataset.metadata("num_input_nodes").tolist()
    came_cut = dataset.metadata("truncated").tolist()
    for (graph, outcome), repeat, size, was_cut in zip(outcomes, is_repeat, sizes, came_cut, strict=True):
        rows.append({"origin": as_given(graph.origin)} | outcome | {"repeat": repeat, "nodes": size})
        counts.update(task.outcome_problems(model, outcome))
        if graph.truncated and not was_cut:
            counts[CUT_CODE] += 1
        if labels := model.unseen_labels([graph]):
            counts[UNSEEN_LABEL] += 1
            unseen_labels.update(labels)
        if on_progress:
            on_progress(len(rows), len(dataset))

    name += "".join(f"-{key}={value}" for key, value in settings if value != getattr(model.decoding, key))
    name += f"{ENSEMBLE}{len(model.members)}" if together_with else ""
    target = folder.evaluations / name
    earlier_metrics = _keep_earlier_result(target, rows, task)
    all_metrics = list(dict.fromkeys([*metrics, *earlier_metrics]))

    scored = list(filter(task.has_target, rows))
    unrepeated = [row for row in scored if row["repeat"] is False]
    scores = task.scores(scored, all_metrics, scoring)
    for number, row in enumerate(scored):
        row["scores"] = {
            name: score.per_example[number]
            for name, score in scores.items()
            if not score.weights or score.weights[number]
        }
    result = Evaluation(
        examples=len(scored),
        repeats=len(scored) - len(unrepeated) if is_known else None,
        problems=counts,
        scores=scores,
        scores_without_repeats=scores
        if len(unrepeated) == len(scored)
        else task.scores(unrepeated, all_metrics, scoring),
        decoding=settings.model_dump() if model.task.writes_text else {},
        step=step,
        folder=target,
        unseen_labels=unseen_labels,
        repeats_unknown=None if is_known else seen.doubt(dataset),
    )
    if given_graphs:  # for a comparison's baselines
        write_bytes(target / GIVEN_GRAPHS, given_graphs)
    write_json_lines(target / OUTPUTS, rows)
    if model.task.writes_text:
        write_text(
            target / "hypotheses.txt", "".join(" ".join(row[task.output_key].splitlines()) + "\n" for row in rows)
        )
    write_text(target / SCORES, json.dumps(result.summary(), indent=2, allow_nan=False) + "\n")
    return result.only(metrics)


def _keep_earlier_result(target: Path, rows: list[dict[str, Any]], task: type[Task]) -> list[str]:
    """Rename a result at `target` that has other outputs. Of one with the same outputs, give the metrics to keep."""
    if not (target / OUTPUTS).exists():
        return []
    earlier = read_rows(target / OUTPUTS)
    answers = itemgetter(task.output_key, task.target_key)
    if list(map(answers, earlier)) == list(map(answers, rows)):
        return list(dict.fromkeys(name for row in earlier for name in row.get("scores", ())))
    names = (target.with_name(f"{target.name}.earlier-{number}") for number in itertools.count(1))
    target.rename(next(name for name in names if not name.exists()))
    return []


def _dataset(
    folder: RunFolder, config: Config | None, model: TrainedModel, files: list[Path], split: Split, language: str | None
) -> GraphDataset:
    if not files:
        assert config is not None
        if split == "test" and not (config.data.test or config.data.corpus):
            cause = "the config names no data.test: name a file or graphs to evaluate on, or the split valid"
            raise InputError(cause, folder.path)
        if language and not config.data.language:
            config = config.model_copy(update={"data": config.data.model_copy(update={"language": language})})
        return RunData(folder, config).load(split, model.preprocessing)
    workers = 1 if files[0].name == GIVEN_GRAPHS else None  # a worker that is not forked would run the caller's script
    task = model.task.for_evaluation()
    if config is None:
        return GraphDataset(files, language, model.preprocessing, workers=workers, task=task)
    language = language or config.data.language
    dataset = GraphDataset(files, language, model.preprocessing, config.data.cache, workers, task=task)
    return dataset.without_repeats() if config.data.remove_repeats else dataset
