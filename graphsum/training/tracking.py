"""Sending a run's curves to TensorBoard, Weights & Biases or MLflow."""

import json
import os
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from accelerate.tracking import MLflowTracker, TensorBoardTracker, WandBTracker

from graphsum.errors import GraphsumError, reading_own
from graphsum.files.reading import read_text
from graphsum.files.writing import write_text
from graphsum.training.config import Config, leaves
from graphsum.training.run_folder import RunFolder

_PROJECT = "graphsum"


class Tracking:
    """Sends each validation to the trackers that `names` lists.

    The run folder notes each tracker's id for the run and the last step that it got. So a resumed run goes on in the
    same curves, and a tracker that is added later gets the earlier validations too.
    """

    def __init__(self, config: Config, names: Sequence[str]) -> None:
        for name in names:
            if find_spec(name) is None:
                raise GraphsumError(f"training.trackers names {name}, which is not installed: pip install {name}")
        self._config = config
        self._names = names
        self._folder = RunFolder(config.output)
        self._trackers: dict[str, Any] = {}
        self._sent: dict[str, dict[str, Any]] = {}

    def start(self, history: list[dict[str, Any]]) -> None:
        """Open the trackers, and send what they lack of the validations so far."""
        if self._folder.trackers.exists():
            with reading_own(self._folder.trackers):
                self._sent = json.loads(read_text(self._folder.trackers))
        for name in dict.fromkeys(self._names):
            self._start(name)
        self.send(history)

    def send(self, history: list[dict[str, Any]]) -> None:
        """Send each tracker the validations that it has not got yet."""
        for name, tracker in self._trackers.items():
            for entry in history:
                if entry["step"] > self._sent[name]["step"]:
                    values = {key.replace(".", "/"): value for key, value in leaves(entry)}
                    del values["step"], values["best"]
                    # MLflow allows no `+` in a name.
                    tracker.log({key.replace("+", "p"): value for key, value in values.items()}, step=entry["step"])
                    self._sent[name]["step"] = entry["step"]
            write_text(self._folder.trackers, json.dumps(self._sent) + "\n")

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
