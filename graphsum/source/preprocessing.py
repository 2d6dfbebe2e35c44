"""From a graph as it was read to the graph that a model reads. docs/configs.md explains each setting."""

import re
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator, PositiveInt, field_validator

from graphsum.errors import InputError
from graphsum.graph.graph import Graph
from graphsum.graph.levi import levi_graph
from graphsum.graph.subtokens import split_leaves
from graphsum.graph.trees import truncate
from graphsum.graph.written import without_source_code
from graphsum.settings import Settings, as_list
from graphsum.source.hiding import Hidden, hide, with_enclosing_name
from graphsum.source.relations import check_relation_name, with_relations


class Preprocessing(Settings):
    """How graphs and their texts are prepared for a model: a config's `preprocessing` section."""

    all_tokens: bool = False
    source_code: bool = False
    relations: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    hide: Annotated[tuple[Hidden, ...], BeforeValidator(as_list)] = ()
    split_subtokens: bool = True
    enclosing_name: bool = False
    max_nodes: PositiveInt | None = 200
    levi_graph: bool = False
    plain_entities: bool = False
    max_target_length: PositiveInt = 256
    plain_targets: bool = False

    @field_validator("relations")
    @classmethod
    def _known_relations(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(check_relation_name, names)))

    def apply(self, graph: Graph) -> Graph:
        """The graph after the steps that it has not been through yet. Only syntax trees are split and cut."""
        if graph.is_code and graph.all_tokens != self.all_tokens:
            raise InputError(f"this model needs code that was read with all_tokens={self.all_tokens}")
        if not self.source_code:
            graph = without_source_code(graph)
        if self.relations:
            graph = with_relations(graph, self.relations)
        if self.hide:  # after the relations, which need the names
            graph = hide(graph, self.hide)
        has_new_nodes = False
        for name, step in (_CODE_STEPS if graph.is_code else _OTHER_STEPS).items():
            if getattr(self, name) and (has_new_nodes or name not in graph.preprocessed):
                graph = step(graph)
                has_new_nodes = True
        return truncate(graph, self.max_nodes) if graph.is_code and self.max_nodes else graph


def _with_plain_entities(graph: Graph) -> Graph:
    tokens = [re.sub(r'^"(.*)"', r"\1", token).replace("_", " ").strip() or token for token in graph.node_token]
    return replace(graph, node_token=tokens, preprocessed=graph.steps_with("plain_entities"))


# The first step of each adds nodes, and the second rewrites their text.
_CODE_STEPS = {"enclosing_name": with_enclosing_name, "split_subtokens": split_leaves}
_OTHER_STEPS = {"levi_graph": levi_graph, "plain_entities": _with_plain_entities}
