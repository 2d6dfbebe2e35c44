"""Whole models: an embedding, an encoder and a decoder."""

from graphsum.models.batch import GraphBatch
from graphsum.models.config import DecodingConfig, ModelConfig
from graphsum.models.encoders.base import Encoded, Encoder
from graphsum.models.generator import Generator
from graphsum.models.graph_to_sequence import GraphToSequence
from graphsum.models.network import Loss, Network, ParameterGroups

__all__ = [
    "DecodingConfig",
    "Encoded",
    "Encoder",
    "Generator",
    "GraphBatch",
    "GraphToSequence",
    "Loss",
    "ModelConfig",
    "Network",
    "ParameterGroups",
]
