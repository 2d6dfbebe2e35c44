"""Keep an evaluated run's figures: its training cost, its test scores, and for code the two trivial baselines."""

import argparse
from typing import Any

from benchmarks.measuring import save
from graphsum.experiments.finished_run import FinishedRun
from graphsum.experiments.trivial_baselines import trivial_texts
from graphsum.training.run_folder import Rows
from graphsum.training.tasks.text import TextTask


def values(run: FinishedRun, rows: Rows, metrics: list[str]) -> dict[str, float]:
    return {name: score.value for name, score in TextTask.scores(rows, metrics, run.config.scoring).items()}


def scores(run: FinishedRun, rows: Rows, metrics: list[str]) -> dict[str, Any]:
    parts = {"all": rows, "without repeats": [row for row in rows if not row["repeat"]]}
    return {name: {"examples": len(part), **values(run, part, metrics)} for name, part in parts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=FinishedRun)
    parser.add_argument("--metrics", nargs="+", default=["bleu", "chrf++", "meteor"])
    parser.add_argument("--split-at", type=int, help="also score the test rows before this one, and from it on")
    parser.add_argument("--samples", type=int, default=0, help="how many outputs to keep, at even intervals")
    arguments = parser.parse_args()
    run = arguments.run
    metrics = arguments.metrics
    history = run.history
    results: dict[str, Any] = {
        "parameters": run.parameters,
        "minutes": history[-1]["minutes"],
        "chosen epoch": run.chosen_epoch,
        "validation": {f"epoch {entry['epoch']:.4g}": entry["valid"] for entry in history},
    }
    for folder in sorted(path for path in run.folder.evaluations.iterdir() if ".earlier-" not in path.name):
        rows = run.outputs(folder.name)
        is_tuning = folder.name.startswith("valid")
        results[folder.name] = values(run, rows, metrics[:1]) if is_tuning else scores(run, rows, metrics)
        if arguments.samples and not is_tuning:
            chosen = rows[:: len(rows) // arguments.samples][: arguments.samples]
            results[folder.name]["samples"] = [row["text"] for row in chosen]
    rows = run.outputs()
    test = list(run.dataset("test").graphs())
    if cut := arguments.split_at:
        results |= {
            f"test[:{cut}]": scores(run, rows[:cut], metrics),
            f"test[{cut}:]": scores(run, rows[cut:], metrics),
        }
    if test[0].is_code:
        for name, texts in trivial_texts(run.dataset("train").graphs(), test).items():
            results[name] = scores(run, [row | {"text": text} for row, text in zip(rows, texts, strict=True)], metrics)
    save(run.name, results)


if __name__ == "__main__":
    main()
