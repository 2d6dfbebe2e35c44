"""The graph dictionaries of the Open Graph Benchmark."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from graphsum.errors import InputError
from graphsum.graph.fields import as_fields
from graphsum.graph.graph import TEXT, Graph
from graphsum.source.relations import checked_index

_ATOM_COLUMNS = 9
_BOND_COLUMNS = 3
_BONDS = ("single", "double", "triple", "aromatic", "other")
_ELEMENTS = """
    H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb Mo
    Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl
    Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og other
""".split()
_KNOWN_KEYS = ("edge_index", "edge_feat", "edge_attr", "node_feat", "num_nodes", "num_edges")

Names = Sequence[Sequence[str]]  # for each column of features, the name of each id


def ogb_graph(graph: Mapping[str, Any], label: Any = None, names: Names | None = None) -> Graph:
    """The graph with OGB's arrays under PyG's names, and with tokens wherever its features are ids."""
    if not isinstance(graph, Mapping):
        hint = ": for a data set's (graph, label), call from_ogb(*pair)" if isinstance(graph, tuple) else ""
        raise InputError(f"expected one of OGB's graph dictionaries, not {type(graph).__name__}{hint}")
    if "edge_index" not in graph:
        hint = ", and heterogeneous graphs are not read" if "edge_index_dict" in graph else ""
        raise InputError(f"the graph has no edge_index{hint}")
    nodes = _features("node_feat", graph.get("node_feat"))
    num_nodes = graph.get("num_nodes", None if nodes is None else len(nodes))
    if not isinstance(num_nodes, Integral) or int(num_nodes) < 1:
        raise InputError(f"num_nodes must be a whole number from 1, not {num_nodes!r}")
    num_nodes = int(num_nodes)
    edge_index = checked_index("edge_index", graph["edge_index"], num_nodes).copy()
    num_edges = edge_index.shape[1]
    edges = _features("edge_feat", graph.get("edge_feat", graph.get("edge_attr")))
    for name, features, count in (("node", nodes, num_nodes), ("edge", edges, num_edges)):
        if features is not None and len(features) != count:
            raise InputError(f"{name}_feat has {len(features)} rows, but the graph has {count} {name}s")

    has_atoms = _columns_of_ids(nodes) == _ATOM_COLUMNS
    if has_atoms and edges is not None and not num_edges:
        edges = np.zeros((0, _BOND_COLUMNS), np.int64)  # an empty list has neither the width nor the type
    is_molecule = has_atoms and _columns_of_ids(edges) == _BOND_COLUMNS
    if names is None and is_molecule:
        names = [_ELEMENTS]

    values = {key: _own(key, value) for key, value in graph.items() if key not in _KNOWN_KEYS and value is not None}
    result = Graph(
        kind="other",
        node_token=_tokens("node_feat", nodes, names) or [""] * num_nodes,
        edge_index=edge_index,
        edge_token=_tokens("edge_feat", edges, [_BONDS] if is_molecule else None) or [""] * num_edges,
        node_position=np.zeros(num_nodes, np.int64),
        node_kind=np.full(num_nodes, TEXT),
    )
    if "node_depth" in values:
        if np.size(values["node_depth"]) != num_nodes:
            raise InputError(f"node_depth must hold one number for each of the {num_nodes} nodes")
        result.node_position[:] = np.ravel(values["node_depth"])
    if nodes is not None:
        values["x"] = nodes
    if edges is not None:
        values["edge_attr"] = edges
        if _columns_of_ids(edges):
            values["edge_role"] = edges[:, 0].copy()
    label = values.pop("y", None) if label is None else _own("label", label)
    if isinstance(label, str | list):  # the sub-tokens of a function's name
        result.references = [label if isinstance(label, str) else " ".join(label)]
    elif label is not None:
        values["y"] = _numbers("label", label).reshape(1, -1)
    result.fields = as_fields(values, num_nodes, num_edges)
    return result


def _numbers(name: str, value: Any) -> np.ndarray:
    """A copy, in the types that torch's layers take."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers, not {array.dtype.name}")
    return array.astype(np.float32 if array.dtype.kind == "f" else np.int64)


def _features(name: str, value: Any) -> np.ndarray | None:
    if value is None:
        return None
    features = _numbers(name, value)
    if features.ndim not in (1, 2):
        raise InputError(f"{name} must have the shape [rows, features], not {list(features.shape)}")
    return features[:, None] if features.ndim == 1 else features


def _own(name: str, value: Any) -> Any:
    """Arrays and lists as numbers, unless they hold text."""
    if not isinstance(value, np.ndarray | list | tuple):
        return value
    is_text = np.ndim(value) > 0 if isinstance(value, np.ndarray) else True
    is_text = is_text and len(value) > 0 and all(isinstance(each, str) for each in value)
    return list(map(str, value)) if is_text else _numbers(name, value)


def _columns_of_ids(features: np.ndarray | None) -> int:
    return features.shape[1] if features is not None and features.dtype.kind == "i" else 0


def _tokens(name: str, features: np.ndarray | None, names: Names | None) -> list[str]:
    """Each row's ids as text: all as numbers, or by name in the first columns. Empty if the features are not ids."""
    columns = _columns_of_ids(features)
    if names is not None and (not 0 < len(names) <= columns or any(isinstance(each, str) for each in names)):
        raise InputError(f"names must hold a list for each of the first columns of ids in {name}, which has {columns}")
    if features is None or not columns:
        return []
    if names is None:
        return [" ".join(map(str, row)) for row in features.tolist()]
    named = []
    for ids, known in zip(features.T, names, strict=False):
        unknown = ids[(ids < 0) | (ids >= len(known))]
        if len(unknown):
            raise InputError(f"{name} holds the id {unknown[0]} in a column that has {len(known)} names")
        named.append([str(known[each]) for each in ids.tolist()])
    return [" ".join(word for word in row if word != "__NONE__") for row in zip(*named, strict=True)]
