"""What a fine-tuned run has gained over the model that it started from, on its test split."""

import argparse
import json

import graphsum
from benchmarks.measuring import save
from benchmarks.runs import Run
from graphsum.io.text import read_lines
from graphsum.metrics import score

METRICS = ("bleu-cn", "rouge-l", "chrf++")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Run)
    run = parser.parse_args().run
    if run.config.base is None:
        parser.error("this run has no start_from")
    test = run.graphs("test")
    results = {
        "pairs": {"train": len(run.graphs("train")), "test": len(test)},
        "minutes": json.loads(list(read_lines(run.folder.metrics))[-1])["minutes"],
    }
    for name, folder in (("before", run.config.base.path), ("after", run.folder.path)):
        texts = [beam[0].text for _, beam in graphsum.load(folder).search_in_parts(test)]
        found = score(texts, [graph.references for graph in test], METRICS, lowercase=True, tokenize="words")
        results[name] = {metric: result.value for metric, result in found.items()}
    save("fine_tuning", results)


if __name__ == "__main__":
    main()
