"""One step of training, and one validation."""

import copy
import math
import shlex
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from graphsum.datasets.batching import training_parts
from graphsum.errors import GraphsumError, InputError
from graphsum.hardware import peak_megabytes, training_dtype
from graphsum.inference.model import Model
from graphsum.inference.tensor_files import first_non_finite
from graphsum.models import GraphBatch, GraphToSequence
from graphsum.nn import autocast
from graphsum.training.config import Config, OptimizerConfig
from graphsum.training.examples import Examples
from graphsum.training.optimizers import build_optimizers, learning_rate
from graphsum.training.processes import Processes
from graphsum.training.state import Progress, State

# In nats for each piece. Guessing among a million pieces costs 14, and weights that have blown up cost far more.
_DIVERGED_LOSS = 1000.0


class Trainer:
    """Holds the network and its optimizers. `model` is the average of its weights, ready to generate."""

    def __init__(self, config: Config, training: Examples, validation: Examples, processes: Processes) -> None:
        self.config, self.training, self.validation, self.processes = config, training, validation, processes
        self.splits = {"train": training, "valid": validation}
        self.device = processes.device
        self.dtype = training_dtype(config.training.precision, self.device)
        self.steps_per_epoch = math.ceil(len(training) / config.training.batch_size)

        torch.manual_seed(config.seed)
        self.network = GraphToSequence(config.model, training.vocabulary.sizes).to(self.device)
        average = copy.deepcopy(self.network).requires_grad_(False)
        self.model = Model(average, training.vocabulary, config.preprocessing, config.decoding)
        smoothing = config.training.label_smoothing
        self.objective = config.objective.build(config.model, training.vocabulary, smoothing).to(self.device)
        self._learners = nn.ModuleList([self.network, self.objective])
        optimizers = build_optimizers(self._learners, config.optimizer, self.dtype)
        data_key = f"{training.dataset.content_key} {validation.dataset.content_key}"
        self.state = State(self.network, average, self.objective, optimizers, Progress(data_key))
        self._epoch, self._batches = -1, list[np.ndarray]()

    def start_from(self, weights: dict[str, Tensor]) -> None:
        own = self.network.state_dict()
        if {name: value.shape for name, value in weights.items()} != {name: value.shape for name, value in own.items()}:
            raise InputError(f"the model section must keep the sizes of {self.config.start_from}, or be left out")
        for network in (self.network, self.state.average):
            network.load_state_dict(weights)

    def step(self) -> None:
        started, progress = time.perf_counter(), self.state.progress
        # The order of examples and all dropout follow from the seed and the step, so neither needs saving.
        epoch, position = divmod(progress.step, self.steps_per_epoch)
        if epoch != self._epoch:
            random = np.random.default_rng([self.config.seed, epoch])
            self._epoch, self._batches = epoch, self.training.batches(self.config.training.batch_size, random)
        seeds = np.random.SeedSequence([self.config.seed, progress.step, self.processes.rank])
        torch.manual_seed(int(seeds.generate_state(1)[0]))

        surprise, pieces = self._find_gradients(self._batches[position])
        if not math.isfinite(surprise):
            raise self._divergence(progress.step + 1)
        self._update(progress.step + 1)
        progress.step += 1
        progress.surprise_sum += surprise
        progress.pieces_sum += pieces
        progress.examples_sum += len(self._batches[position])
        progress.step_seconds_sum += time.perf_counter() - started
        progress.peak_megabytes = max(progress.peak_megabytes, peak_megabytes(self.device))

    @torch.no_grad()
    def validation_loss(self, network: GraphToSequence) -> float:
        """The mean over all pieces of the validation texts."""
        surprise, pieces = 0.0, 0.0
        for rows in self.validation.batches(self.config.training.batch_size):
            for batch in self._own_parts(network, self.validation, rows):
                surprise += float(network(batch)[1])
                pieces += len(batch.target_id)
        surprise, pieces = self.processes.sum(surprise, pieces)
        return surprise / pieces

    @torch.no_grad()
    def validate(self) -> dict[str, Any]:
        """The loss for each piece, and the chosen metric of greedy outputs."""
        results = {"loss": self.validation_loss(self.model.network)}
        if not results["loss"] < _DIVERGED_LOSS or first_non_finite(dict(self.model.network.named_parameters())):
            raise self._divergence(self.state.progress.step)
        if (metric := self.config.training.metric) != "loss":
            dataset = self.validation.dataset
            own = self.processes.share(np.flatnonzero(dataset.facts("num_references")).tolist())
            beams = self.model.search_in_parts(map(dataset.graph, own), beam=1)
            outputs = self.processes.join([(beam[0].text, graph.references) for graph, beam in beams])
            results[metric] = self.processes.from_main(
                lambda: self.config.scoring.score(outputs, [metric])[metric].value
            )
        return results

    def _find_gradients(self, rows: np.ndarray) -> tuple[float, int]:
        """Those of the mean loss over all pieces of a batch, however it is divided."""
        surprise, pieces = 0.0, 0.0
        settings, epoch = self.config.training, self.state.progress.step / self.steps_per_epoch
        for batch in self._own_parts(self.network, self.training, rows, settings.renaming, settings.name_hiding):
            with autocast(self.device, self.dtype):
                loss, own_surprise = self.objective(self.network, batch, epoch)
            self.processes.accelerator.backward(loss)
            surprise += float(own_surprise)
            pieces += len(batch.target_id)
        surprise, pieces = self.processes.sum(surprise, pieces)
        self.processes.sum_gradients(self._learners.parameters())
        torch._foreach_div_([weight.grad for weight in self._learners.parameters() if weight.grad is not None], pieces)
        return surprise, round(pieces)

    def _update(self, step: int) -> None:
        weights = list(self._learners.parameters())
        if not math.isfinite(torch.nn.utils.clip_grad_norm_(weights, self.config.optimizer.clip_norm or math.inf)):
            raise self._divergence(step)
        for optimizer in self.state.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = learning_rate(self.config.optimizer, step)
            optimizer.step()
            optimizer.zero_grad()
        # Early on, the average reaches back over a tenth of the steps so far.
        horizon = max(1.0, min(self.config.training.average_steps, step / 10))
        with torch.no_grad():
            torch._foreach_lerp_(list(self.state.average.parameters()), list(self.network.parameters()), 1 / horizon)
            for kept, buffer in zip(self.state.average.buffers(), self.network.buffers(), strict=True):
                kept.copy_(buffer)  # such as a batch norm's statistics

    def _divergence(self, step: int) -> GraphsumError:
        if not step:
            return InputError("its weights have diverged, so no run can start from them", self.config.start_from)
        # Another learning rate is another experiment, which this run's folder would refuse.
        rate = self.config.optimizer.learning_rate / 10
        rate = min(rate, OptimizerConfig().learning_rate)
        output = self.config.output.resolve()
        overrides = [f"optimizer.learning_rate={rate:g}", f"output={output}-lr{rate:g}"]
        advice = f"start again with a lower learning rate in a new folder, as with {shlex.join(overrides)}"
        return GraphsumError(f"training diverged at step {step}: {advice}")

    def _own_parts(
        self, network: GraphToSequence, examples: Examples, rows: np.ndarray, *changes: float
    ) -> Iterator[GraphBatch]:
        for part in np.array_split(self.processes.share(rows.tolist()), self.config.training.micro_batches):
            if len(part):
                for batch in training_parts(part, lambda rows: examples.collate(rows, *changes)):
                    yield network.encoder.transform(batch).to(self.device)
