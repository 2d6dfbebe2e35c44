"""One step of training, and one validation."""

import copy
import math
import shlex
import time
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from graphsum.datasets import GraphDataset
from graphsum.errors import GraphsumError, InputError
from graphsum.hardware import peak_megabytes, training_dtype
from graphsum.inference.tensor_files import first_non_finite
from graphsum.models import Network
from graphsum.nn import autocast
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.config import Config, OptimizerConfig
from graphsum.training.examples import Examples
from graphsum.training.feeding import Feed, own_parts
from graphsum.training.host import seed_torch
from graphsum.training.optimizers import build_optimizers, learning_rate
from graphsum.training.processes import Processes
from graphsum.training.state import Progress, State
from graphsum.training.tasks import TASKS

# In nats for each target. Guessing among a million pieces costs 14, and weights that have blown up cost far more.
_DIVERGED_LOSS = 1000.0


class Trainer:
    """Holds a run's task, network and optimizers.

    Attributes:
        network: The weights that the optimizers update.
        model: A moving average of them, which is what is validated and kept.
        splits: The examples of `"train"` and of `"valid"`.
        state: All that a checkpoint holds, including the `progress`.
    """

    def __init__(
        self,
        config: Config,
        vocabulary: Vocabulary,
        training: GraphDataset,
        validation: GraphDataset,
        processes: Processes,
    ) -> None:
        self.config = config
        self.processes = processes
        self.device = processes.device
        self.dtype = training_dtype(config.training.precision, self.device)

        seed_torch(config.seed, self.device)
        self.task = TASKS[config.task.name](config, vocabulary)
        self.network = self.task.network
        self._learners = nn.ModuleList([self.network, self.task.objective]).to(self.device)
        average = copy.deepcopy(self.network).requires_grad_(False)
        self.model = self.task.model(average)
        optimizers = build_optimizers([self.network, self.task.objective], config.optimizer, self.dtype)
        progress = Progress(data_key=f"{training.content_key} {validation.content_key}")
        self.state = State(self.network, average, self.task.objective, optimizers, progress)
        pairs = list(zip(average.parameters(), self.network.parameters(), strict=True))
        self._means: list[Tensor] = [mean for mean, weight in pairs if weight.requires_grad]
        self._learned: list[Tensor] = [weight for _, weight in pairs if weight.requires_grad]

        self.training = Examples(training, self.task, is_training=True)
        self.validation = Examples(validation, self.task, is_training=False)
        self.splits = {"train": self.training, "valid": self.validation}
        self.feed = Feed(self.training, processes)
        self.steps_per_epoch = self.feed.steps_per_epoch

    def start_from(self, weights: dict[str, Tensor]) -> None:
        """Take the weights of the model that the config's `start_from` names, or those of its backbone."""
        own = self.network.state_dict()
        if {name: value.shape for name, value in weights.items()} != {name: value.shape for name, value in own.items()}:
            raise InputError(f"the model section must keep the sizes of {self.config.start_from}, or be left out")
        for network in (self.network, self.state.average):
            network.load_state_dict(weights)

    def step(self) -> None:
        """Update the weights on the next batch."""
        started = time.perf_counter()
        progress = self.state.progress
        seed_torch(self.feed.seed(progress.step), self.device)
        nll, num_targets = self._find_gradients(progress.step)
        if not math.isfinite(nll):
            raise self._divergence(progress.step + 1)
        self._update(progress.step + 1)
        progress.examples_sum += len(self.feed.rows(progress.step))
        progress.step += 1
        progress.nll_sum += nll
        progress.targets_sum += num_targets
        progress.step_seconds_sum += time.perf_counter() - started
        progress.peak_megabytes = max(progress.peak_megabytes, peak_megabytes(self.device))

    @torch.no_grad()
    def validation_loss(self, network: Network) -> float:
        """The mean negative log-likelihood of the validation targets."""
        nll = 0.0
        num_targets = 0.0
        for rows in self.validation.batches(self.config.training.batch_size):
            for batch in own_parts(network, self.validation, rows, self.processes):
                loss = self.task.loss(network, batch.to(self.device))
                nll += float(loss.nll.sum())
                num_targets += len(loss.nll)
        nll, num_targets = self.processes.sum(nll, num_targets)
        return nll / num_targets

    @torch.no_grad()
    def validate(self) -> dict[str, Any]:
        """The validation loss of `model`, and the score of its predictions by `training.metric`."""
        results = {"loss": self.validation_loss(self.model.network)}
        if not results["loss"] < _DIVERGED_LOSS or first_non_finite(dict(self.model.network.named_parameters())):
            raise self._divergence(self.state.progress.step)
        if (metric := self.config.training.metric) != "loss":
            rows = self.processes.share(np.flatnonzero(self.validation.num_targets).tolist())
            predictions = self.processes.join(self.task.predict(self.model, map(self.validation.dataset.graph, rows)))
            results[metric] = self.processes.from_main(lambda: self.task.score(predictions, metric))
        return results

    def _find_gradients(self, step: int) -> tuple[float, int]:
        """Backpropagate a batch's mean loss, however it is divided. Gives its summed NLL and its number of targets."""
        nll = 0.0
        num_targets = 0.0
        epoch = step / self.steps_per_epoch
        for batch in self.feed.parts(step):
            with autocast(self.device, self.dtype):
                loss = self.task.loss(self.network, batch, epoch)
            loss.total.backward()
            nll += float(loss.nll.detach().sum())
            num_targets += len(loss.nll)
        nll, num_targets = self.processes.sum(nll, num_targets)
        self.processes.sum_gradients(weight for weight in self._learners.parameters() if weight.requires_grad)
        gradients = [weight.grad for weight in self._learners.parameters() if weight.grad is not None]
        torch._foreach_div_(gradients, num_targets)
        return nll, round(num_targets)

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
            torch._foreach_lerp_(self._means, self._learned, 1 / horizon)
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
