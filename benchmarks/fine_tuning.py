"""What a fine-tuned run has gained over the model that it started from, on its test split."""

import argparse

import graphsum
from benchmarks.measuring import save
from graphsum.experiments.finished_run import FinishedRun
from graphsum.metrics import score
from graphsum.training.run_data import RunData

METRICS = ("bleu-cn", "rouge-l", "chrf++")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=FinishedRun)
    run = parser.parse_args().run
    if run.config.base is None:
        parser.error("this run has no start_from")
    data = RunData(run.folder, run.config)
    test = data.load("test")
    results = {
        "pairs": {"train": len(data.load("train")), "test": len(test)},
        "minutes": run.history[-1]["minutes"],
    }
    for name, folder in (("before", run.config.base.path), ("after", run.folder.path)):
        texts = [beam[0].text for _, beam in graphsum.load(folder).search_in_parts(test.graphs())]
        found = score(texts, [graph.references for graph in test], METRICS, lowercase=True, tokenize="words")
        results[name] = {metric: result.value for metric, result in found.items()}
    save("fine_tuning", results)


if __name__ == "__main__":
    main()
