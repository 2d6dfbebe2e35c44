"""The bundled model on CodeSearchNet's test rows, beside the name template. It sees each function's code alone."""

import argparse
import copy
import json
import random
import statistics
from pathlib import Path
from typing import Any

from torch_geometric.data import Data

import graphsum
from benchmarks.measuring import save
from graphsum import tune_process
from graphsum.experiments.trivial_baselines import name_template
from graphsum.files.reading import read_lines
from graphsum.formats.reading import read_records
from graphsum.graph.fingerprint import fingerprint
from graphsum.graph.graph import NAME
from graphsum.metrics import score
from graphsum.source.code_graphs import code_graph
from graphsum.transforms.conversion import to_data, to_graph

LANGUAGES = ("ruby", "javascript", "go", "python", "java", "php")
METRICS = ("bleu-cn", "rouge-l", "chrf++")
SAMPLES = 20


def renamed(graph: Data) -> Data:
    """The function as `f`, also where it calls itself."""
    graph = copy.copy(graph)
    names = {token for token, kind in zip(graph.node_token, graph.node_kind.tolist(), strict=True) if kind == NAME}
    graph.node_token = [
        "f" if kind and token in names else token
        for token, kind in zip(graph.node_token, graph.node_kind.tolist(), strict=True)
    ]
    return graph


def scores(texts: list[str], graphs: list[Data]) -> dict[str, float]:
    """Both sides are lower-cased and split at signs, since the references are tokenised."""
    found = score(texts, [graph.references for graph in graphs], METRICS, lowercase=True, tokenize="words")
    return {name: result.value for name, result in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds LANGUAGE.jsonl")
    parser.add_argument("--model", help="by default the bundled one")
    parser.add_argument(
        "--corpus", type=Path, nargs="+", default=[], help="the model's training pairs, to count rows that repeat one"
    )
    arguments = parser.parse_args()
    tune_process()
    model = graphsum.load(arguments.model)
    draw = random.Random(0)
    pairs = (json.loads(line) for path in arguments.corpus for line in read_lines(path))
    named = [(pair["qualified_name"].rpartition(".")[2], pair) for pair in pairs]

    systems: dict[str, dict[str, dict[str, float]]] = {}
    outputs: list[dict[str, Any]] = []
    repeats = 0
    for language in LANGUAGES:
        graphs = [
            to_data(record.graph()) for _, record in read_records(arguments.folder / f"{language}.jsonl", language)
        ]
        texts = model.generate(graphs)
        without_names = model.generate(map(renamed, graphs))
        for system, written in {
            "model": texts,
            "name template": [name_template(graph.name) for graph in graphs],
            "model, every function renamed to f": without_names,
            "those outputs shuffled": draw.sample(without_names, len(graphs)),
        }.items():
            systems.setdefault(system, {})[language] = scores(written, graphs)
        outputs += (
            {"language": language, "name": graph.name, "output": text}
            for graph, text in zip(graphs, texts, strict=True)
        )
        names = {graph.name for graph in graphs}
        alike = (pair["code"] for name, pair in named if name in names and pair["language"] == language)
        known = {fingerprint(code_graph(code, language, "keep")) for code in alike}
        repeats += sum(fingerprint(to_graph(graph)) in known for graph in graphs)

    for by_language in systems.values():
        by_language["mean"] = {name: statistics.fmean(each[name] for each in by_language.values()) for name in METRICS}
    samples = draw.sample(outputs, SAMPLES)
    save("codesearchnet", systems | {"repeats": repeats if arguments.corpus else None, "samples": samples})


if __name__ == "__main__":
    main()
