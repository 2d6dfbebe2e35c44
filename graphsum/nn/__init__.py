"""Layers for your own PyTorch Geometric models."""

from graphsum.nn.ast_trans_conv import ASTTransConv
from graphsum.nn.ast_trans_encoder import ASTTransEncoder

__all__ = ["ASTTransConv", "ASTTransEncoder"]
