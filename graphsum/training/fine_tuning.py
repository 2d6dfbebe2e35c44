"""Which settings a run may change when it starts from another model's weights."""

from typing import Any

from graphsum.errors import InputError
from graphsum.inference.model_folder import SavedConfig
from graphsum.models.backbone.published import require_transformers
from graphsum.training.config import Config, leaves

# Limits on how much is read, and the form of the texts to learn. Any other setting is kept, so a new one is safe.
_FREE_KEYS = (
    "preprocessing.max_nodes", "preprocessing.max_target_length", "preprocessing.plain_targets",
    "preprocessing.hide", "model.encoder.max_nodes", "model.encoder.max_paths", "model.encoder.paths",
    "model.max_code_tokens",
)  # fmt: skip


def check_base(config: Config) -> None:
    """Refuse settings under which the weights of `start_from` would mean something else, even if their shapes fit."""
    if config.base is None:
        if config.model.backbone:
            require_transformers()
        return
    before = _fixed_settings(config.base.config())
    now = _fixed_settings(config)
    changed = [key for key in before | now if before.get(key) != now.get(key)]
    # With another kind of encoder or decoder, all of its keys differ.
    changed = [key for key in changed if key.endswith(".name")] or changed
    if changed:
        listed = "; ".join(f"{key} must stay {before.get(key)}, not {now.get(key)}" for key in changed)
        raise InputError(f"the weights of {config.start_from} need the settings that they were trained with: {listed}")


def _fixed_settings(config: Config | SavedConfig) -> dict[str, Any]:
    values = config.model_dump(mode="json", include={"preprocessing", "model"})
    values["model"]["backbone"] = bool(config.model.backbone)  # its revision tells which, wherever it lies
    encoder = values["model"]["encoder"]
    if "parts" in encoder:
        encoder["parts"] = dict(enumerate(encoder["parts"]))
    if "source" in encoder:  # the class counts, and its file may move
        encoder["source"] = encoder["source"].rpartition(":")[2]
    return {key: value for key, value in leaves(values) if key not in _FREE_KEYS and not key.endswith("dropout")}
