"""Training and evaluating a suite's systems, and what their run folders say."""

import statistics
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

import graphsum
from benchmarks.gnn_vs_ast_trans.suites import MAIN, Suite
from graphsum.experiments.finished_run import FinishedRun
from graphsum.training.run_folder import best_entry

SIZES = (0, 50, 100, 200, 400, sys.maxsize)  # the bounds of the groups of trees, in nodes
_FURTHER_SEEDS = (1, 2)


def run_folder(folder: Path, system: str, seed: int) -> Path:
    return folder / system.lower().replace(" + ", "-").replace(" ", "-") / f"seed-{seed}"


def learn(suite: Suite, system: str, seed: int, folder: Path) -> None:
    """One run, or what is left of it."""
    run = run_folder(folder, system, seed)
    if not _is_finished(run):
        print(f"{folder.name}: {system}, seed {seed}", file=sys.stderr)
        graphsum.train(suite.config, output=run, overrides=suite.overrides | suite.systems[system] | {"seed": seed})
        graphsum.evaluate(run)


def further_runs(suite: Suite, folder: Path) -> list[tuple[str, int]]:
    """More seeds for AST-Trans with flow, and for the best GNN on validation data."""
    if not suite.has_seeds:
        return []
    rivals = [system for system in suite.systems if not system.startswith(("AST-Trans", "Transformer", "No edges"))]
    best = max(rivals, key=lambda system: _validation(FinishedRun(run_folder(folder, system, 0))))
    return [(system, seed) for seed in _FURTHER_SEEDS for system in (MAIN, best)]


def finished_runs(folder: Path, system: str) -> list[FinishedRun]:
    paths = (run_folder(folder, system, seed) for seed in (0, *_FURTHER_SEEDS))
    return [FinishedRun(path) for path in paths if _is_finished(path)]


def figures(runs: list[FinishedRun]) -> dict[str, Any]:
    """One system's scores for each seed, and its main metric by tree size over all seeds."""
    metric = runs[0].config.training.metric
    scores = [run.kept_scores() for run in runs]
    rows = [row for run in runs for row in run.outputs() if metric in row.get("scores", ())]
    groups = {
        size_name(low, high): [row["scores"][metric] for row in rows if low <= row["nodes"] < high]
        for low, high in pairwise(SIZES)
    }
    return {
        "test": {name: [each[name] for each in scores] for name in scores[0]},
        "validation": list(map(_validation, runs)),
        "by size": {name: statistics.fmean(values) for name, values in groups.items() if values},
        "examples by size": {name: len(values) // len(runs) for name, values in groups.items() if values},
        "parameters": runs[0].parameters,
        "steps": runs[0].history[-1]["step"],
    }


def size_name(low: int, high: int) -> str:
    return f"{low}+" if high == SIZES[-1] else f"{low}–{high - 1}"


def _validation(run: FinishedRun) -> float:
    best = best_entry(run.history)
    assert best is not None
    return best["valid"][run.config.training.metric]


def _is_finished(run: Path) -> bool:
    return (run / "evaluation" / "test" / "scores.json").exists()
