"""Time each Triton kernel with several tile sizes and numbers of warps, to choose those in ops/cuda/launch.py."""

import argparse
import itertools
from collections import defaultdict
from unittest.mock import patch

import torch
from torch_geometric.data import Batch

from benchmarks.ast_trees import ast_trees
from benchmarks.measuring import DEVICE, Work, save
from graphsum.nn import ASTTransConv, GraphTransformerConv, RelationEncoder
from graphsum.ops.cuda import launch
from graphsum.transforms import ShortestPaths, TreeRelations

_WIDTH = 256
_CALLS = 5
_KERNELS = ("forward", "backward_targets", "backward_sources", "backward_relations")


def differentiated(conv: torch.nn.Module, nodes: int, *edges: torch.Tensor) -> Work:
    conv = conv.to(DEVICE)
    x = torch.randn(nodes, _WIDTH, device=DEVICE, requires_grad=True)
    on_device = [each.to(DEVICE) for each in edges]

    def work() -> None:
        with torch.autocast("cuda", torch.bfloat16):
            out = conv(x, *on_device)
        out.backward(torch.randn_like(out))

    return work


def works() -> dict[str, Work]:
    """Both layers, on batches of the size that a GPU trains with."""
    trees = TreeRelations()(Batch.from_data_list(ast_trees(256, 100)))
    graphs = ShortestPaths()(Batch.from_data_list(ast_trees(128, 25)))
    relation, pair_relation = RelationEncoder(1, 64)(graphs.pair_labels)
    tree_edges = trees.edge_index, trees.edge_type, trees.edge_distance
    pairs = graphs.pair_index, pair_relation, relation.detach()
    return {
        "ASTTransConv": differentiated(ASTTransConv(_WIDTH, 32, backend="fused"), trees.num_nodes, *tree_edges),
        "GraphTransformerConv": differentiated(
            GraphTransformerConv(_WIDTH, 32, 64, heads=8, backend="fused"), graphs.num_nodes, *pairs
        ),
    }


def microseconds(work: Work) -> dict[str, float]:
    work()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(_CALLS):
            work()
        torch.cuda.synchronize()
    return {each.key: each.device_time_total / _CALLS for each in profile.key_averages() if each.key in _KERNELS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiles", type=int, nargs="+", default=[256, 512, 1024, 2048])
    parser.add_argument("--warps", type=int, nargs="+", default=[1, 2, 4])
    arguments = parser.parse_args()
    results: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for (name, work), tile, warps in itertools.product(works().items(), arguments.tiles, arguments.warps):
        with patch.multiple(launch, _TILE=tile, _WARPS=warps):
            results[name][f"tile {tile}, {warps} warps"] = microseconds(work)
    save("triton_tiles", {"microseconds": results})


if __name__ == "__main__":
    main()
