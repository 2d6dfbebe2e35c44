"""Whole models: an embedding, an encoder and a decoder."""

from graphsum.models.batch import GraphBatch
from graphsum.models.config import DecodingConfig, ModelConfig
from graphsum.models.encoders.base import Encoded, Encoder
from graphsum.models.graph_to_sequence import GraphToSequence

__all__ = ["DecodingConfig", "Encoded", "Encoder", "GraphBatch", "GraphToSequence", "ModelConfig"]
