"""Time and peak memory of tree attention, forward and backward in float32, on batches of 16 real trees."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial

import torch
import torch.nn.functional as F
from matplotlib.figure import Figure
from torch import Tensor
from torch.nn.attention.flex_attention import create_block_mask, flex_attention
from torch_geometric.data import Batch
from torch_geometric.nn import GATv2Conv, TransformerConv

from benchmarks.ast_trees import ast_trees
from benchmarks.measuring import DEVICE, Work, median_milliseconds, peak_megabytes, result_path, save
from benchmarks.tree_attention import METHODS, as_operator, pairs_of
from graphsum import tune_process
from graphsum.nn import ASTTransConv
from graphsum.ops import Backend, relation_attention
from graphsum.ops.attention import attend
from graphsum.transforms import TreeRelations

TREES = 16
HEADS = 8
WIDTH = 32
SIZES = (50, 100, 200, 500, 1000, 2000, 5000, 10_000)
FUSED = "fused"
FUSED_LAYER = "ASTTransConv, fused"
FLOOR = "memory floor"
QUADRATIC = ("Mask", "Sparse", "dense SDPA")
# A method is left out once it is expected to need more than this.
MAX_MILLISECONDS = 1200
MAX_MEGABYTES = 3000

Builders = dict[str, Callable[[], Work]]
Table = dict[str, dict[int, float]]


def differentiated(
    function: Callable[[Tensor], Tensor], x: Tensor, weights: Iterable[Tensor], upstream: Tensor
) -> Work:
    inputs = [x, *weights]
    return lambda: torch.autograd.grad(function(x), inputs, upstream)


def operators(batch: Batch) -> Builders:
    conv = ASTTransConv(HEADS * WIDTH, WIDTH).to(DEVICE)
    qkv = torch.randn(batch.num_nodes, 3, HEADS, WIDTH, device=DEVICE, requires_grad=True)
    upstream = torch.randn_like(qkv[:, 0])
    edges = conv.edges(batch.edge_index, batch.edge_type, batch.edge_distance, batch.num_nodes)
    timed = partial(differentiated, x=qkv, weights=[conv.ancestor_tables, conv.sibling_tables], upstream=upstream)
    scale = (3 * WIDTH) ** -0.5

    def ours(backend: Backend) -> Work:
        """Each call checks and groups the edges, as a layer on its own does."""
        return timed(lambda x: relation_attention(x, edges.index, edges.relation, conv.tables(), scale, 0.0, backend))

    def shared(backend: Backend) -> Work:
        """The edges are grouped already, as in an encoder's layers after the first, and in the paper's methods."""
        return timed(lambda x: attend(x, edges, conv.tables(), scale, dropout=0.0, backend=backend))

    def plain(attention: Callable[..., Tensor]) -> Work:
        """With no position terms, and in the layout that it likes best."""
        shape = TREES, HEADS, batch.num_nodes // TREES, WIDTH
        inputs = [torch.randn(shape, device=DEVICE, requires_grad=True) for _ in range(3)]
        return lambda: torch.autograd.grad(attention(*inputs), inputs, upstream.view(shape))

    def flex() -> Work:
        related = torch.cat(
            [pairs.dense_rows() < pairs.rows for pairs in (pairs_of(batch, 0, 10), pairs_of(batch, 1, 5))], 1
        )
        size = related.size(-1)
        blocks = create_block_mask(lambda b, h, i, j: related[b, h.clamp(max=1), i, j], TREES, HEADS, size, size)
        return plain(partial(torch.compile(flex_attention), block_mask=blocks))

    @torch.no_grad()
    def floor() -> None:
        """Forward reads qkv and writes the output. Backward reads both again and writes qkv's gradient."""
        qkv.sum(), torch.empty_like(upstream).fill_(1), upstream.sum(), qkv.clone()

    return {
        FUSED: partial(ours, "fused"),
        "fused, edges shared": partial(shared, "fused"),
        "scatter": partial(ours, "scatter"),
        "scatter, edges shared": partial(shared, "scatter"),
        **{name: lambda method=method: timed(as_operator(method, conv, batch)) for name, method in METHODS.items()},
        "dense SDPA": partial(plain, F.scaled_dot_product_attention),
        **({"FlexAttention": flex} if DEVICE.type == "cuda" else {}),  # on the CPU it has no backward pass
        FLOOR: lambda: floor,
    }


