"""The Graph Transformer paper's analyses, for evaluated runs: test chrF++ by the graphs' size, diameter and
reentrancies, and the mean distance that each head attends to."""

import argparse
import itertools
from typing import Any

import networkx as nx
import numpy as np
import torch
from matplotlib.figure import Figure
from torch_geometric.data import Data

import graphsum
from benchmarks.measuring import result_path, save
from graphsum.datasets import collate
from graphsum.io import to_networkx
from graphsum.nn import GraphTransformerConv
from graphsum.training.finished_run import FinishedRun

BINS, ATTENTION_GRAPHS = 4, 300


def distances(graph: Data) -> np.ndarray:
    return nx.floyd_warshall_numpy(to_networkx(graph).to_undirected())


def properties(graph: Data) -> dict[str, int]:
    """A reentrancy is an edge beyond those of a spanning forest."""
    lengths, components = distances(graph), nx.number_weakly_connected_components(to_networkx(graph))
    return {
        "nodes": graph.num_nodes,
        "diameter": int(lengths[np.isfinite(lengths)].max()),
        "reentrancies": graph.num_edges - graph.num_nodes + components,
    }


def scores_by_property(run: FinishedRun) -> dict[str, list[dict[str, Any]]]:
    """The bins hold about as many graphs each, as far as ties allow."""
    rows, found = run.outputs(), [properties(graph) for graph in run.graphs("test")]
    results: dict[str, list[dict[str, Any]]] = {}
    for name in found[0]:
        values = np.array([each[name] for each in found])
        bounds = np.unique(np.quantile(values, np.arange(1, BINS + 1) / BINS, method="lower")).tolist()
        for low, high in itertools.pairwise([values.min() - 1, *bounds]):
            chosen = np.flatnonzero((low < values) & (values <= high))
            label = f"{low + 1}–{high}" if low + 1 < high else str(high)
            entry = {"range": label, "mean": values[chosen].mean(), "graphs": len(chosen)}
            results.setdefault(name, []).append(entry | run.score([rows[row] for row in chosen], "chrf++"))
    return results


@torch.no_grad()
def attention_distances(run: FinishedRun) -> list[list[float]]:
    """[layers, heads], over pairs of connected nodes. Attention to the global node is left out."""
    model, weights = graphsum.load(run.folder.path, "cpu"), []
    convs = [module for module in model.network.modules() if isinstance(module, GraphTransformerConv)]
    for conv in convs:
        conv.register_message_forward_pre_hook(lambda _, inputs: weights.append(inputs[0]["weight"]))
    total = mass = torch.zeros(())
    for graph in map(model.preprocessing.graph, run.graphs("test")[:ATTENTION_GRAPHS] if convs else ()):
        model.network.encode(model.network.encoder.transform(collate([graph], model.vocabulary)))
        count, lengths = graph.num_nodes, torch.from_numpy(distances(graph))
        weight = torch.stack(weights).unflatten(1, (count + 1, count + 1))[:, :count, :count][:, lengths.isfinite()]
        total, mass = total + (weight * lengths[lengths.isfinite(), None]).sum(1), mass + weight.sum(1)
        weights.clear()
    return (total / mass).tolist() if convs else []


def plot(results: dict[str, dict[str, Any]], name: str) -> None:
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    upper, lower = figure.subfigures(2)
    for axis, key in zip(upper.subplots(1, 3, sharey=True), ("nodes", "diameter", "reentrancies"), strict=True):
        for run, result in results.items():
            axis.plot(*([entry[field] for entry in result[key]] for field in ("mean", "chrf++")), "o-", label=run)
        axis.set(xlabel=f"{key}, the mean of each bin", ylabel="chrF++")
    axis.legend()
    for axis, (run, result) in zip(lower.subplots(1, len(results), squeeze=False)[0], results.items(), strict=True):
        for layer, heads in enumerate(result["attention distance"], start=1):
            axis.plot([layer] * len(heads), heads, "o", color="black", alpha=0.5)
        layers = range(1, len(result["attention distance"]) + 1)
        axis.set(title=run, xlabel="layer", xticks=layers, ylabel="each head's mean distance")
    figure.savefig(result_path(f"{name}.png"), dpi=80)


def _title(run: FinishedRun) -> str:
    return run.folder.path.parent.name if run.name.startswith("seed-") else run.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=FinishedRun, nargs="+")
    parser.add_argument("--name", default="graph_analysis", help="of the result's files")
    arguments = parser.parse_args()
    results = {
        _title(run): scores_by_property(run) | {"attention distance": attention_distances(run)}
        for run in arguments.runs
    }
    plot(results, arguments.name)
    save(arguments.name, results)


if __name__ == "__main__":
    main()
