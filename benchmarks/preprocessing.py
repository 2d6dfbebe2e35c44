"""From the source of real Python functions to batched tensors with their relations, on one core."""

import torch

from benchmarks.measuring import median_milliseconds, save
from benchmarks.trees import documented_functions
from graphsum.datasets import Preprocessing, collate
from graphsum.io import from_code
from graphsum.source.code_graphs import code_graph
from graphsum.source.functions import Source
from graphsum.source.languages import language_named
from graphsum.text.vocabulary import Vocabulary, VocabularyConfig
from graphsum.transforms import TreeRelations

FUNCTIONS = 1024
BATCH = 64


def main() -> None:
    torch.set_num_threads(1)
    sources = [code for code, _ in documented_functions(FUNCTIONS)]
    preprocessing = Preprocessing()
    trees = [code_graph(code, "python", "raise") for code in sources]
    graphs = [preprocessing.apply(tree) for tree in trees]
    vocabulary = Vocabulary.fit(graphs, VocabularyConfig(), preprocessing)

    def batched(graphs: list) -> object:
        return [TreeRelations()(collate(graphs[n : n + BATCH], vocabulary)) for n in range(0, len(graphs), BATCH)]

    times = median_milliseconds({
        "all": lambda: batched([preprocessing.apply(code_graph(code, "python", "raise")) for code in sources]),
        "tree-sitter alone": lambda: [Source(code, language_named("python")).parsed for code in sources],
        "from_code": lambda: [from_code(code, "python") for code in sources],
        "splitting and cutting": lambda: [preprocessing.apply(tree) for tree in trees],
        "batching and relations": lambda: batched(graphs),
    })  # fmt: skip
    save("preprocessing", {
        "mean nodes before the cut": sum(tree.num_nodes for tree in trees) / len(trees),
        "functions a second": {name: 1000 * len(sources) / value for name, value in times.items()},
    })  # fmt: skip


if __name__ == "__main__":
    main()
