"""Train GNNs, the Transformer and AST-Trans on the same tasks, and compare their accuracy, speed and memory.

With no arguments it gives a first table, from the standard library alone. The same command resumes.
"""

import argparse
import json
from pathlib import Path

from benchmarks.gnn_vs_ast_trans import runs
from benchmarks.gnn_vs_ast_trans.costs import costs
from benchmarks.gnn_vs_ast_trans.report import plot, table
from benchmarks.gnn_vs_ast_trans.suites import SUITES, Suite, suite_named
from benchmarks.gnn_vs_ast_trans.tf_idf import tf_idf
from benchmarks.measuring import result_path, save
from graphsum import tune_process

_TF_IDF = "TF-IDF and a linear SVM"


def learn(suite: Suite, folder: Path) -> None:
    for system in suite.systems:
        runs.learn(suite, system, 0, folder)
    for system, seed in runs.further_runs(suite, folder):
        runs.learn(suite, system, seed, folder)
    if suite.has_tf_idf and not (folder / "tf-idf.json").exists():
        (first, *_) = runs.finished_runs(folder, next(iter(suite.systems)))
        (folder / "tf-idf.json").write_text(json.dumps(tf_idf(first)), "utf-8")


def report(suite: Suite, folder: Path) -> None:
    """Time the systems that have finished, and keep all their figures."""
    finished = {system: found for system in suite.systems if (found := runs.finished_runs(folder, system))}
    if not finished:
        raise SystemExit(f"no run under {folder} has finished")
    firsts = {system: found[0] for system, found in finished.items()}
    systems = {system: runs.figures(finished[system]) | cost for system, cost in costs(firsts).items()}
    if (folder / "tf-idf.json").exists():
        systems[_TF_IDF] = json.loads((folder / "tf-idf.json").read_text("utf-8"))
    name = f"encoders-{folder.name}"
    save(name, {"title": suite.title, "systems": systems}, quiet=True)
    plot(systems, next(iter(firsts.values())).config.training.metric, suite.title, result_path(f"{name}.png"))
    print(f"\n{suite.title}\n\n{table(systems)}\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gnn_vs_ast_trans", description=__doc__)
    parser.add_argument("suites", nargs="*", default=["first"], metavar="SUITE", help=f"all, or {', '.join(SUITES)}")
    parser.add_argument("--poj104", type=Path, metavar="FOLDER", help="with a subfolder for each class")
    parser.add_argument("--output", type=Path, default=Path("runs/gnn-vs-ast-trans"), metavar="FOLDER")
    parser.add_argument("--only", choices=["learn", "report"], help="report takes timings, so give it a quiet machine")
    arguments = parser.parse_args()
    names = SUITES if "all" in arguments.suites else arguments.suites
    for name in names:
        if name not in SUITES:
            parser.error(f"{name} is none of all, {', '.join(SUITES)}")
        if name.startswith("poj104") and not arguments.poj104:
            parser.error(f"{name} needs --poj104")
    tune_process()
    output = arguments.output.resolve()
    for name in names:
        suite = suite_named(name, output, arguments.poj104)
        if arguments.only != "report":
            learn(suite, output / name)
        if arguments.only != "learn":
            report(suite, output / name)


if __name__ == "__main__":
    main()
