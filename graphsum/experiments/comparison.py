"""Evaluated runs side by side. Runs whose settings differ only in the seed are one system."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphsum.datasets.splits import SPLITS
from graphsum.errors import InputError
from graphsum.experiments.comparison_table import table
from graphsum.experiments.finished_run import FinishedRun
from graphsum.experiments.system import System
from graphsum.experiments.system_names import system_name
from graphsum.experiments.trivial_baselines import BASELINES
from graphsum.metrics.significance import paired_bootstrap
from graphsum.training.run_folder import Rows

_MAIN_NAMES = ("ast-trans", "graph-transformer")


@dataclass
class Comparison:
    """Systems that were scored on the same examples. Printing it shows their table.

    Attributes:
        systems: The rows.
        main: The system that the others are tested against.
        metrics: The columns. The first is the one that is tested.
        examples: How many were scored.
        repeats: How many of them repeat some run's training input. None where some repeats are unknown, and the test
            then leaves out only those that were found.
        remarks: What makes the comparison unequal or incomplete.
    """

    systems: list[System]
    main: System
    metrics: list[str]
    examples: int
    repeats: int | None
    remarks: list[str]

    def __str__(self) -> str:
        return "\n".join([table(self.systems, self.metrics), "", self.caption(), *self.remarks])

    def caption(self) -> str:
        """What the table's figures rest on, in one line."""
        repeats = "an unknown number" if self.repeats is None else f"{self.repeats:,}"
        left_out = "the repeats that were found" if self.repeats is None else "repeats"
        return (
            f"{self.examples:,} examples, of which {repeats} repeat training input. "
            f"± is the standard deviation over seeds. p is that of a paired bootstrap test against "
            f"{self.main.name}, in {self.metrics[0]} without {left_out}."
        )

    def plot(self, path: str | Path) -> None:
        """Draw the first metric and each first seed's validation loss, as a .png, .svg or .pdf file."""
        from graphsum import viz  # here, since matplotlib is slow to import and evaluating needs none

        viz.check_picture(Path(path), overwrite=True)
        scores = {system.name: system.scores[self.metrics[0]] for system in self.systems}
        histories = {system.name: system.runs[0].history for system in self.systems if system.runs}
        viz.plot_comparison(scores, self.metrics[0], histories, Path(path))


def compare(
    folders: Sequence[str | Path], main: str | None = None, metrics: Sequence[str] = (), evaluation: str | None = None
) -> Comparison:
    """Score evaluated runs on one of their evaluations. `graphsum.compare` is the same call.

    Args:
        folders: Run folders, or folders that hold some.
        main: The system that the others are tested against. By default `ast-trans`, `graph-transformer` or the first.
        metrics: The columns, of which the first is tested. By default they follow the runs' `training.metric`.
        evaluation: A folder under each run's `evaluation/`. By default `test`, or else the one that the runs share.
    """
    found = (run for folder in folders for run in FinishedRun.all_under(Path(folder)))
    runs = list({run.folder.path.resolve(): run for run in found}.values())
    evaluation = evaluation or _shared_evaluation(runs)
    outputs = {run: run.outputs(evaluation) for run in runs}
    require_one_test_set(outputs)
    systems = _by_system(runs)
    main_system = _main_system(systems, main)
    main_run = main_system.runs[0]
    task = main_run.task
    evaluated = set.intersection(*(set(run.kept_scores(evaluation)) for run in runs))
    metrics = list(metrics or task.compared_metrics(main_run.config, evaluated))
    for metric in metrics:
        main_run.config.task.check_metric(metric)

    scoring = main_run.config.scoring
    scored = [number for number, row in enumerate(outputs[main_run]) if task.has_target(row)]
    unrepeated = [number for number in scored if not any(rows[number]["repeat"] for rows in outputs.values())]

    def add_scores(system: System, rows: Rows, kept: dict[str, float]) -> None:
        missing = [name for name in metrics if name not in kept]
        found = task.scores([rows[number] for number in scored], missing, scoring)
        values = kept | {name: score.value for name, score in found.items()}
        for name in metrics:
            system.scores.setdefault(name, []).extend([values[name]] if name in values else [])
        system.without_repeats += task.scores([rows[number] for number in unrepeated], metrics[:1], scoring).values()

    for system in systems:
        for run in system.runs:
            add_scores(system, outputs[run], run.kept_scores(evaluation))
    remarks = _unequal_terms(systems, main_system)
    for system in list(systems):
        by_count: dict[int, System] = {}
        for run in system.runs:
            for name, count in run.neighbour_counts(evaluation).items():
                require_one_test_set({main_run: outputs[main_run], run: run.outputs(name)})
                label = f"{system.name}, {count or 'no'} neighbour{'' if count == 1 else 's'}"
                add_scores(by_count.setdefault(count, System(label, [])), run.outputs(name), run.kept_scores(name))
        systems += by_count.values()
        for run in system.runs:
            for name, size in run.ensembles(evaluation).items():
                require_one_test_set({main_run: outputs[main_run], run: run.outputs(name)})
                systems.append(System(f"{system.name}, ensemble of {size}", []))
                add_scores(systems[-1], run.outputs(name), run.kept_scores(name))
    try:
        for name, rows in _trivial_outputs(main_run, evaluation, _targets(main_run, outputs[main_run])).items():
            systems.append(System(name, []))
            add_scores(systems[-1], rows, {})
    except InputError as error:
        systems = [system for system in systems if system.scores]
        remarks.append(f"The baselines that need no training are left out: {error}")
    for system in systems:
        if system is not main_system and system.without_repeats:
            system.p_value = paired_bootstrap(main_system.without_repeats, system.without_repeats)
    doubts = {run.folder.path: cause for run in runs if (cause := run.repeats_unknown(evaluation))}
    if doubts:
        remarks += [f"The repeats of {path} are unknown: {cause}." for path, cause in doubts.items()]
        for system in systems:
            system.without_repeats = []
    repeats = None if doubts else len(scored) - len(unrepeated)
    return Comparison(systems, main_system, metrics, examples=len(scored), repeats=repeats, remarks=remarks)


