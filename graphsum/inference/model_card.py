"""The README.md of a model folder, which the Hugging Face hub shows as its card. It names no path and no file."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any

import graphsum
from graphsum.files.writing import write_text
from graphsum.inference.model_folder import CARD, SavedConfig
from graphsum.models import ModelConfig
from graphsum.text.vocabulary import Vocabulary

_MARK = "\n<!-- graphsum replaces this card with the model, unless you have changed it. Its hash: {} -->\n"
_ANY_MARK = re.compile(_MARK.format(r"\w+"))
_TRAINING = "\n## Training\n\n"


def write_card(folder: Path, config: SavedConfig, vocabulary: Vocabulary, parameters: int, training: str) -> None:
    """Write a folder's card, unless a user wrote or changed its README.md. `training` is that section's text."""
    if os.path.lexists(folder / CARD) and not _unchanged_card(folder):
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
        f"# A graphsum model for {'source code' if is_for_code else 'graphs'}",
        table(facts | {"Written by": f"graphsum {graphsum.__version__}"}),
        f"## Use\n\n```sh\n{usage}\n```",
        'From Python it is `graphsum.load("hf://OWNER/NAME")`. Both also take a folder.',
    ]
    write_text(folder / CARD, _marked("\n\n".join(sections) + "\n" + (_TRAINING + training if training else "")))


def read_training(folder: Path) -> str:
    """What a folder's card says of its training, so that a copy of the model says it too."""
    return _unchanged_card(folder).partition(_TRAINING)[2]


def table(facts: dict[str, Any]) -> str:
    return "\n".join(["| | |", "| --- | --- |", *(f"| {name} | {value} |" for name, value in facts.items())])


def _marked(card: str) -> str:
    return card + _MARK.format(hashlib.sha256(card.encode()).hexdigest()[:16])


def _unchanged_card(folder: Path) -> str:
    """The text of a card that is as graphsum wrote it, without its mark. Else empty."""
    text = (folder / CARD).read_text("utf-8", "replace") if (folder / CARD).is_file() else ""
    card = _ANY_MARK.sub("", text)
    return card if text == _marked(card) else ""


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
