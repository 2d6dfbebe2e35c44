"""Training and generation with a pretrained backbone, beside plain transformers on the same weights.

    python -m benchmarks.backbone WEBNLG_FOLDER

Both sides get the same batches of WebNLG, sorted by size as graphsum sorts them, and the same precision. graphsum's
step is its trainer's whole step, with tokenizing, clipping and the moving average. That of transformers is tokenizing,
the loss, clipping and fused AdamW. For generation the model translates the references, so that untrained weights
write texts of a real length. The sides take turns, and a speed-up is the median over the turns.
"""

import argparse
import itertools
import statistics
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import graphsum
from benchmarks.measuring import DEVICE, Work, save, seconds
from graphsum.files.hub import ModelFiles
from graphsum.text.linearizing import linearize
from graphsum.training import load_config
from graphsum.training.processes import start_processes
from graphsum.training.tasks import TASKS
from graphsum.training.trainer import Trainer

_PROMPT = "translate English to German: "
_MAX_LENGTH = 128

Clock = Callable[[Work], float]


def processor_seconds(work: Work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def in_turns(works: Mapping[str, Work], rounds: int, clock: Clock) -> dict[str, list[float]]:
    """The seconds of each round after a first one, which warms up."""
    times = [{name: clock(work) for name, work in works.items()} for _ in range(rounds + 1)]
    return {name: [each[name] for each in times[1:]] for name in works}


def summary(times: dict[str, list[float]], examples: int) -> dict[str, Any]:
    theirs = np.array(times["transformers"])
    return {
        name: {"examples_per_second": examples / statistics.fmean(own), "speed_up": statistics.median(theirs / own)}
        for name, own in times.items()
    }


def our_trainer(overrides: dict[str, Any], stack: ExitStack) -> Trainer:
    config = load_config("webnlg-t5", overrides | {"training.renaming": 0})
    training = config.load_files("train")
    vocabulary = TASKS["text"].fit_vocabulary(config, training)
    trainer = Trainer(config, vocabulary, training, training, stack.enter_context(start_processes("auto")))
    trainer.start_from(trainer.network.pretrained_weights() or {})
    return trainer


def their_step(model: Any, tokenizer: Any, trainer: Trainer) -> Work:
    """Each call takes the batch that the trainer's step of that number does."""
    settings = trainer.config
    examples = [
        (linearize(graph).text, text) for graph in trainer.training.dataset.graphs() for text in graph.references
    ]
    order = np.random.default_rng([settings.seed, 0])
    batches = itertools.cycle(trainer.training.batches(settings.training.batch_size, order))
    optimizer = torch.optim.AdamW(model.parameters(), 1e-5, fused=True)

    def step() -> None:
        sources, texts = zip(*(examples[row] for row in next(batches)), strict=True)
        inputs = tokenizer(list(sources), text_target=list(texts), padding=True, return_tensors="pt").to(DEVICE)
        inputs["labels"][inputs["labels"] == tokenizer.pad_token_id] = -100
        with torch.autocast(DEVICE.type, trainer.dtype, enabled=trainer.dtype != torch.float32):
            loss = model.train()(**inputs).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return step


def generation(ours: Any, theirs: Any, tokenizer: Any, prompts: list[str], beam: int, clock: Clock) -> dict[str, Any]:
    graphs = [Data(node_token=[prompt], num_nodes=1) for prompt in prompts]
    texts = {}

    def by_graphsum() -> None:
        texts["graphsum"] = ours.generate(graphs, beam=beam, max_length=_MAX_LENGTH)

    def by_transformers() -> None:
        inputs = tokenizer(prompts, padding=True, return_tensors="pt").to(DEVICE)
        ids = theirs.eval().generate(**inputs, num_beams=beam, max_new_tokens=_MAX_LENGTH)
        texts["transformers"] = tokenizer.batch_decode(ids, skip_special_tokens=True)

    times = in_turns({"graphsum": by_graphsum, "transformers": by_transformers}, 1 if len(prompts) > 1 else 7, clock)
    same = statistics.fmean(left == right.strip() for left, right in zip(*texts.values(), strict=True))
    return summary(times, len(prompts)) | {"same_texts": same}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="WebNLG 2017, with the folders train and dev")
    parser.add_argument("--backbone", default="google-t5/t5-small")
    parser.add_argument("--precision", default="auto", choices=["auto", "fp32", "bf16"], help="in training")
    parser.add_argument("--steps", type=int, default=20, help="0 leaves training out")
    parser.add_argument("--texts", type=int, default=32, help="in a batch to generate for; 0 leaves that out")
    parser.add_argument("--processor-time", action="store_true", help="for one thread on a busy machine")
    arguments = parser.parse_args()
    graphsum.tune_process()
    warnings.simplefilter("ignore", graphsum.GraphsumWarning)
    clock = processor_seconds if arguments.processor_time else seconds

    files = ModelFiles(arguments.backbone)
    ours = graphsum.load(str(files))
    theirs = AutoModelForSeq2SeqLM.from_pretrained(files.folder, use_safetensors=True).to(DEVICE)
    tokenizer = AutoTokenizer.from_pretrained(files.folder)
    setting = {"backbone": arguments.backbone, "clock": clock.__name__}
    overrides = {"data.root": arguments.data, "model.backbone": arguments.backbone}
    if arguments.texts:
        valid = load_config("webnlg-t5", overrides).load_files("valid")
        rows = np.random.default_rng(0).choice(len(valid), arguments.texts, replace=False)
        prompts = [_PROMPT + valid.graph(row).references[0] for row in rows.tolist()]
        results = {
            f"{count} texts, beam {beam}": generation(ours, theirs, tokenizer, prompts[:count], beam, clock)
            for count, beam in itertools.product((1, len(prompts)), (1, 5))
        }
        save("backbone_generation", setting | results)
    if arguments.steps:
        with ExitStack() as stack:
            overrides["training.precision"] = arguments.precision
            plain, adapted = (
                our_trainer(overrides | {"model.adapter.name": name}, stack) for name in ("none", "graph")
            )
            steps = {"graphsum": plain.step, "graphsum with graph adapters": adapted.step}
            times = in_turns(steps | {"transformers": their_step(theirs, tokenizer, plain)}, arguments.steps, clock)
        results = {f"training in {plain.dtype}": summary(times, plain.config.training.batch_size)}
        save("backbone_training", setting | results)


if __name__ == "__main__":
    main()
