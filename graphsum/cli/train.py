from pathlib import Path
from typing import Annotated

import typer

from graphsum.cli.terminal import TrainingDevice, say, show

_INTERRUPTED_STATUS = 130


def train(
    config: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="A YAML file, or the name of one that comes with graphsum.")
    ],
    overrides: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Such as model.width=128.")
    ] = None,
    device: TrainingDevice = None,
) -> None:
    """Train into a run folder, or resume the run that is there."""
    from graphsum import training
    from graphsum.cli.training_display import TrainingDisplay
    from graphsum.hardware import resolve_device
    from graphsum.training.loop import INTERRUPTED, check_start
    from graphsum.training.processes import is_main_process
    from graphsum.training.run_folder import describe

    overrides = [*(overrides or ()), *([f"training.device={device}"] if device else ())]
    settings = training.load_config(config, overrides)
    if not is_main_process():
        training.train(settings)
        return
    if settings.data.needs_download():  # it has a bar of its own
        resolve_device(settings.training.device)
        check_start(settings)
        settings.data.folder()
    with TrainingDisplay(settings) as display:
        outcome = training.train(settings, display)
    if outcome.reason == INTERRUPTED:
        say(f"Interrupted, and saved in {settings.output}. Run the same command to go on.")
        raise typer.Exit(_INTERRUPTED_STATUS)
    say(f"Stopped: {outcome.reason}.")
    if outcome.best and not outcome.best["step"]:
        say("Nothing beat the starting weights: try a lower optimizer.learning_rate, with another output folder.")
        show(f"Best model in {settings.output}: the starting weights, {describe(outcome.best)}")
    elif outcome.best:
        show(f"Best model in {settings.output}: epoch {outcome.best['epoch']:.4g}, {describe(outcome.best)}")
