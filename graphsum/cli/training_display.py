"""What `graphsum train` shows while it runs."""

from collections import Counter
from datetime import timedelta
from typing import Any, Self

from rich.progress import TextColumn

from graphsum.cli.terminal import listing, progress_bar, say
from graphsum.training import Config, Observer
from graphsum.training.run_folder import RunFolder, describe
from graphsum.training.state import Progress
from graphsum.training.trainer import Trainer
from graphsum.viz import plot_curves


class TrainingDisplay(Observer):
    """Prints a run's progress on standard error, and draws its curves."""

    def __init__(self, config: Config) -> None:
        self._folder = RunFolder(config.output)
        self._bar = progress_bar(TextColumn("{task.fields[status]}"))
        self._task = self._bar.add_task("reading", total=None, status="")
        self._steps_per_epoch = 1
        self._left = timedelta()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def read(self, split: str, examples: int, problems: Counter[str]) -> None:
        say(f"{split}: {examples:,} examples" + (f"; {listing(problems)}" if problems else ""))

    def remarked(self, remark: str) -> None:
        say(remark)

    def started(self, trainer: Trainer) -> None:
        self._steps_per_epoch = trainer.steps_per_epoch
        parameters = sum(weight.numel() for weight in trainer.network.parameters() if weight.requires_grad)
        step = trainer.state.progress.step
        where = f"{trainer.processes.count} × {trainer.device.type}" if trainer.processes.count > 1 else trainer.device
        say(
            f"{f'Resuming at step {step:,}:' if step else 'Training'} {parameters:,} parameters on {where} "
            f"in {str(trainer.dtype).removeprefix('torch.')}"
        )

    def stepped(self, progress: Progress, done: float) -> None:
        if done and progress.examples_sum:
            self._left = timedelta(seconds=round(progress.seconds * (1 - done) / done))
            speed = progress.examples_sum / progress.step_seconds_sum
            loss = progress.nll_sum / progress.targets_sum
            self._bar.update(
                self._task,
                description=f"epoch {progress.step / self._steps_per_epoch:.1f}",
                completed=done,
                total=1.0,
                status=f"loss {loss:.2f}, {speed:.0f} examples/s, {self._left} left",
            )

    def validated(self, history: list[dict[str, Any]]) -> None:
        entry = history[-1]
        if entry["step"]:
            say(
                f"epoch {entry['epoch']:.4g}: loss {entry['train']['loss']:.2f}, {describe(entry)}"
                f"{' (best)' if entry['best'] else ''}, {entry['examples_per_second']:.0f} examples/s, "
                f"{self._left} left"
            )
        else:
            say(f"starting weights: {describe(entry)}")
        plot_curves(history, self._folder.curves)
