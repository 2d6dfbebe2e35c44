"""`model.summarize` beside CTranslate2, which runs a plain Transformer of the bundled model's sizes.

CTranslate2 has no copying and no tree attention, and its weights here are random. It gets a token for each node,
with no parsing to do, and must write as many pieces as the bundled model's text has. It needs the extra `benchmarks`.
"""

import json
import statistics
import tempfile
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
import torch
from ctranslate2.specs import Activation, TransformerSpec

import graphsum
from benchmarks.interfaces.inputs import write_inputs
from benchmarks.measuring import Work, save, seconds
from graphsum.inference.model import Model
from graphsum.io import from_code

_SINGLE_FUNCTIONS = 50
_BATCH = 64
_ROUNDS = 3


class Lengths(NamedTuple):
    nodes: int
    pieces: int  # of the summary, with its end mark


def write_peer(model: Model, folder: Path) -> None:
    config: Any = model.network.config
    width = config.width
    size = model.vocabulary.sizes.target
    random = np.random.default_rng(0)
    layers = config.encoder.layers, config.decoder.layers
    spec = TransformerSpec.from_config(layers, config.decoder.heads, activation=Activation.GELU)

    def matrix(rows: int, columns: int) -> np.ndarray:
        return random.normal(0, columns**-0.5, (rows, columns)).astype(np.float32)

    def fill(norm: Any, *linears: tuple[Any, int, int]) -> None:
        norm.gamma = np.ones(width, np.float32)
        norm.beta = np.zeros(width, np.float32)
        for linear, rows, columns in linears:
            linear.weight = matrix(rows, columns)
            linear.bias = np.zeros(rows, np.float32)

    def fill_attention(attention: Any, *multiples: int) -> None:
        linears = zip(attention.linear, multiples, strict=True)
        fill(attention.layer_norm, *((linear, multiple * width, width) for linear, multiple in linears))

    for stack, hidden in ((spec.encoder, config.encoder.feed_forward), (spec.decoder, config.decoder.feed_forward)):
        fill(stack.layer_norm)
        for layer in stack.layer:
            fill_attention(layer.self_attention, 3, 1)
            fill(layer.ffn.layer_norm, (layer.ffn.linear_0, hidden, width), (layer.ffn.linear_1, width, hidden))
    for layer in spec.decoder.layer:
        fill_attention(layer.attention, 1, 2, 1)
    for table in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        table.weight = matrix(size, width)
    tokens = ["<unk>", "<s>", "</s>", *map(str, range(3, size))]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.validate()
    spec.optimize()
    spec.save(str(folder))


def translate(translator: Any, functions: list[Lengths], beam: int) -> None:
    """A length can be forced only for a whole call, so each length has one. The calls run side by side."""
    by_length = defaultdict(list)
    for function in functions:
        by_length[function.pieces].append([str(3 + node) for node in range(function.nodes)])
    waiting = []
    for length, sources in by_length.items():
        limits = {"min_decoding_length": length, "max_decoding_length": length, "max_batch_size": _BATCH}
        waiting += translator.translate_batch(sources, beam_size=beam, asynchronous=True, **limits)
    for each in waiting:
        each.result()


def one_by_one(work: Any, inputs: list[Any]) -> None:
    for each in inputs[:_SINGLE_FUNCTIONS]:
        work([each])


def main() -> None:
    warnings.simplefilter("ignore")
    model = graphsum.load(device="cpu")
    cores = torch.get_num_threads()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        sources = json.loads((folder / "functions.json").read_text("utf-8"))
        write_peer(model, folder)
        peers = {
            f"CTranslate2 {dtype}, {workers} × {cores // workers} threads": ctranslate2.Translator(
                name, compute_type=dtype, inter_threads=workers, intra_threads=cores // workers
            )
            for dtype in ("float32", "int8")
            for workers in {1, cores}
        }
    texts = model.summarize(sources, "python", "keep")
    nodes = [model.preprocess(from_code(source, "python", on_error="keep")).num_nodes for source in sources]
    lengths = [Lengths(own, len(model.vocabulary.encode_target(text))) for own, text in zip(nodes, texts, strict=True)]

    ours = partial(model.summarize, language="python", on_error="keep")
    systems: dict[str, tuple[Any, list[Any]]] = {
        "graphsum": (ours, sources),
        "graphsum, int8=False": (partial(ours, int8=False), sources),
        **{name: (partial(translate, peer, beam=model.decoding.beam), lengths) for name, peer in peers.items()},
    }
    together = median_seconds({name: partial(work, inputs) for name, (work, inputs) in systems.items()})
    alone = median_seconds({name: partial(one_by_one, work, inputs) for name, (work, inputs) in systems.items()})
    save("generation", {
        "ctranslate2": ctranslate2.__version__,
        "mean nodes": statistics.fmean(nodes),
        "mean pieces": statistics.fmean(each.pieces for each in lengths),
        "functions a second": {name: len(sources) / time for name, time in together.items()},
        "ms for one function": {name: 1000 * time / _SINGLE_FUNCTIONS for name, time in alone.items()},
    })  # fmt: skip


def median_seconds(works: dict[str, Work]) -> dict[str, float]:
    turns = [{name: seconds(work) for name, work in works.items()} for _ in range(_ROUNDS)]
    return {name: statistics.median(turn[name] for turn in turns) for name in works}


if __name__ == "__main__":
    main()
