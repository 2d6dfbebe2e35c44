"""Layers for your own PyTorch Geometric models."""

from graphsum.nn.ast_trans_conv import ASTTransConv
from graphsum.nn.ast_trans_encoder import ASTTransEncoder
from graphsum.nn.graph_adapter import GraphAdapter
from graphsum.nn.graph_transformer_conv import GraphTransformerConv
from graphsum.nn.graph_transformer_encoder import GraphTransformerEncoder
from graphsum.nn.relation import Relation
from graphsum.nn.relation_encoder import RelationEncoder
from graphsum.nn.shapes import autocast

__all__ = [
    "ASTTransConv",
    "ASTTransEncoder",
    "GraphAdapter",
    "GraphTransformerConv",
    "GraphTransformerEncoder",
    "Relation",
    "RelationEncoder",
    "autocast",
]
