"""Sending a run's curves to TensorBoard, Weights & Biases or MLflow."""

import json
import os
from collections import Counter
from importlib.util import find_spec
from typing import Any

from accelerate.tracking import MLflowTracker, TensorBoardTracker, WandBTracker

from graphsum.errors import GraphsumError, reading_own
from graphsum.files.reading import read_text
from graphsum.files.writing import write_text
from graphsum.training.config import Config, leaves
from graphsum.training.observer import Observer
from graphsum.training.run_folder import RunFolder
from graphsum.training.state import Progress
from graphsum.training.trainer import Trainer

_PROJECT = "graphsum"


class Tracking(Observer):
    """Sends each validation to the config's trackers, and passes everything on to another observer.

    The run folder notes each tracker's id for the run and the last step that it got. So a resumed run goes on in the
    same curves, and a tracker that is added later gets the earlier validations too.
    """

    def __init__(self, config: Config, observer: Observer) -> None:
        for name in config.training.trackers:
            if find_spec(name) is None:
                raise GraphsumError(f"training.trackers names {name}, which is not installed: pip install {name}")
        self._config = config
        self._observer = observer
        self._folder = RunFolder(config.output)
        self._trackers: dict[str, Any] = {}
        self._sent: dict[str, dict[str, Any]] = {}

    def read(self, split: str, examples: int, problems: Counter[str]) -> None:
        self._observer.read(split, examples, problems)

    def remarked(self, remark: str) -> None:
        self._observer.remarked(remark)

    def started(self, trainer: Trainer) -> None:
        if self._folder.trackers.exists():
            with reading_own(self._folder.trackers):
                self._sent = json.loads(read_text(self._folder.trackers))
        for name in dict.fromkeys(self._config.training.trackers):
            self._start(name)
        self._send(trainer.state.progress.history)
        self._observer.started(trainer)

    def stepped(self, progress: Progress, done: float) -> None:
        self._observer.stepped(progress, done)

    def validated(self, history: list[dict[str, Any]]) -> None:
        self._send(history)
        self._observer.validated(history)

    def close(self) -> None:
        for tracker in self._trackers.values():
            tracker.finish()

    def _start(self, name: str) -> None:
        sent = self._sent.setdefault(name, {"id": None, "step": -1})
        path = self._folder.path.resolve()
        title = f"{path.parent.name}/{path.name}"  # in a sweep, the last part is only the seed
        if name == "tensorboard":
            tracker = TensorBoardTracker(self._folder.tensorboard.name, path)
        elif name == "wandb":
            project = os.environ.get("WANDB_PROJECT", _PROJECT)
            tracker = WandBTracker(project, name=title, id=sent["id"], resume="allow", dir=str(path))
        else:
            tracker = MLflowTracker(_PROJECT, run_name=title, run_id=sent["id"])
        tracker.start()
        self._trackers[name] = tracker
        if name != "tensorboard" and sent["id"] is None:
            sent["id"] = tracker.tracker.id if name == "wandb" else tracker.tracker.info.run_id
            tracker.store_init_configuration(dict(leaves(self._config.model_dump(mode="json"))))

    def _send(self, history: list[dict[str, Any]]) -> None:
        for name, tracker in self._trackers.items():
            for entry in history:
                if entry["step"] > self._sent[name]["step"]:
                    values = {key.replace(".", "/"): value for key, value in leaves(entry)}
                    del values["step"], values["best"]
                    # MLflow allows no `+` in a name.
                    tracker.log({key.replace("+", "p"): value for key, value in values.items()}, step=entry["step"])
                    self._sent[name]["step"] = entry["step"]
            write_text(self._folder.trackers, json.dumps(self._sent) + "\n")
