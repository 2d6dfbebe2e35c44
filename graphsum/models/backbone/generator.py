"""The generator that starts from a pretrained model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from graphsum.errors import InputError
from graphsum.files.hub import ModelFiles
from graphsum.graph.graph import Graph
from graphsum.models.backbone.adapters import Adapters, encoder_adapters
from graphsum.models.backbone.architecture import Architecture
from graphsum.models.backbone.collating import collate_tokens
from graphsum.models.backbone.published import OUTPUT_TABLE, TABLE, PublishedModel
from graphsum.models.backbone.stacks import DecoderStack, EncoderStack
from graphsum.models.backbone.sublayers import Sequences
from graphsum.models.backbone.tables import CONTEXT, Table, Tables
from graphsum.models.batch import GraphBatch
from graphsum.models.config import ModelConfig
from graphsum.models.decoders.key_values import KeyValues
from graphsum.models.generator import Generator, Step, TeacherForced
from graphsum.models.network import Loss
from graphsum.models.sequences import Packing
from graphsum.text.linearizing import linearize
from graphsum.text.pretrained import PretrainedVocabulary
from graphsum.text.vocabulary import Vocabulary

_NOTHING = -1
_MAX_GRAPH_TOKENS = 4096  # memory grows with the square
_CPU_PASS_STATES = 2048 * 512 * 6  # pieces · width · layers
_SPECIAL_TOKENS = 8  # at most, with the space that opens a text


@dataclass
class BackboneCache:
    """The state of a search: the decoder's keys and values, and what `copy_bonus` needs."""

    key_values: KeyValues
    source: Tensor  # [B, 1, S]
    recent: Tensor  # [B · K, CONTEXT]

    def keep(self, graphs: Tensor, hypotheses: Tensor) -> None:
        self.key_values.keep(graphs, hypotheses)
        self.source = self.source.index_select(0, graphs)
        self.recent = self.recent.index_select(0, hypotheses)


