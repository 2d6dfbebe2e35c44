"""The bundled model's validation scores, with each choice of how to use it changed in turn."""

import argparse
import copy
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from torch_geometric.data import Data

import graphsum
from benchmarks.codesearchnet import renamed
from benchmarks.measuring import save
from graphsum import tune_process
from graphsum.experiments.trivial_baselines import name_template
from graphsum.formats.reading import read_records
from graphsum.inference.model import Model
from graphsum.metrics import score
from graphsum.metrics.sentence_bleu import bleu_cn
from graphsum.transforms.conversion import to_data

METRICS = ("bleu-cn", "rouge-l", "chrf++")


def scores(texts: list[str], graphs: list[Data]) -> dict[str, Any]:
    found = score(texts, [graph.references for graph in graphs], METRICS, lowercase=True, tokenize="words")
    by_language = defaultdict(list)
    for graph, value in zip(graphs, found["bleu-cn"].per_example, strict=True):
        by_language[graph.language].append(value)
    return {
        **{name: result.value for name, result in found.items()},
        "words": fmean(len(text.split()) for text in texts),
        "share with a full stop": fmean(text.endswith(".") for text in texts),
        "bleu-cn by language": {name: fmean(values) for name, values in sorted(by_language.items())},
    }


def preprocessed(model: Model, **changes: Any) -> Model:
    model = copy.copy(model)
    model.preprocessing = model.preprocessing.model_copy(update=changes)
    return model


def least_risky(texts: list[str]) -> str:
    return max(texts, key=lambda text: sum(bleu_cn(text, [other]) for other in texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("valid", type=Path, help="the valid.jsonl that `python -m bundling` writes")
    tune_process()
    graphs = [to_data(record.graph()) for _, record in read_records(parser.parse_args().valid)]
    model = graphsum.load()
    beams = [[text for text, _ in beam] for beam in model.generate(graphs, n_best=4)]
    outputs = {
        "as it is": model.generate(graphs),
        "name template": [name_template(graph.name) for graph in graphs],
        "without the enclosing name": preprocessed(model, enclosing_name=False).generate(graphs),
        "112 nodes": preprocessed(model, max_nodes=112).generate(graphs),
        "renamed to f": model.generate(map(renamed, graphs)),
        "greedy": model.generate(graphs, beam=1),
        "without int8": model.generate(graphs, int8=False),
        "without stop_early": model.generate(graphs, stop_early=False),
        "beam 2": model.generate(graphs, beam=2),
        "beam 4": [texts[0] for texts in beams],
        "beam 4, minimum risk": list(map(least_risky, beams)),
        **{f"length penalty {value}": model.generate(graphs, length_penalty=value) for value in (0, 1)},
    }
    save("bundled_choices", {name: scores(texts, graphs) for name, texts in outputs.items()})


if __name__ == "__main__":
    main()
