"""The README.md of a model folder, which the Hugging Face hub shows as its card. It names no path and no file."""

from pathlib import Path
from typing import Any

import graphsum
from graphsum.files.reading import read_text
from graphsum.files.writing import write_text
from graphsum.inference.model_folder import CARD, SavedConfig
from graphsum.models import ModelConfig
from graphsum.text.vocabulary import Vocabulary

_MARK = "<!-- graphsum wrote this card, and replaces it with the model. Remove this line to keep your changes. -->"
_TRAINING = "\n## Training\n\n"


def write_card(folder: Path, config: SavedConfig, vocabulary: Vocabulary, parameters: int, training: str) -> None:
    """Write a folder's card, unless it has a README.md of the user's own. `training` is that section's text."""
    if (folder / CARD).exists() and _MARK.encode() not in (folder / CARD).read_bytes():
        return
    model = config.model
    is_for_code = bool(vocabulary.labels["types"])
    verb = "predict" if config.task.name != "text" else "summarize" if is_for_code else "generate"
    header = ["library_name: graphsum", f"tags: [graphsum, {'code' if is_for_code else 'graph'}, {config.task.name}]"]
    if on_hub := _name_on_hub(model):
        header.append(f"base_model: {on_hub}")
    facts = {"Task": f"`{config.task.name}`", **_describe(model), "Stored parameters": f"{parameters:,}"}
    usage = f"graphsum {verb} FILE --model hf://OWNER/NAME"
    sections = [
        "\n".join(["---", *header, "---"]),
        _MARK,
        f"# A graphsum model for {'source code' if is_for_code else 'graphs'}",
        table(facts | {"Written by": f"graphsum {graphsum.__version__}"}),
        f"## Use\n\n```sh\n{usage}\n```",
        'From Python it is `graphsum.load("hf://OWNER/NAME")`. Both also take a folder.',
    ]
    write_text(folder / CARD, "\n\n".join(sections) + "\n" + (_TRAINING + training if training else ""))


def read_training(folder: Path) -> str:
    """What a folder's card says of its training, so that a copy of the model says it too."""
    is_own = (folder / CARD).is_file() and _MARK.encode() in (folder / CARD).read_bytes()
    return read_text(folder / CARD).partition(_TRAINING)[2] if is_own else ""


def table(facts: dict[str, Any]) -> str:
    return "\n".join(["| | |", "| --- | --- |", *(f"| {name} | {value} |" for name, value in facts.items())])


def _describe(model: ModelConfig) -> dict[str, str]:
    if model.backbone is None:
        return {"Encoder": f"`{model.encoder.name}`", "Width": str(model.width)}
    name = _name_on_hub(model)
    trained = "the adapters alone, so loading needs the backbone" if model.train == "adapters" else "all"
    return {
        "Backbone": f"`{name}`" if name else "a local model",
        "Backbone's revision": f"`{model.revision}`",
        "Adapters": f"`{model.adapter.name}`",
        "Weights in this folder": trained,
    }


def _name_on_hub(model: ModelConfig) -> str | None:
    is_local = model.backbone is None or (model.revision or "").startswith("sha256:")
    return None if is_local else str(model.backbone).removeprefix("hf://").partition("@")[0]
