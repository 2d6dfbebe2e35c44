"""One step of training, and one validation."""

import copy
import math
import time
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch_geometric.data import Data

from graphsum.errors import GraphsumError
from graphsum.metrics import score
from graphsum.models import GraphToSequence
from graphsum.pipeline import Model, resolve_device
from graphsum.training.config import Config
from graphsum.training.examples import Examples
from graphsum.training.hardware import training_dtype
from graphsum.training.optimizers import build_optimizers, learning_rate
from graphsum.training.state import Progress, State


class Trainer:
    """Holds the network and its optimizers. `model` is the average of its weights, ready to generate."""

    def __init__(self, config: Config, training: Examples, validation: Examples) -> None:
        self.config, self.training, self.validation = config, training, validation
        self.accelerator = Accelerator(cpu=resolve_device(config.training.device).type == "cpu")
        if self.accelerator.num_processes > 1:
            raise GraphsumError("training on several processes is not supported yet")
        self.device = self.accelerator.device
        self.dtype = training_dtype(config.training.precision, self.device)
        self.steps_per_epoch = math.ceil(len(training) / config.training.batch_size)

        torch.manual_seed(config.seed)
        self.network = GraphToSequence(config.model, training.vocabulary.sizes).to(self.device)
        average = copy.deepcopy(self.network).requires_grad_(False)
        self.model = Model(average, training.vocabulary, config.preprocessing, config.decoding)
        optimizers = build_optimizers(self.network, config.optimizer, self.dtype)
        data_key = f"{training.dataset.content_key} {validation.dataset.content_key}"
        self.state = State(self.network, average, optimizers, Progress(data_key))
        self._prepared = self.accelerator.prepare_model(self.network)
        self._epoch, self._batches = -1, list[np.ndarray]()

    def step(self) -> None:
        started, progress, settings = time.perf_counter(), self.state.progress, self.config.training
        epoch, position = divmod(progress.step, self.steps_per_epoch)
        if epoch != self._epoch:  # an epoch's order depends on nothing but the seed, so it needs no saving
            random = np.random.default_rng([self.config.seed, epoch])
            self._epoch, self._batches = epoch, self.training.batches(settings.batch_size, random)
        batch = self._batch(self.training, self._batches[position])

        with torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32):
            loss, surprise = self._prepared(batch, settings.label_smoothing)
        self.accelerator.backward(loss / len(batch.target_id))
        norm = self.accelerator.clip_grad_norm_(self.network.parameters(), self.config.optimizer.clip_norm or math.inf)
        if not math.isfinite(norm):
            raise GraphsumError(f"training diverged at step {progress.step + 1}: lower optimizer.learning_rate")
        progress.step += 1
        for optimizer in self.state.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = learning_rate(self.config.optimizer, progress.step)
            optimizer.step()
            optimizer.zero_grad()
        # Early on, the average reaches back over a tenth of the steps so far.
        horizon = max(1.0, min(settings.average_steps, progress.step / 10))
        with torch.no_grad():
            torch._foreach_lerp_(list(self.state.average.parameters()), list(self.network.parameters()), 1 / horizon)

        progress.surprise_sum += float(surprise)
        progress.pieces_sum += len(batch.target_id)
        progress.examples_sum += len(batch.target_length)
        progress.step_seconds_sum += time.perf_counter() - started

    @torch.no_grad()
    def validate(self) -> dict[str, Any]:
        """The loss for each piece, and the chosen metric of greedy outputs."""
        surprise, pieces = 0.0, 0
        for rows in self.validation.batches(self.config.training.batch_size):
            batch = self._batch(self.validation, rows)
            surprise += float(self.model.network(batch)[1])
            pieces += len(batch.target_id)
        results = {"loss": surprise / pieces}
        if (metric := self.config.training.metric) != "loss":
            graphs = [graph for graph in self.validation.dataset if graph.references]
            texts = [beam[0].text for beam in self.model.search(graphs, beam=1)]
            results[metric] = score(texts, [graph.references for graph in graphs], [metric])[metric].value
        return results

    def _batch(self, examples: Examples, rows: np.ndarray) -> Data:
        return self.network.encoder.transform(examples.collate(rows)).to(self.device)
