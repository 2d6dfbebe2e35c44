"""Keep a comparison's figures and its picture: each system's scores by seed, its cost, and its validation curves."""

import argparse
from pathlib import Path
from typing import Any

from benchmarks.measuring import result_path, save
from graphsum.experiments import compare
from graphsum.experiments.comparison import System
from graphsum.experiments.comparison_table import table


def figures(system: System) -> dict[str, Any]:
    results: dict[str, Any] = {
        **system.scores,
        "without repeats": [score.value for score in system.without_repeats],
        "p": system.p_value,
    }
    if not system.runs:
        return results
    first = system.runs[0]
    return results | {
        "learning rate": first.config.optimizer.learning_rate,
        "parameters": first.parameters,
        "examples a second": system.cost("examples_per_second"),
        "peak megabytes": system.peak_megabytes,
        "minutes": [run.history[-1]["minutes"] for run in system.runs],
        "first seed's validation": {
            key: [entry["valid"][key] for entry in first.history] for key in first.history[0]["valid"]
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--name", required=True, help="of the result's files")
    parser.add_argument("--evaluation", default="test")
    arguments = parser.parse_args()
    result = compare(arguments.runs, evaluation=arguments.evaluation)
    systems = {system.name: figures(system) for system in result.systems}
    save(arguments.name, {"caption": result.caption(), "remarks": result.remarks, "systems": systems})
    print(table(result.systems, result.metrics))
    if arguments.evaluation == "test":
        result.plot(result_path(f"{arguments.name}.png"))


if __name__ == "__main__":
    main()
