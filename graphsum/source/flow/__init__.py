"""Variables, data flow and control flow, worked out from a syntax tree. docs/relations.md gives the rules."""

from graphsum.source.flow.analysis import Analysis, Variables, variables

__all__ = ["Analysis", "Variables", "variables"]
