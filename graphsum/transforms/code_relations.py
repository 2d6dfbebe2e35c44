"""Relations beyond the tree: each is an entry of `TreeRelations(extra=...)`, and a transform by itself."""

import copy
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.errors import InputError
from graphsum.source.relations import FIELD_OF, check_relation_name, checked_index, missing_relation, with_relations
from graphsum.transforms.attributes import each_graph, edges_of
from graphsum.transforms.conversion import to_graph


class IndexRelation:
    """The edges in one of a graph's attributes.

    Args:
        field: The name of the attribute, which holds node numbers, [2, E].
        max_distance: `TreeRelations` pairs nodes that are up to this many edges apart.
    """

    def __init__(self, field: str, max_distance: int = 1) -> None:
        if not isinstance(max_distance, int) or max_distance < 1:
            raise InputError(f"max_distance must be a whole number from 1, not {max_distance!r}")
        self.field = field
        self.max_distance = max_distance

    def index_of(self, data: Data) -> np.ndarray:
        """The relation's edges in a graph or a batch, [2, E]."""
        if self.field not in data:
            raise missing_relation(self.field)
        value = data[self.field]
        if isinstance(data, Batch) and self.field in data._slice_dict and not _is_renumbered(data, self.field):
            raise InputError(f"PyG did not renumber {self.field} in this batch: make it a tensor named like call_index")
        return checked_index(self.field, value.numpy(force=True) if torch.is_tensor(value) else value, data.num_nodes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.field!r}, max_distance={self.max_distance})"


class CodeRelation(IndexRelation, BaseTransform):
    """A relation that is worked out from the tree."""

    name: ClassVar[str]

    def __init__(self, max_distance: int = 1) -> None:
        super().__init__(FIELD_OF[self.name], max_distance)

    def forward(self, data: Data) -> Data:
        """Work out the relation's `*_index` attribute for a tree, or for each tree of a batch."""
        return _worked_out(data, [self])

    def __repr__(self) -> str:
        return f"{type(self).__name__}(max_distance={self.max_distance})"


class SameName(CodeRelation):
    """An edge from each use of a variable to its next use in the text, as `same_name_index`.

    It joins identifier leaves and knows scopes. A member or a keyword argument of that spelling is not the variable.

    Args:
        max_distance: `TreeRelations` pairs a use with this many before it and after it.

    Examples:
        >>> from graphsum.io import from_code
        >>> tree = SameName()(from_code("a = b.a + a", "python"))
        >>> tree.node_span[tree.same_name_index, 0].tolist()  # where they start in the text
        [[0], [10]]
    """

    name = "same-name"


class DataFlow(CodeRelation):
    """Edges from each write of a variable to the reads that it can reach, and from each variable in a value to the
    variable that takes that value, as `data_flow_index`.

    It joins identifier leaves. A parameter is a write, and so is a declaration with a value.

    Args:
        max_distance: `TreeRelations` pairs leaves that are up to this many edges apart.

    Examples:
        >>> from graphsum.io import from_code
        >>> tree = DataFlow()(from_code("a = 1; a = 2; b = a", "python"))
        >>> tree.node_span[tree.data_flow_index.t(), 0].tolist()  # where they start in the text
        [[7, 18], [18, 14]]
    """

    name = "data-flow"


class ControlFlow(CodeRelation):
    """An edge from each statement to those that can run next, as `control_flow_index`.

    A branch or a loop is a statement too, which stands for its test. No edge leaves a function.

    Args:
        max_distance: `TreeRelations` pairs statements that are up to this many edges apart.

    Examples:
        >>> from graphsum.io import from_code
        >>> tree = ControlFlow()(from_code("while a: pass", "python"))
        >>> [(tree.node_token[a], tree.node_token[b]) for a, b in tree.control_flow_index.t()]
        [('while_statement', 'pass_statement'), ('pass_statement', 'while_statement')]
    """

    name = "control-flow"


class NextToken(CodeRelation):
    """An edge from each leaf of a tree to the next, as `next_token_index`.

    In a split tree each sub-token is a leaf, whether it was split before or afterwards. In a sentence's dependency
    tree, the edges join all words in order.

    Args:
        max_distance: `TreeRelations` pairs a leaf with this many before it and after it.

    Examples:
        >>> from graphsum.io import from_code
        >>> tree = NextToken()(from_code("a + 1", "python"))
        >>> [(tree.node_token[a], tree.node_token[b]) for a, b in tree.next_token_index.t()]
        [('a', '+'), ('+', '1')]
    """

    name = "next-token"


def named_relation(name: str, max_distance: int = 1) -> IndexRelation:
    """The entry of `TreeRelations(extra=...)` for a name in a config, such as `same-name` or `call_index`."""
    built_in = {relation.name: relation for relation in (SameName, DataFlow, ControlFlow, NextToken)}
    return built_in[name](max_distance) if name in built_in else IndexRelation(check_relation_name(name), max_distance)


def indices_of(data: Data, relations: Sequence[IndexRelation]) -> list[np.ndarray]:
    """Each relation's edges, [2, E]. Those that the graph or batch lacks are worked out in one analysis."""
    missing = [relation for relation in relations if isinstance(relation, CodeRelation) and relation.field not in data]
    worked_out = _worked_out(copy.copy(data), missing) if missing else data
    return [relation.index_of(worked_out if relation in missing else data) for relation in relations]


def _worked_out(data: Data, relations: Sequence[CodeRelation]) -> Data:
    if isinstance(data, Batch):
        return each_graph(lambda graph: _worked_out(graph, relations), data)
    if "batch" in data:
        cause = f"this batch cannot be taken apart to work out {relations[0].field}"
        raise InputError(f"{cause}: add it to each graph first, as preprocessing.relations=[{relations[0].name}] does")
    if "edge_distance" in data:
        cause = f"TreeRelations has replaced the tree's edges, so {relations[0].field} cannot be worked out"
        raise InputError(f"{cause}: give it extra=[{type(relations[0]).__name__}()], or apply that first")
    graph = to_graph(data)
    for relation in relations:
        graph.fields.pop(relation.field, None)
    fields = with_relations(graph, [relation.name for relation in relations]).fields
    for relation in relations:
        data[relation.field] = torch.from_numpy(fields[relation.field].value).to(edges_of(data).device)
    return data


def _is_renumbered(batch: Batch, field: str) -> bool:
    increments = batch._inc_dict.get(field)
    return torch.is_tensor(increments) and (batch.num_graphs == 1 or bool(increments.any()))
