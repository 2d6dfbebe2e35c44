"""The AST-Trans paper's pictures, for a run of AST-Trans: how far apart related nodes are, and the position tables."""

import argparse

import torch
from matplotlib.figure import Figure

import graphsum
from benchmarks.measuring import result_path, save
from graphsum.experiments.finished_run import FinishedRun
from graphsum.nn import ASTTransConv
from graphsum.transforms import TreeRelations

RELATIONS = ("ancestor", "sibling")
FARTHEST = 20
TREES = 1000


def distance_shares(run: FinishedRun) -> dict[str, list[float]]:
    """Of each relation's pairs, the share at the distances 1, 2, …, with all beyond `FARTHEST` in the last."""
    counts = torch.zeros(2, FARTHEST + 1)
    relate = TreeRelations(10**6, 10**6)
    for tree in map(relate, run.dataset("train")[:TREES]):
        place = tree.edge_type, tree.edge_distance.abs().clamp(max=FARTHEST + 1) - 1
        counts.index_put_(place, torch.ones(()), accumulate=True)
    return dict(zip(RELATIONS, (counts / counts.sum(1, keepdim=True)).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=FinishedRun)
    run = parser.parse_args().run
    conv = next(each for each in graphsum.load(run.folder.path).network.modules() if isinstance(each, ASTTransConv))
    shares = distance_shares(run)
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    for relation, (bars, *maps) in zip(RELATIONS, figure.subplots(2, 4), strict=True):
        tables = getattr(conv, f"{relation}_tables").detach().cpu()
        limit = tables.size(1) // 2
        largest = float(tables.abs().max())
        distances = range(1, FARTHEST + 2)
        bars.bar(distances, shares[relation], color=["C0" if each <= limit else "silver" for each in distances])
        bars.set(xlabel=f"{relation} distance (grey: past the limit)", ylabel="share of pairs")
        for axes, name, table in zip(maps, ("Qp", "Kp", "Vp"), tables, strict=True):
            extent = (0, table.size(1), limit + 0.5, -limit - 0.5)
            image = axes.imshow(table, cmap="RdBu", vmin=-largest, vmax=largest, aspect="auto", extent=extent)
            axes.set(title=f"{relation} {name}, first layer", xlabel="channel", ylabel="signed distance")
        figure.colorbar(image, ax=maps)
    figure.savefig(result_path("tree_analysis.png"), dpi=80)
    save("tree_analysis", {"share of pairs by distance": shares})


if __name__ == "__main__":
    main()
