"""The memory that a data set takes, to build its cache and to read every batch, at 20,000 and 200,000 functions."""

import itertools
import json
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.measuring import process_megabytes, save
from benchmarks.trees import documented_functions
from graphsum.datasets import GraphDataset, batches_by_size

SIZES = (20_000, 200_000)


def measure(path: Path) -> dict[str, float]:
    """In a new process. Mapped pages of the cache are not counted in RssAnon: the system drops them at need."""
    imports = process_megabytes("RssAnon")
    dataset = GraphDataset(path, cache_folder=path.with_name("cache"))
    built = process_megabytes("VmHWM")
    reading = 0.0
    for rows in batches_by_size(dataset.metadata("num_nodes"), 64, np.random.default_rng(0)):
        graphs = [dataset.graph(row) for row in rows.tolist()]
        reading = max(reading, process_megabytes("RssAnon"))
        del graphs
    return {"peak while building": built, "private after imports": imports, "private while reading": reading}


def main() -> None:
    records = [{"code": code, "language": "python", "summary": text} for code, text in documented_functions(2000)]
    results = {}
    for size in SIZES:
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        ):
            path = Path(folder, "functions.jsonl")
            with path.open("w") as file:
                file.writelines(
                    json.dumps(record) + "\n" for record in itertools.islice(itertools.cycle(records), size)
                )
            results[size] = pool.submit(measure, path).result()
            results[size]["cache on disk"] = sum(file.stat().st_size for file in Path(folder).rglob("*.bin")) / 2**20
    save("cache_memory", {"megabytes": results})


if __name__ == "__main__":
    main()
