"""Keep an evaluated run's figures: its training cost, its test scores, and for code the two trivial baselines."""

import argparse
import json
import math
from collections import Counter
from typing import Any

import torch

import graphsum
from benchmarks.measuring import save
from benchmarks.runs import Run
from graphsum.datasets import GraphDataset
from graphsum.io.text import read_lines
from graphsum.transforms import split_subtokens

Rows = list[dict[str, Any]]


def name_template(name: str) -> str:
    first, *others = (word.lower() for word in split_subtokens(name or "run"))
    return " ".join([first, "the", *others, "."])


def nearest_summaries(training: GraphDataset, test: GraphDataset) -> list[str]:
    """By the cosine of TF-IDF vectors over the nodes' tokens."""
    bags = [[Counter(token.lower() for token in graph.node_token) for graph in side] for side in (training, test)]
    frequency = Counter(token for bag in bags[0] for token in bag)
    column = {token: number for number, token in enumerate(frequency)}
    matrices = []
    for side in bags:
        matrix = torch.zeros(len(side), len(column))
        for row, bag in zip(matrix, side, strict=True):
            known = [token for token in bag if token in column]
            weights = [(1 + math.log(bag[token])) * math.log(len(training) / frequency[token]) for token in known]
            row[[column[token] for token in known]] = torch.tensor(weights)
        matrices.append(torch.nn.functional.normalize(matrix))
    return [training[row].references[0] for row in (matrices[1] @ matrices[0].t()).argmax(1).tolist()]


def scores(run: Run, rows: Rows, metrics: list[str]) -> dict[str, Any]:
    parts = {"all": rows, "without repeats": [row for row in rows if not row["repeat"]]}
    return {name: {"examples": len(part), **run.score(part, *metrics)} for name, part in parts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Run)
    parser.add_argument("--metrics", nargs="+", default=["bleu", "chrf++", "meteor"])
    parser.add_argument("--split-at", type=int, help="also score the test rows before this one, and from it on")
    parser.add_argument("--samples", type=int, default=0, help="how many outputs to keep, at even intervals")
    arguments = parser.parse_args()
    run, metrics = arguments.run, arguments.metrics
    history = list(map(json.loads, read_lines(run.folder.metrics)))
    results: dict[str, Any] = {
        "parameters": sum(weight.numel() for weight in graphsum.load(run.folder.path).network.parameters()),
        "minutes": history[-1]["minutes"],
        "chosen epoch": [entry["epoch"] for entry in history if entry["best"]][-1],
        "validation": {f"epoch {entry['epoch']:.4g}": entry["valid"] for entry in history},
    }
    for folder in sorted(path for path in run.folder.evaluations.iterdir() if ".earlier-" not in path.name):
        rows = run.outputs(folder.name)
        is_tuning = folder.name.startswith("valid")
        results[folder.name] = run.score(rows, metrics[0]) if is_tuning else scores(run, rows, metrics)
        if arguments.samples and not is_tuning:
            chosen = rows[:: len(rows) // arguments.samples][: arguments.samples]
            results[folder.name]["samples"] = [row["text"] for row in chosen]
    rows, test = run.outputs(), run.graphs("test")
    if cut := arguments.split_at:
        results |= {
            f"test[:{cut}]": scores(run, rows[:cut], metrics),
            f"test[{cut}:]": scores(run, rows[cut:], metrics),
        }
    if "node_kind" in test[0]:
        for name, texts in {
            "name template": [name_template(graph.name) for graph in test],
            "nearest training example": nearest_summaries(run.graphs("train"), test),
        }.items():
            results[name] = scores(run, [row | {"text": text} for row, text in zip(rows, texts, strict=True)], metrics)
    save(run.name, results)


if __name__ == "__main__":
    main()
