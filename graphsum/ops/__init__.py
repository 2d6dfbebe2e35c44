"""Relation attention, the operator behind graphsum's layers."""

from graphsum.ops.attention import Backend, check_options, relation_attention, runs_fused
from graphsum.ops.relations import Relations

__all__ = ["Backend", "Relations", "check_options", "relation_attention", "runs_fused"]
