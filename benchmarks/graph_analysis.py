"""The Graph Transformer paper's analyses, for two evaluated runs: the first one's lead in test chrF++ by the graphs'
size, diameter and reentrancies, and the mean distance that each of its heads attends to."""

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
from graphsum.experiments.comparison import require_one_test_set
from graphsum.experiments.finished_run import FinishedRun
from graphsum.io import to_networkx
from graphsum.nn import GraphTransformerConv
from graphsum.transforms.conversion import to_graphs

BINS = 4
ATTENTION_GRAPHS = 300
ERRORS_IN_95_PERCENT = 1.96


def distances(graph: Data) -> np.ndarray:
    return nx.floyd_warshall_numpy(to_networkx(graph).to_undirected())


def properties(graph: Data) -> dict[str, int]:
    """A reentrancy is an edge beyond those of a spanning forest."""
    lengths = distances(graph)
    components = nx.number_weakly_connected_components(to_networkx(graph))
    return {
        "nodes": graph.num_nodes,
        "diameter": int(lengths[np.isfinite(lengths)].max()),
        "reentrancies": graph.num_edges - graph.num_nodes + components,
    }


def lead_by_property(values: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> dict[str, Any]:
    """Each argument has one entry for each graph. The bins hold about as many graphs each, as far as ties allow.

    A margin is half of a 95% interval over the graphs.
    """
    leads = ours - theirs
    bins = []
    bounds = np.unique(np.quantile(values, np.arange(1, BINS + 1) / BINS, method="lower")).tolist()
    for low, high in itertools.pairwise([values.min() - 1, *bounds]):
        chosen = (low < values) & (values <= high)
        bins.append({
            "range": f"{low + 1}–{high}" if low + 1 < high else str(high),
            "graphs": int(chosen.sum()),
            "chrf++": [ours[chosen].mean(), theirs[chosen].mean()],
            "lead": leads[chosen].mean(),
            "margin": ERRORS_IN_95_PERCENT * leads[chosen].std(ddof=1) / np.sqrt(chosen.sum()),
        })  # fmt: skip
    (slope, _), covariance = np.polyfit(values, leads, 1, cov=True)
    return {"bins": bins, "lead's slope": slope, "slope's margin": ERRORS_IN_95_PERCENT * np.sqrt(covariance[0, 0])}


def lead_by_shape(run: FinishedRun, rival: FinishedRun) -> dict[str, dict[str, Any]]:
    """A property that all graphs share, such as the reentrancies of trees, is left out."""
    outputs = {each: each.outputs() for each in (run, rival)}
    require_one_test_set(outputs)
    scores = [
        np.array(each.config.scoring.score_rows(outputs[each], ["chrf++"])["chrf++"].per_example)
        for each in (run, rival)
    ]
    found = [properties(graph) for graph in run.dataset("test") if graph.references]
    columns = {name: np.array([each[name] for each in found]) for name in found[0]}
    return {name: lead_by_property(values, *scores) for name, values in columns.items() if np.ptp(values)}


@torch.no_grad()
def attention_distances(run: FinishedRun) -> list[list[float]]:
    """[layers, heads], over pairs of connected nodes. Attention to the global node is left out."""
    model = graphsum.load(run.folder.path, "cpu")
    weights = []
    convs = [module for module in model.network.modules() if isinstance(module, GraphTransformerConv)]
    for conv in convs:
        conv.register_message_forward_pre_hook(lambda _, inputs: weights.append(inputs[0]["alpha"]))
    total = mass = torch.zeros(())
    for graph in map(model.preprocess, run.dataset("test")[:ATTENTION_GRAPHS] if convs else ()):
        model.network.encode(model.network.encoder.transform(collate(to_graphs(graph), model.vocabulary)))
        count = graph.num_nodes
        lengths = torch.from_numpy(distances(graph))
        weight = torch.stack(weights).unflatten(1, (count + 1, count + 1))[:, :count, :count][:, lengths.isfinite()]
        total = total + (weight * lengths[lengths.isfinite(), None]).sum(1)
        mass = mass + weight.sum(1)
        weights.clear()
    return (total / mass).tolist() if convs else []


def plot(systems: list[str], shapes: dict[str, dict[str, Any]], attention: list[list[float]], name: str) -> None:
    figure = Figure(figsize=(3.2 * (len(shapes) + bool(attention)), 5), layout="constrained")
    grid = figure.add_gridspec(2, len(shapes) + bool(attention))
    for column, (key, shape) in enumerate(shapes.items()):
        ranges, scores, leads, margins = (
            [entry[field] for entry in shape["bins"]] for field in ("range", "chrf++", "lead", "margin")
        )
        upper = figure.add_subplot(grid[0, column])
        lower = figure.add_subplot(grid[1, column])
        upper.plot(ranges, scores, "o-", label=systems)
        lower.errorbar(ranges, leads, margins, fmt="o-", color="black", capsize=3)
        lower.axhline(0, color="gray", linewidth=0.8)
        lower.set(xlabel=key)
        if column == 0:
            upper.set(ylabel="mean chrF++")
            upper.legend()
            lower.set(ylabel="lead, with its 95% interval")
    if attention:
        axis = figure.add_subplot(grid[:, -1])
        layers = range(1, len(attention) + 1)
        axis.plot(layers, attention, "o", color="black", alpha=0.5)
        axis.set(title=systems[0], xlabel="layer", xticks=layers, ylabel="each head's mean distance")
    figure.savefig(result_path(f"{name}.png"), dpi=80)


def _title(run: FinishedRun) -> str:
    return run.folder.path.parent.name if run.name.startswith("seed-") else run.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=FinishedRun)
    parser.add_argument("rival", type=FinishedRun)
    parser.add_argument("--name", required=True, help="of the result's files")
    arguments = parser.parse_args()
    systems = [_title(arguments.run), _title(arguments.rival)]
    shapes = lead_by_shape(arguments.run, arguments.rival)
    attention = attention_distances(arguments.run)
    plot(systems, shapes, attention, arguments.name)
    save(arguments.name, {"systems": systems, **shapes, "attention distance": attention})


if __name__ == "__main__":
    main()
