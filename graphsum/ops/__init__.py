"""Relation attention, the operator behind graphsum's layers."""

from graphsum.ops.attention import BACKENDS, Backend, relation_attention, runs_fused
from graphsum.ops.relations import Relations

__all__ = ["BACKENDS", "Backend", "Relations", "relation_attention", "runs_fused"]
