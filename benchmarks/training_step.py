"""A training step at the AST-Trans paper's size on real functions, against a padded `nn.Transformer`; and greedy
decoding with and without the key-value cache."""

import copy
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.data import Data

from benchmarks.measuring import DEVICE, Work, median_milliseconds, save
from benchmarks.trees import documented_functions
from graphsum import tune_process
from graphsum.datasets import Preprocessing, batches_by_size, collate
from graphsum.hardware import training_dtype
from graphsum.models import GraphToSequence, ModelConfig
from graphsum.models.sequences import Packing
from graphsum.nn import autocast
from graphsum.source.code_graphs import code_graph
from graphsum.text.pieces import END, START
from graphsum.text.targets import target_text
from graphsum.text.vocabulary import Vocabulary, VocabularyConfig

BATCH = 32
BATCHES = 2
NODES = 200
WORDS = 30
VOCABULARY = 30_000
CONFIG = ModelConfig.checked({
    "dropout": 0.2,
    "encoder": {"layers": 4, "feed_forward": 2048, "attention_dropout": 0.2},
    "decoder": {"layers": 4, "feed_forward": 2048, "copying": False},
})  # fmt: skip
MATRIX_PRODUCTS = ("aten::mm", "aten::addmm", "aten::bmm", "aten::baddbmm")


class Padded(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.source, self.target, self.position = (nn.Embedding(size, 256) for size in (VOCABULARY, VOCABULARY, NODES))
        self.transformer = nn.Transformer(256, 8, 4, 4, 2048, 0.2, "gelu", batch_first=True, norm_first=True)
        # graphsum has no dropout in these places, so the baseline is not made to pay for it.
        for layer in (*self.transformer.encoder.layers, *self.transformer.decoder.layers):
            layer.dropout.p = 0.0
        for layer in self.transformer.decoder.layers:
            layer.self_attn.dropout = layer.multihead_attn.dropout = 0.0

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """0 is padding."""
        states = self.transformer(
            self.source(source) + self.position.weight,
            self.target(target.roll(1, 1)) + self.position.weight[:WORDS],
            tgt_mask=self.transformer.generate_square_subsequent_mask(WORDS, DEVICE),
            src_key_padding_mask=source == 0,
            memory_key_padding_mask=source == 0,
            tgt_is_causal=True,
        )
        logits = F.linear(states, self.target.weight).flatten(0, 1)
        return F.cross_entropy(logits, target.flatten(), ignore_index=0, label_smoothing=0.1)


def steps(model: nn.Module, losses: list[Work], dtype: torch.dtype) -> Work:
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)

    def work() -> None:
        for find_loss in losses:
            with autocast(DEVICE, dtype):
                loss = find_loss()
            loss.backward()  # type: ignore[attr-defined]
            optimizer.step()
            optimizer.zero_grad()

    return work


def profile(work: Work) -> dict[str, float]:
    """The share of the time in matrix products, and that of the largest other operations."""
    with torch.profiler.profile() as profiler, torch.profiler.record_function("Python and batching"):
        work()
    events = profiler.key_averages()
    total = max(event.cpu_time_total for event in events)
    shares = {event.key: 100 * event.self_cpu_time_total / total for event in events}
    products = sum(shares.pop(name, 0.0) for name in MATRIX_PRODUCTS)
    return {"matrix products": products, **dict(sorted(shares.items(), key=lambda item: -item[1])[:8])}


@torch.inference_mode()
def greedy(model: GraphToSequence, batch: Data, cached: bool) -> Tensor:
    """Always `WORDS` steps. Without the cache the graphs are still encoded once, and only the last state is scored."""
    cache = model.start(batch, 1, WORDS) if cached else None
    memory = cache.memory if cache else model.encode(batch).memory
    pieces = torch.full((len(memory.ids), 1), START, device=DEVICE)
    for length in range(1, WORDS + 1):
        if cache:
            scores = model.step(pieces[:, -1:], cache)
        else:
            packing = Packing.of(torch.full_like(pieces[:, 0], length))
            states = model.decoder(F.embedding(pieces.flatten(), model.target_table), packing, memory)
            scores = model.output.log_probabilities(states[length - 1 :: length, None], model.target_table, memory)
        pieces = torch.cat([pieces, scores.argmax(-1)], 1)
    return pieces


def main() -> None:
    tune_process()
    torch.manual_seed(0)
    preprocessing = Preprocessing(max_nodes=NODES, plain_targets=True)
    functions = documented_functions(BATCH * BATCHES)
    graphs = [preprocessing.apply(code_graph(code, "python", "raise")) for code, _ in functions]
    for graph, (_, summary) in zip(graphs, functions, strict=True):
        graph.references = [summary]
    vocabulary = Vocabulary.fit(graphs, VocabularyConfig(kind="words"), preprocessing)
    targets = [[*vocabulary.encode(target_text(summary, preprocessing)), END][:WORDS] for _, summary in functions]
    ours = GraphToSequence(CONFIG, vocabulary.sizes._replace(source=VOCABULARY, target=VOCABULARY)).to(DEVICE)
    padded = Padded().to(DEVICE)

    def batch_of(rows: np.ndarray) -> Data:
        batch = collate([graphs[row] for row in rows], vocabulary, [targets[row] for row in rows])
        return ours.encoder.transform(batch).to(DEVICE)

    def our_loss(rows: np.ndarray) -> Tensor:
        batch = batch_of(rows)  # batching and the relations are part of our step
        return ours(batch, 0.1).total / len(batch.target_id)

    def grid(lengths: list[int], width: int) -> Tensor:
        is_real = torch.arange(width) < torch.tensor(lengths)[:, None]
        return (torch.randint(1, VOCABULARY, is_real.shape) * is_real).to(DEVICE)

    sizes = np.array([graph.num_nodes for graph in graphs])
    batches = batches_by_size(sizes, BATCH)
    grids = [(grid(sizes[rows].tolist(), NODES), grid([len(targets[row]) for row in rows], WORDS)) for rows in batches]
    results: dict[str, object] = {"mean nodes": sizes.mean(), "mean words": np.mean(list(map(len, targets)))}
    for dtype in dict.fromkeys([torch.float32, training_dtype("auto", DEVICE)]):
        works = {
            "graphsum": steps(ours, [partial(our_loss, rows) for rows in batches], dtype),
            "padded": steps(padded, [partial(padded, *pair) for pair in grids], dtype),
        }
        times = {name: value / BATCHES for name, value in median_milliseconds(works, rounds=3).items()}
        results[f"step in {dtype}"] = {
            "milliseconds": times,
            "ratio": times["padded"] / times["graphsum"],
            **({"percent of our step": profile(works["graphsum"])} if DEVICE.type == "cpu" else {}),
        }

    decode = partial(greedy, copy.deepcopy(ours).eval(), batch_of(np.arange(BATCH)))
    times = median_milliseconds({"cached": partial(decode, True), "uncached": partial(decode, False)}, rounds=3)
    results["greedy decoding"] = {"milliseconds": times, "ratio": times["uncached"] / times["cached"]}
    save("training_step", results)


if __name__ == "__main__":
    main()
