"""A model as it is published for transformers. Only JSON, tokenizer files and safetensors are read, and no code."""

import hashlib
import importlib.util
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor

from graphsum.errors import GraphsumError, InputError
from graphsum.files.hub import ModelFiles
from graphsum.files.reading import read_text
from graphsum.models.backbone.architecture import FAMILIES, Architecture
from graphsum.text.pretrained import LosslessVocabulary, Origin, PretrainedVocabulary
from graphsum.text.vocabulary import Labels

TABLE = "shared.weight"
OUTPUT_TABLE = "lm_head.weight"
_TIED = (TABLE, "encoder.embed_tokens.weight", "decoder.embed_tokens.weight", OUTPUT_TABLE)  # any may be stored
_TOKENIZERS = (("tokenizer.json",), ("vocab.json", "merges.txt"), ("spiece.model",))
_TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")


def require_transformers() -> None:
    if importlib.util.find_spec("transformers") is None:
        raise GraphsumError("a pretrained model needs transformers: pip install 'graphsum[pretrained]'")


class PublishedModel:
    """A model of one of the `FAMILIES`, in a folder or on the hub. Its weights can be read without transformers."""

    def __init__(self, files: ModelFiles) -> None:
        self.files = files

    @cached_property
    def revision(self) -> str:
        """The commit, or for a folder a hash of the weights."""
        if self.files.commit:
            return self.files.commit
        digest = hashlib.sha256()
        for path in sorted({path for path, _ in self._places.values()}):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return f"sha256:{digest.hexdigest()}"

    @cached_property
    def generation(self) -> dict[str, Any]:
        """The settings of its search. Older models have them in their config."""
        path = self.files.get("generation_config.json")
        values = (*self._json("config.json").items(), *(self._json(path.name).items() if path else ()))
        return {key: value for key, value in values if value is not None}

    def weight(self, name: str) -> Tensor:
        """One tensor in float32, by its name without the prefix `model.`."""
        if name not in self._places:
            raise InputError(f"has no weight {name}", str(self.files))
        path, key = self._places[name]
        with self._reading(), safe_open(path, "pt") as file:
            return file.get_tensor(key).to(torch.float32, copy=True)

    def vocabulary(self, labels: Labels | None = None) -> PretrainedVocabulary:
        """Its tokenizer as it is, or with the `labels` of some training data, one that loses no character."""
        require_transformers()
        architecture = self._architecture()
        with self._reading():
            tokenizer = self._tokenizer()
            opening = [self.generation["forced_bos_token_id"]] if "forced_bos_token_id" in self.generation else []
            if labels is not None and not opening:  # as its texts began when it was pretrained
                wrapped = tokenizer.encode("a")
                opening = wrapped.ids[: wrapped.special_tokens_mask.index(0)]
            start = self.generation.get("decoder_start_token_id", self._config.pad_token_id)
            if "decoder_start_token_id" not in self.generation and not architecture.is_t5:
                start = self._config.decoder_start_token_id
            end = self.generation.get("eos_token_id", self._config.eos_token_id)
            rows = self._config.vocab_size
            values = architecture.model_dump(mode="json")
            origin = Origin(self.revision, values, rows, [start, *opening], end[0] if isinstance(end, list) else end)
            kind = PretrainedVocabulary if labels is None else LosslessVocabulary
            return kind(labels or {"types": [], "roles": []}, json.loads(tokenizer.to_str()), origin)

    def _architecture(self) -> Architecture:
        model_type = self._json("config.json").get("model_type")
        if model_type not in FAMILIES:
            cause = f"its model_type is {model_type!r}, and graphsum reads {', '.join(FAMILIES)}"
            raise InputError(cause, str(self.files))
        is_tied = OUTPUT_TABLE not in self._places or self.weight(OUTPUT_TABLE).equal(self.weight(TABLE))
        if "final_logits_bias" in self._places and self.weight("final_logits_bias").any():
            raise InputError("has a final_logits_bias other than zero, which graphsum does not read", str(self.files))
        with self._reading():
            return Architecture.checked(FAMILIES[model_type](self._config) | {"is_tied": is_tied}, str(self.files))

    @cached_property
    def _config(self) -> Any:
        from transformers import AutoConfig

        return AutoConfig.from_pretrained(self.files.folder, trust_remote_code=False, local_files_only=True)

    def _tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        if not any(all(map(self.files.get, group)) for group in _TOKENIZERS):
            raise InputError("has no tokenizer.json, vocab.json or spiece.model", str(self.files))
        for name in _TOKENIZER_SETTINGS:
            self.files.get(name)
        tokenizer = AutoTokenizer.from_pretrained(self.files.folder, trust_remote_code=False, local_files_only=True)
        return tokenizer.backend_tokenizer

    @cached_property
    def _places(self) -> dict[str, tuple[Path, str]]:
        """Each weight's file, and its name there."""
        names = ["model.safetensors"]
        if not self.files.get(names[0]) and (index := self.files.get("model.safetensors.index.json")):
            with self._reading():
                names = sorted(set(self._json(index.name)["weight_map"].values()))
        places: dict[str, tuple[Path, str]] = {}
        for name in names:
            if (path := self.files.get(name)) is None:
                cause = f"has no {name}, and graphsum reads no pickle: convert the weights to safetensors"
                raise InputError(cause, str(self.files))
            with self._reading(), safe_open(path, "pt") as file:
                places |= {key.removeprefix("model."): (path, key) for key in file.keys()}  # noqa: SIM118
        if table := next((places[name] for name in _TIED if name in places), None):
            places[TABLE] = table
        return places

    def _json(self, name: str) -> dict[str, Any]:
        if (path := self.files.get(name)) is None:
            raise InputError(f"has no {name}, so it holds no model", str(self.files))
        with self._reading():
            return dict(json.loads(read_text(path)))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (GraphsumError, MemoryError):
            raise
        except Exception as error:  # tokenizers raises the base class
            cause = f"the pretrained model cannot be read: {' '.join(repr(error).split())[:300]}"
            raise InputError(cause, str(self.files)) from error
