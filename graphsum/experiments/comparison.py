"""Evaluated runs side by side. Runs whose settings differ only in the seed are one system."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from graphsum.datasets.splits import SPLITS
from graphsum.errors import InputError
from graphsum.experiments.comparison_table import caption, table
from graphsum.experiments.finished_run import FinishedRun
from graphsum.experiments.system_names import system_name
from graphsum.experiments.trivial_baselines import trivial_texts
from graphsum.metrics import Score
from graphsum.metrics.scoring import check_metrics
from graphsum.metrics.significance import paired_bootstrap
from graphsum.training.run_folder import Rows

_MAIN_NAMES = ("ast-trans", "graph-transformer")


@dataclass
class System:
    """Each list has one entry for each seed. An ensemble, and a system that needs no training, has no runs."""

    name: str
    runs: list[FinishedRun]
    scores: dict[str, list[float]] = field(default_factory=dict)
    without_repeats: list[Score] = field(default_factory=list)
    p_value: float | None = None

    def cost(self, key: str) -> float | None:
        """The mean, over runs and validations, of a figure in metrics.jsonl."""
        values = [entry[key] for run in self.runs for entry in run.history if key in entry]
        return fmean(values) if values else None

    @property
    def peak_megabytes(self) -> float | None:
        entries = (entry for run in self.runs for entry in run.history)
        return max((entry["peak_megabytes"] for entry in entries if "peak_megabytes" in entry), default=None)


@dataclass
class Comparison:
    """`without_repeats` and `p_value` are of the first metric.

    Where some repeats are unknown, `repeats` is None, and only those that were found are left out of the test.
    """

    systems: list[System]
    main: System
    metrics: list[str]
    examples: int
    repeats: int | None
    remarks: list[str]

    def __str__(self) -> str:
        return "\n".join([table(self), "", caption(self), *self.remarks])

    def to_plot(self) -> tuple[dict[str, list[float]], str, dict[str, Rows]]:
        """Each system's scores, their metric, and the history of each first seed."""
        scores = {system.name: system.scores[self.metrics[0]] for system in self.systems}
        return scores, self.metrics[0], {system.name: system.runs[0].history for system in self.systems if system.runs}


def compare(
    folders: Sequence[str | Path], main: str | None = None, metrics: Sequence[str] = (), evaluation: str | None = None
) -> Comparison:
    """Score run folders, and those below folders, on one of their evaluations.

    Args:
        main: The system that the others are tested against. By default `ast-trans`, `graph-transformer` or the first.
    """
    found = (run for folder in folders for run in FinishedRun.all_under(Path(folder)))
    runs = list({run.folder.path.resolve(): run for run in found}.values())
    evaluation = evaluation or _shared_evaluation(runs)
    outputs = {run: run.outputs(evaluation) for run in runs}
    require_one_test_set(outputs)
    systems = _by_system(runs)
    leader = _main_system(systems, main)
    example, metrics = leader.runs[0], list(metrics or _usual_metrics(leader.runs[0], runs, evaluation))
    check_metrics(set(metrics) - {"meteor"})

    scoring = example.config.scoring
    references = [row["references"] for row in outputs[example]]
    scored = [number for number, texts in enumerate(references) if texts]
    fresh = [number for number in scored if not any(rows[number]["repeat"] for rows in outputs.values())]

    def add_scores(system: System, texts: Sequence[str], kept: dict[str, float]) -> None:
        rows = [{"text": text, "references": each} for text, each in zip(texts, references, strict=True)]
        missing = [name for name in metrics if name not in kept]
        values = kept | {name: score.value for name, score in scoring.score_rows(rows, missing).items()}
        for name in metrics:
            system.scores.setdefault(name, []).append(values[name])
        system.without_repeats += scoring.score_rows([rows[number] for number in fresh], metrics[:1]).values()

    for system in systems:
        for run in system.runs:
            add_scores(system, [row["text"] for row in outputs[run]], run.kept_scores(evaluation))
    remarks = _unequal_terms(systems, leader)
    for system in list(systems):
        for run in system.runs:
            for name, size in run.ensembles(evaluation).items():
                require_one_test_set({example: outputs[example], run: run.outputs(name)})
                systems.append(System(f"{system.name}, ensemble of {size}", []))
                add_scores(systems[-1], [row["text"] for row in run.outputs(name)], run.kept_scores(name))
    try:
        for name, texts in _trivial_outputs(example, evaluation, references).items():
            systems.append(System(name, []))
            add_scores(systems[-1], texts, {})
    except InputError as error:
        systems = [system for system in systems if system.scores]
        remarks.append(f"The baselines that need no training are left out: {error}")
    for system in systems:
        if system is not leader and fresh:
            system.p_value = paired_bootstrap(leader.without_repeats, system.without_repeats)
    doubts = {run.folder.path: cause for run in runs if (cause := run.repeats_unknown(evaluation))}
    if doubts:
        remarks += [f"The repeats of {path} are unknown: {cause}." for path, cause in doubts.items()]
        for system in systems:
            system.without_repeats = []
    return Comparison(systems, leader, metrics, len(scored), None if doubts else len(scored) - len(fresh), remarks)


