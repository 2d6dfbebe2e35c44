"""Ancestor pairs per node, self included, on random and real trees, against the bounds."""

import numpy as np
from matplotlib.figure import Figure
from torch_geometric.data import Batch

from benchmarks.ast_trees import ast_trees
from benchmarks.measuring import result_path, save
from benchmarks.trees import prufer_tree
from graphsum.transforms import TreeRelations

NODES = 200
TREES = 64
LIMITS = np.array([1, 2, 5, 10, 15, 20, 30, 40, 50])


def main() -> None:
    counts = {
        "upper bound (a chain)": 2 * LIMITS + 1 - LIMITS * (LIMITS + 1) / NODES,
        "lower bound (a star)": np.full(len(LIMITS), 3 - 2 / NODES),
        "the paper's mean, 1.16 P": 1.16 * LIMITS,
    }
    random_trees = [prufer_tree(NODES, seed) for seed in range(TREES)]
    for name, trees in (("Prüfer trees", random_trees), ("real trees", ast_trees(TREES, NODES))):
        batches = (TreeRelations(limit, 0)(Batch.from_data_list(trees)) for limit in LIMITS.tolist())
        counts[name] = np.array([batch.num_edges / batch.num_nodes + 1 for batch in batches])
    figure = Figure(figsize=(6, 4), layout="constrained")
    axis = figure.subplots()
    for name, values in counts.items():
        axis.plot(LIMITS, values, ".-" if name.endswith("trees") else "--", label=name)
    axis.set(xlabel="distance limit P", ylabel=f"ancestor pairs per node, in trees of {NODES}")
    axis.legend()
    figure.savefig(result_path("pair_counts.png"), dpi=80)
    save("pair_counts", {name: dict(zip(LIMITS.tolist(), row.tolist(), strict=True)) for name, row in counts.items()})


if __name__ == "__main__":
    main()
