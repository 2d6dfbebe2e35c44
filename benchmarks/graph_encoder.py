"""The Graph Transformer's encoder at the paper's size, forward and backward in float32, against the authors' method;
and the memory for one graph of 1,000 nodes."""

import argparse
import itertools
import multiprocessing
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch_geometric.data import Batch, Data

from benchmarks.dense_graph_transformer import DenseBatch, DenseEncoder
from benchmarks.measuring import DEVICE, Work, median_milliseconds, peak_megabytes, process_megabytes, save, seconds
from graphsum import tune_process
from graphsum.io import read_amr, read_conllu
from graphsum.nn import GraphTransformerEncoder
from graphsum.ops import Relations, relation_attention
from graphsum.transforms import ShortestPaths, TokenIds

BATCH = 64
WIDTH = 512
JOINED_NODES = 1000


def trained(function: Callable[[], Iterable[Tensor]]) -> Work:
    def work() -> None:
        outs = list(function())
        torch.autograd.backward(outs, outs)

    return work


def compare(graphs: list[Data]) -> dict[str, Any]:
    """On the middle batch of the graphs sorted by size. The baseline's paths are made distinct outside the timing."""
    ids = TokenIds.fit(graphs)
    middle = (len(graphs) - BATCH) // 2
    chosen = sorted(graphs, key=lambda graph: graph.num_nodes)[middle : middle + BATCH]
    batch = Batch.from_data_list([ShortestPaths(global_node=True)(ids(graph)) for graph in chosen]).to(DEVICE)
    ours = GraphTransformerEncoder(ids.num_roles).to(DEVICE)
    dense = DenseEncoder(ids.num_roles).to(DEVICE)
    x = torch.randn(batch.num_nodes, WIDTH, device=DEVICE)
    padded = DenseBatch.of(x, batch)
    convs = [block.conv for block in ours.blocks]

    def leaf(tensor: Tensor) -> Tensor:
        return tensor.detach().requires_grad_()

    relation, pair_relation = ours.relations(batch.pair_labels)
    relation = leaf(relation)
    qkv, _ = convs[0].project(x)
    qkv = leaf(qkv)
    operands = qkv, batch.pair_index, pair_relation, Relations(*map(leaf, convs[0].tables(relation)[:2]))
    works = {
        "graphsum": trained(lambda: [ours(x, batch.pair_index, batch.pair_labels)]),
        "dense": trained(lambda: [dense(padded)]),
        "graphsum: GRU": trained(lambda: ours.relations(batch.pair_labels)[:1]),
        "graphsum: path projections": trained(lambda: (table for conv in convs for table in conv.tables(relation)[:2])),
        "graphsum: operator": trained(lambda: (relation_attention(*operands, scale=0.125) for _ in convs)),
        "dense: GRU": trained(lambda: [dense.relations(padded.paths)]),
    }
    times = median_milliseconds(works, rounds=3)
    memory = {name: peak_megabytes(works[name]) for name in ("graphsum", "dense")}
    return {
        "nodes": batch.num_nodes,
        "pairs": len(pair_relation),
        "distinct paths": len(relation),
        "milliseconds": times,
        "peak megabytes": memory,
        "times as fast": times["dense"] / times["graphsum"],
        "share of the memory": memory["graphsum"] / memory["dense"],
    }


@torch.no_grad()
def encode_joined(path: Path) -> dict[str, float]:
    """In a new process: AMRs joined under one root by one label."""
    joined = Data(num_nodes=1, node_token=["multi-sentence"], edge_token=[], edge_index=torch.zeros(2, 0).long())
    for graph in read_amr(path):
        if joined.num_nodes + graph.num_nodes <= JOINED_NODES:
            link = torch.tensor([[0], [joined.num_nodes]])
            joined.edge_index = torch.cat([joined.edge_index, link, graph.edge_index + joined.num_nodes], 1)
            joined.edge_token += [":snt", *graph.edge_token]
            joined.node_token += graph.node_token
            joined.num_nodes += graph.num_nodes
    ids = TokenIds.fit([joined])
    encoder = GraphTransformerEncoder(ids.num_roles).eval()
    graph = ShortestPaths(global_node=True)(ids(joined))
    spent = seconds(lambda: encoder(torch.randn(graph.num_nodes, WIDTH), graph.pair_index, graph.pair_labels))
    peak = process_megabytes("VmHWM")
    paths = len(encoder.relations(graph.pair_labels)[0])
    return {"nodes": joined.num_nodes, "distinct paths": paths, "seconds": spent, "peak megabytes of the process": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--amr", type=Path, required=True, help="a PENMAN file for the batch")
    parser.add_argument("--conllu", type=Path, required=True)
    parser.add_argument("--join", type=Path, required=True, help="a PENMAN file for the large graph")
    arguments = parser.parse_args()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        joined = pool.submit(encode_joined, arguments.join).result()
    tune_process()
    readers = {"AMR": read_amr(arguments.amr), "dependency trees": read_conllu(arguments.conllu)}
    results = {name: compare(list(itertools.islice(graphs, 2000))) for name, graphs in readers.items()}
    save("graph_encoder", results | {"one large graph": joined})


if __name__ == "__main__":
    main()