def layers(batch: Batch) -> Builders:
    x = torch.randn(batch.num_nodes, HEADS * WIDTH, device=DEVICE, requires_grad=True)

    def layer(conv: torch.nn.Module, *edge_values: Tensor) -> Work:
        conv = conv.to(DEVICE)
        used = [weight for name, weight in conv.named_parameters() if "lin_skip" not in name]
        return differentiated(lambda x: conv(x, batch.edge_index, *edge_values), x, used, torch.randn_like(x))

    sizes = (HEADS * WIDTH, WIDTH)
    edge_values = (batch.edge_type, batch.edge_distance)
    return {
        FUSED_LAYER: lambda: layer(ASTTransConv(*sizes, backend="fused"), *edge_values),
        "ASTTransConv, scatter": lambda: layer(ASTTransConv(*sizes, backend="scatter"), *edge_values),
        "TransformerConv": lambda: layer(TransformerConv(*sizes, HEADS, root_weight=False)),
        "GATv2Conv": lambda: layer(GATv2Conv(*sizes, HEADS)),
    }


def is_affordable(name: str, size: int, times: Table, memory: Table) -> bool:
    if name not in times or name in (FUSED, FUSED_LAYER, FLOOR):
        return name != "Loop" or size <= 50
    last = max(times[name])
    growth = (size / last) ** (2 if name in QUADRATIC else 1)
    return times[name][last] * growth < MAX_MILLISECONDS and memory[name][last] * growth < MAX_MEGABYTES


def ratios(times: Table, memory: Table) -> dict[str, dict[int, float]]:
    """The fused path's lead, and its growth over a tenfold size among the trees that are cut from modules."""
    faster = {
        name: {size: value / times[FUSED_LAYER if "Conv" in name else FUSED][size] for size, value in row.items()}
        for name, row in times.items()
        if name not in (FUSED, FUSED_LAYER)
    }
    growth = {
        f"fused {kind} at 10 times the nodes": {n: row[10 * n] / row[n] for n in row if 10 * n in row and n > 200}
        for kind, row in (("time", times[FUSED]), ("memory", memory[FUSED]))
    }
    return faster | growth


def plot(times: Table, memory: Table) -> None:
    figure = Figure(figsize=(11, 8), layout="constrained")
    for axes, is_layer in zip(figure.subplots(2, 2), (False, True), strict=True):
        for axis, table, unit in zip(axes, (times, memory), ("milliseconds", "peak MB"), strict=True):
            for name, row in table.items():
                if ("Conv" in name) == is_layer:
                    style = {"color": "black", "linewidth": 2.5} if name in (FUSED, FUSED_LAYER) else {}
                    axis.loglog(list(row), list(row.values()), ":" if name == FLOOR else ".-", label=name, **style)
            axis.set(xlabel="nodes in each of 16 trees", ylabel=unit, title="Layers" if is_layer else "Operators")
        axes[1].legend(fontsize="small")
    figure.savefig(result_path("attention.png"), dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    tune_process()  # as the command line does; otherwise page faults slow the baselines most
    times: Table = {}
    memory: Table = {}
    for size in sorted(parser.parse_args().sizes):
        batch = TreeRelations()(Batch.from_data_list(ast_trees(TREES, size))).to(DEVICE)
        builders = operators(batch) | layers(batch)
        works = {name: build() for name, build in builders.items() if is_affordable(name, size, times, memory)}
        for name, value in median_milliseconds(works, rounds=5 if size <= 200 else 3).items():
            times.setdefault(name, {})[size] = value
        for name, work in works.items():
            memory.setdefault(name, {})[size] = peak_megabytes(work)
    plot(times, memory)
    save("attention", {"milliseconds": times, "peak_megabytes": memory, "ratios": ratios(times, memory)})


if __name__ == "__main__":
    main()