def _shared_evaluation(runs: list[FinishedRun]) -> str:
    """`test`, or else the one evaluation on other data that all runs have."""
    if not runs:
        raise InputError("there are no runs to compare")
    shared = set.intersection(*(run.evaluations() for run in runs))
    others = sorted(name for name in shared if name.partition("-")[0] not in SPLITS)
    if "test" in shared or not others:
        return "test"
    if len(others) > 1:
        raise InputError(f"the runs share several evaluations: choose one of {', '.join(others)} with --evaluation")
    return others[0]


def require_one_test_set(outputs: dict[FinishedRun, Rows]) -> None:
    (first, expected), *others = outputs.items()
    for run, rows in others:
        if [row["references"] for row in rows] != [row["references"] for row in expected]:
            raise InputError(f"was evaluated on other examples than {first.folder.path}", run.folder.path)
        if run.config.scoring != first.config.scoring:
            raise InputError(f"has other scoring settings than {first.folder.path}", run.folder.path)


def _by_system(runs: list[FinishedRun]) -> list[System]:
    groups: list[list[FinishedRun]] = []
    for run in runs:
        group = next((group for group in groups if _is_another_seed(run, group)), None)
        if group is None:
            groups.append([run])
        else:
            group.append(run)
    names = [system_name([run.folder.path for run in group]) for group in groups]
    counts = Counter(names)
    return [
        System(name if counts[name] == 1 else str(group[0].folder.path), group)
        for name, group in zip(names, groups, strict=True)
    ]


def _is_another_seed(run: FinishedRun, group: list[FinishedRun]) -> bool:
    ours, theirs = run.config, group[0].config
    budgets = [
        (each.training.max_epochs, each.training.max_steps, each.training.max_minutes) for each in (ours, theirs)
    ]
    is_alike = (
        not ours.model_copy(update={"seed": theirs.seed}).differences(theirs) and ours.decoding == theirs.decoding
    )
    is_alike = is_alike and budgets[0] == budgets[1] and not _had_other_data(run, group[0])
    return is_alike and all(ours.seed != other.config.seed for other in group)


def _had_other_data(first: FinishedRun, second: FinishedRun) -> bool:
    return len({first.training_key, second.training_key} - {None}) > 1


def _main_system(systems: list[System], name: str | None) -> System:
    by_name = {system.name: system for system in systems}
    if name is not None and name not in by_name:
        raise InputError(f"no system is named {name!r}: choose one of {', '.join(by_name)}")
    return next((by_name[each] for each in (name, *_MAIN_NAMES) if each in by_name), systems[0])


def _usual_metrics(example: FinishedRun, runs: list[FinishedRun], evaluation: str) -> list[str]:
    """Those of the paper whose kind of BLEU chose the models. METEOR is slow, so only where all runs have it."""
    chosen = example.config.training.metric
    meteor = ["meteor"] if all("meteor" in run.kept_scores(evaluation) for run in runs) else []
    if chosen in ("bleu", "chrf++"):
        return ["bleu", *meteor, "chrf++"]
    return ["bleu-cn" if chosen == "bleu-cn" else "bleu-ncs", *meteor, "rouge-l"]


def _unequal_terms(systems: list[System], leader: System) -> list[str]:
    remarks, standard = [], leader.runs[0]
    for system in systems:
        if _had_other_data(system.runs[0], standard):
            remarks.append(f"{system.name} had other training data than {leader.name}.")
        for run in system.runs:
            if not run.chosen_epoch:
                remarks.append(f"The best model of {run.folder.path} is the one that it started from.")
            objective = run.config.objective
            if objective.name == "actor-critic" and run.chosen_epoch <= objective.actor_from_epoch:
                remarks.append(f"The best model of {run.folder.path} is from before its actor-critic stage.")
        epochs = sorted({round(run.history[-1]["epoch"], 2) for run in system.runs})
        if epochs != [expected := round(standard.history[-1]["epoch"], 2)]:
            remarks.append(
                f"{system.name} trained for {' and '.join(map('{:g}'.format, epochs))} epochs, not {expected:g}."
            )
    return remarks


def _trivial_outputs(run: FinishedRun, evaluation: str, references: list[list[str]]) -> dict[str, list[str]]:
    test = list(run.evaluated_dataset(evaluation).graphs())
    if [graph.references for graph in test] != references:
        raise InputError("the data has changed since the evaluation", run.config.data.root)
    return trivial_texts(run.dataset("train").graphs(), test)
