"""Graphs to text with PyTorch Geometric."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from graphsum.errors import GraphsumError, InputError
from graphsum.notices import GraphsumWarning
from graphsum.tuning import tune_process

# Each function imports what it needs when it runs, so that `import graphsum` does not import torch.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from graphsum.datasets.config import Split
    from graphsum.experiments.comparison import Comparison
    from graphsum.models import Encoder
    from graphsum.training.config_file import ConfigSource, Overrides
    from graphsum.training.given_data import GivenData

__version__ = "0.1.0"
__all__ = [
    "GraphsumError", "GraphsumWarning", "InputError", "__version__", "compare", "evaluate", "load", "train",
    "tune_process",
]  # fmt: skip


def load(
    folder: str | Path | Sequence[str | Path] | None = None,
    device: str = "auto",
    trust_code: bool = False,
    *,
    encoder: type[Encoder] | None = None,
) -> Any:
    """Load a trained model of any task.

    Args:
        folder: A model folder, a run folder or `hf://owner/name`, or a list of them for their ensemble. A Hugging Face
            model of the T5 or BART family works too. By default the bundled model, which summarizes code.
        device: `cpu`, `cuda`, `cuda:1` and so on. `auto` is a GPU if there is one.
        trust_code: Let the folder import its custom encoder, which runs that code.
        encoder: The class of the model's custom encoder, in place of importing it. A class that `train` was given in
            this process need not be given again.

    Returns:
        A `Model` for the task `text`, and a `Predictor` for any other.

    Raises:
        InputError: If the folder holds no model, is damaged, or needs `trust_code` or `encoder`.

    Examples:
        >>> model = load()
        >>> summary = model.summarize("def add(a, b): return a + b", "python")
    """
    from graphsum.inference.loading import load_model
    from graphsum.inference.model_folder import BUNDLED

    folders = [BUNDLED] if folder is None else [folder] if isinstance(folder, str | Path) else folder
    if not folders:
        raise InputError("the list of model folders is empty")
    _use_encoder(folders, encoder)
    return load_model(folders, device, trust_code, _read_run)


def train(
    config: ConfigSource,
    *,
    train: GivenData | None = None,
    valid: GivenData | None = None,
    test: GivenData | None = None,
    output: str | Path | None = None,
    overrides: Overrides | None = None,
    encoder: type[Encoder] | None = None,
    device: str | None = None,
) -> Path:
    """Train a model into a run folder, or resume the run that is there.

    A progress bar shows in a terminal or a notebook, and the logger `graphsum` gets each validation.

    Args:
        config: The name of a config that comes with graphsum, a YAML file, or a dict, which may use `extends`.
        train: Files or folders, or a sequence of `Data` that have `references` or the task's labels. With `valid`, it
            replaces all of the config's data. The run folder keeps a copy of given graphs.
        valid: The examples that choose the best model, in any form that `train` takes.
        test: What `evaluate` scores by default. It is optional.
        output: The run folder. By default the config's own, or `runs/` and the config's name.
        overrides: Values by their dotted keys, such as `{"training.max_epochs": 2}`.
        encoder: Your own subclass of `graphsum.models.Encoder`. Its arguments are `model.encoder.options`.
        device: `auto`, `cpu`, `cuda`, `cuda:1` and so on. By default the config's `training.device`.

    Returns:
        The run folder, as `load`, `evaluate` and `compare` take it.

    Raises:
        InputError: If the config or the data is not valid, or the folder holds another experiment.
        KeyboardInterrupt: After Ctrl-C or SIGTERM, once the run is saved.

    Examples:
        >>> run = train("webnlg", train=graphs, valid=more, output="runs/mine")  # doctest: +SKIP
        >>> load(run).generate(more)  # doctest: +SKIP
    """
    from graphsum.experiments.running import run_training

    data = {"train": train, "valid": valid, "test": test}
    settings = {"output": output, "model.encoder.source": encoder, "training.device": device and str(device)}
    return run_training(config, overrides or (), _without_none(settings), _without_none(data))


def evaluate(
    run: str | Path,
    data: GivenData | None = None,
    *,
    split: Split = "test",
    metrics: Sequence[str] | None = None,
    language: str | None = None,
    together_with: Sequence[str | Path] = (),
    device: str = "auto",
    trust_code: bool = False,
    encoder: type[Encoder] | None = None,
    **decoding: Any,
) -> dict[str, Any]:
    """Apply a run's best model and score its outputs, which are kept under the run's `evaluation/`.

    Args:
        run: A run folder or a model folder.
        data: Files, folders or a sequence of `Data`, as `train` takes them. By default the run's `split`.
        split: `test`, `valid` or `train`.
        metrics: Names such as `bleu`. By default all of the task's but `meteor`.
        language: For code in a file that names no language, or which of WebNLG's texts to read.
        together_with: The other models of an ensemble.
        device: `cpu`, `cuda`, `cuda:1` and so on. `auto` is a GPU if there is one.
        trust_code: Let the folder import its custom encoder, which runs that code.
        encoder: The class of the model's custom encoder, in place of importing it.
        **decoding: Settings such as `beam=1`, in place of the model's own.

    Returns:
        What `graphsum evaluate --json` prints. `scores` and `scores_without_repeats` map each metric to its value,
        `examples` counts what was scored, and `repeats` counts the examples that repeat training input.

    Examples:
        >>> evaluate(run, test_graphs)["scores"]["bleu"]  # doctest: +SKIP
    """
    from graphsum import experiments
    from graphsum.progress_bar import progress_bar

    _use_encoder([run, *together_with], encoder)
    with progress_bar("evaluating") as bar:
        result = experiments.evaluate(
            run,
            data,
            split=split,
            metrics=metrics or (),
            language=language,
            on_progress=lambda done, total: bar.update(done / total - bar.n),
            trust_code=trust_code,
            together_with=together_with,
            device=device,
            **decoding,
        )
    return result.summary()


def compare(
    runs: str | Path | Sequence[str | Path],
    *,
    main: str | None = None,
    metrics: Sequence[str] = (),
    evaluation: str | None = None,
) -> Comparison:
    """Set evaluated runs side by side, with the spread over seeds and a significance test.

    Args:
        runs: Run folders, or folders that hold some.
        main: The system that the others are tested against. By default `ast-trans`, `graph-transformer` or the first.
        metrics: The columns, of which the first is tested. By default they follow the runs' `training.metric`.
        evaluation: A folder under each run's `evaluation/`. By default `test`, or else the one that the runs share.

    Returns:
        The comparison. Printing it shows the table of `graphsum compare`, and its `systems` hold the figures.

    Examples:
        >>> print(compare(["runs/gcn", "runs/sage"]))  # doctest: +SKIP
    """
    from graphsum import experiments

    return experiments.compare([runs] if isinstance(runs, str | Path) else runs, main, metrics, evaluation)


def _use_encoder(folders: Sequence[str | Path], encoder: type[Encoder] | None) -> None:
    from graphsum.inference.finding import find_model
    from graphsum.models.encoders.given_classes import use_class

    if encoder is not None:
        for folder in folders:
            use_class(find_model(folder).config().model.encoder, encoder)


def _read_run(*arguments: Any) -> Any:
    from graphsum.training.run_data import read_run  # here, since few models need the modules of training

    return read_run(*arguments)


def _without_none(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