def _shared_evaluation(runs: list[FinishedRun]) -> str:
    """`test`, or else the one evaluation on other data that all runs have."""
    if not runs:
        raise InputError("there are no runs to compare")
    shared = set.intersection(*(run.evaluations() for run in runs))
    shared -= {variant for name in shared for variant in runs[0].neighbour_counts(name)}
    others = sorted(name for name in shared if name.partition("-")[0] not in SPLITS)
    if "test" in shared or not others:
        return "test"
    if len(others) > 1:
        raise InputError(f"the runs share several evaluations: choose one of {', '.join(others)} with --evaluation")
    return others[0]


def require_one_test_set(outputs: dict[FinishedRun, Rows]) -> None:
    """Refuse runs whose outputs are for other examples, or are scored in another way."""
    (first, expected), *others = outputs.items()
    for run, rows in others:
        if run.config.task.name != first.config.task.name:
            raise InputError(f"learned another task than {first.folder.path}", run.folder.path)
        if _targets(run, rows) != _targets(first, expected):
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
    first = group[0].config
    config = run.config.model_copy(update={"seed": first.seed})
    budget = {"max_epochs", "max_steps", "max_minutes"}
    return (
        not config.differences(first)
        and config.decoding == first.decoding
        and config.training.model_dump(include=budget) == first.training.model_dump(include=budget)
        and not _had_other_data(run, group[0])
        and all(run.config.seed != other.config.seed for other in group)
    )


def _had_other_data(first: FinishedRun, second: FinishedRun) -> bool:
    return len({first.training_key, second.training_key} - {None}) > 1


def _main_system(systems: list[System], name: str | None) -> System:
    by_name = {system.name: system for system in systems}
    if name is not None and name not in by_name:
        raise InputError(f"no system is named {name!r}: choose one of {', '.join(by_name)}")
    return next((by_name[each] for each in (name, *_MAIN_NAMES) if each in by_name), systems[0])


def _unequal_terms(systems: list[System], main_system: System) -> list[str]:
    """Remarks on systems that were not trained on the same terms as the main one."""
    remarks = []
    main_run = main_system.runs[0]
    for system in systems:
        if _had_other_data(system.runs[0], main_run):
            remarks.append(f"{system.name} had other training data than {main_system.name}.")
        for run in system.runs:
            if not run.chosen_epoch:
                remarks.append(f"The best model of {run.folder.path} is the one that it started from.")
            objective = run.config.objective
            if objective.name == "actor-critic" and run.chosen_epoch <= objective.actor_from_epoch:
                remarks.append(f"The best model of {run.folder.path} is from before its actor-critic stage.")
        epochs = sorted({round(run.history[-1]["epoch"], 2) for run in system.runs})
        expected = round(main_run.history[-1]["epoch"], 2)
        if epochs != [expected]:
            listed = " and ".join(f"{count:g}" for count in epochs)
            remarks.append(f"{system.name} trained for {listed} epochs, not {expected:g}.")
    return remarks


def _targets(run: FinishedRun, rows: Rows) -> list[Any]:
    return [row[run.task.target_key] for row in rows]


def _trivial_outputs(run: FinishedRun, evaluation: str, targets: list[Any]) -> dict[str, Rows]:
    test = list(run.evaluated_dataset(evaluation).graphs())
    if list(map(run.config.task.target, test)) != targets:
        raise InputError("the data has changed since the evaluation", run.config.data.root)
    keys = run.task.output_key, run.task.target_key
    return {
        name: [dict(zip(keys, pair, strict=True)) for pair in zip(outputs, targets, strict=True)]
        for name, outputs in BASELINES[run.config.task.name](run.dataset("train").graphs(), test).items()
    }