class Backbone(Generator):
    """T5 or BART, with an adapter after each encoder layer.

    With `model.train=adapters` the decoder has small plain ones too. The pretrained weights are then frozen, are read
    from the backbone whenever this is built, and are no part of the `state_dict`.
    """

    def __init__(self, config: ModelConfig, vocabulary: PretrainedVocabulary) -> None:
        super().__init__()
        origin = vocabulary.origin
        architecture = Architecture.checked(origin.architecture)
        self.is_frozen = config.train == "adapters"
        self.address = str(config.backbone)
        # A model that has all its weights needs its backbone's folder no more, and may be shared.
        is_private = Path(self.address).is_absolute() and not self.is_frozen
        name = Path(self.address).name if is_private else self.address
        self.config = config.model_copy(update={"backbone": name, "revision": origin.revision})
        self.decoder_start = origin.decoder_start
        self.max_tokens = architecture.positions or _MAX_GRAPH_TOKENS
        self.code_tokens = min(config.max_code_tokens, architecture.positions or config.max_code_tokens)

        self.tables = Tables(architecture, origin.rows, len(vocabulary.added))
        self.encoder = EncoderStack(architecture, "encoder", config.dropout)
        self.decoder = DecoderStack(architecture, "decoder", config.dropout)
        self.encoder_adapters = encoder_adapters(config.adapter, self.width, architecture.encoder.layers, vocabulary)
        adapted_layers = architecture.decoder.layers if self.is_frozen else 0
        self.decoder_adapters = Adapters(self.width, config.adapter.decoder_width, adapted_layers)
        if self.is_frozen:
            self._read_backbone()
            for name in self._published_names():
                self.get_parameter(name).requires_grad_(False)
            self.register_state_dict_post_hook(_drop_frozen)
            self.register_load_state_dict_pre_hook(_keep_frozen)

    @property
    def width(self) -> int:
        return self.tables.architecture.width

    def pretrained_weights(self) -> dict[str, Tensor]:
        if not self.is_frozen:
            self._read_backbone()
        for module in self.modules():
            if isinstance(module, Table):
                module.draw_added()
        return self.state_dict()

    def collate(self, graphs: Sequence[Graph], vocabulary: Any, targets: Sequence[Sequence[int]] = ()) -> GraphBatch:
        return collate_tokens(graphs, vocabulary, targets, self.code_tokens)

    def check(self, graph: Graph, vocabulary: Vocabulary) -> None:
        self.encoder_adapters.check(graph)
        if _has_more_tokens(graph, vocabulary, self.max_tokens) and not graph.is_code:
            raise InputError(f"has more than the {self.max_tokens:,} tokens that this model reads", graph.origin)

    def cuts(self, graph: Graph, vocabulary: Vocabulary) -> bool:
        return graph.is_code and _has_more_tokens(graph, vocabulary, self.code_tokens)

    def graphs_per_batch(self, num_nodes: int) -> int:
        return self.encoder_adapters.graphs_per_batch(num_nodes)

    def pieces_per_pass(self) -> int | None:
        """On the CPU attention keeps its padded scores, and larger passes gain no speed."""
        if not self.tables.input.table.is_cpu:
            return None
        return max(1, _CPU_PASS_STATES // (self.width * len(self.encoder.layers)))

    def transform(self, batch: GraphBatch) -> GraphBatch:
        return self.encoder_adapters.transform(batch)

    def embed(self, batch: GraphBatch) -> list[Tensor]:
        """The encoder's states for each graph, one for each of its tokens."""
        sources = Sequences.of(batch.piece_count)
        return list(self._encode(self.tables(batch.piece_id), sources, batch).split(sources.lengths))

    def loss(self, batch: GraphBatch, label_smoothing: float = 0.0) -> Loss:
        return self.loss_with_states(batch, label_smoothing).loss

    def loss_with_states(self, batch: GraphBatch, label_smoothing: float = 0.0) -> TeacherForced:
        source = Packing.of(batch.piece_count).pad(batch.piece_id).repeat_interleave(batch.target_length, 0)
        position = Packing.of(batch.target_length).position
        recent = [batch.target_id.roll(back).masked_fill(position < back, _NOTHING) for back in range(1, CONTEXT + 1)]
        bonus = self.tables.copy_bonus(source, torch.stack(recent, 1))
        states = self._target_states(batch)
        return TeacherForced(states, self.tables.loss(states, bonus, batch.target_id, label_smoothing))

    def _target_states(self, batch: GraphBatch) -> Tensor:
        """The decoder's states that predict the batch's `target_id`. [T, width]"""
        start = batch.target_id.new_tensor(self.decoder_start)
        sources = Sequences.of(batch.piece_count)
        texts = Sequences.of(batch.target_length + len(start) - 1)
        position = texts.packing.position
        predicting = (position >= len(start) - 1).nonzero().squeeze(1)
        shifted = torch.zeros_like(position).index_copy_(0, predicting, batch.target_id).roll(1)
        previous = torch.where(position < len(start), start[position.clamp_max(len(start) - 1)], shifted)
        # One look-up, since each gives a gradient of the whole table's size.
        source, text = self.tables(torch.cat([batch.piece_id, previous])).split([len(batch.piece_id), len(previous)])
        states = self.decoder(text, texts, self._encode(source, sources, batch), sources, self.decoder_adapters.adapt)
        return states.index_select(0, predicting)

    def start(self, batch: GraphBatch, hypotheses: int, max_length: int) -> BackboneCache:
        sources = Sequences.of(batch.piece_count)
        memory = self._encode(self.tables(batch.piece_id), sources, batch)
        key_values = self.decoder.start(memory, sources, hypotheses, max_length)
        recent = batch.piece_id.new_full((len(sources.lengths) * hypotheses, CONTEXT), _NOTHING)
        cache = BackboneCache(key_values, sources.packing.pad(batch.piece_id).unsqueeze(1), recent)
        for id_ in self.decoder_start[:-1]:  # the search gives the last
            self._step_states(batch.piece_id.new_full((len(sources.lengths), hypotheses), id_), cache)
        return cache

    def step(self, previous: Tensor, cache: BackboneCache) -> Tensor:
        return self.step_with_states(previous, cache).log_probabilities

    def step_with_states(self, previous: Tensor, cache: BackboneCache) -> Step:
        if cache.key_values.text_rows.size(1) >= len(self.decoder_start):  # which is no part of the text
            cache.recent = torch.cat([previous.reshape(-1, 1), cache.recent[:, :-1]], 1)
        bonus = self.tables.copy_bonus(cache.source, cache.recent.unflatten(0, previous.shape))
        states = self._step_states(previous, cache)
        return Step(states, self.tables.log_probabilities(states, bonus))

    def _step_states(self, previous: Tensor, cache: BackboneCache) -> Tensor:
        return self.decoder.step(self.tables(previous), cache.key_values, self.decoder_adapters.adapt)

    def _encode(self, embedded: Tensor, sources: Sequences, batch: GraphBatch) -> Tensor:
        return self.encoder(embedded, sources, self.encoder_adapters.for_batch(batch))

    def _published_names(self) -> dict[str, list[str]]:
        """For each pretrained parameter, the published ones that it joins."""
        names = {"tables.input.table": [TABLE]} | (
            {"tables.untied.table": [OUTPUT_TABLE]} if self.tables.untied else {}
        )
        for side in ("encoder", "decoder"):
            modules = self.tables.architecture.published_names(side)
            for name, _ in self.get_submodule(side).named_parameters():
                module, _, kind = name.rpartition(".")
                names[f"{side}.{name}"] = [f"{side}.{part}.{kind}" for part in modules[module]]
        return names

    @torch.no_grad()
    def _read_backbone(self) -> None:
        published = PublishedModel(ModelFiles(self.address, self.config.revision))
        if published.revision != self.config.revision:
            cause = f"holds other weights than this model was trained with, whose revision is {self.config.revision}"
            raise InputError(cause, self.address)
        for name, parts in self._published_names().items():
            weight = torch.cat([published.weight(part) for part in parts])
            if weight.shape != self.get_parameter(name).shape:
                raise InputError(f"the shape of {parts[0]} does not fit the model's config.json", self.address)
            self.get_parameter(name).copy_(weight)


def _has_more_tokens(graph: Graph, vocabulary: Any, limit: int) -> bool:
    written = linearize(graph)
    might_have = len(written.text.encode(errors="replace")) + _SPECIAL_TOKENS > limit
    return might_have and len(vocabulary.source(written).ids) > limit


def _drop_frozen(network: Backbone, weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
    for name in network._published_names():
        del weights[prefix + name]


def _keep_frozen(network: Backbone, weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
    weights.update({prefix + name: network.get_parameter(name) for name in network._published_names()})
