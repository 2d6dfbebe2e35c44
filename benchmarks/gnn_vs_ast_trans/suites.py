"""What is compared on which data. All systems of a suite have the same block, width, steps and edges."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.gnn_vs_ast_trans.projects import LIBRARY, copied

Overrides = dict[str, Any]

WITH_FLOW = " + flow"
MAIN = "AST-Trans" + WITH_FLOW
SUITES = ("first", "poj104", "poj104-hidden", "poj104-long", "variable-misuse", "name-prediction")

_CONTROL = "No edges"
_FLOW = [{"name": "same-name", "heads": 2}, {"name": "data-flow"}, {"name": "control-flow"}]
_PAIRS = {"max_ancestor_distance": 4, "max_sibling_distance": 3}
ENCODERS: dict[str, dict[str, Any]] = {
    "AST-Trans": {"name": "ast-trans", "ancestor_heads": 2, "sibling_heads": 2, **_PAIRS},
    "RGCN": {"name": "rgcn", **_PAIRS},
    "GCN": {"name": "gcn", "edge_labels": "direction", **_PAIRS},
    "GGNN": {"name": "ggnn", "edges": "tree-relations", **_PAIRS},
    "GAT": {"name": "gat", "heads": 4, "edge_labels": "distance", **_PAIRS},
    "Local Graph-Transformer": {"name": "local-transformer", "heads": 4, "edge_labels": "distance", **_PAIRS},
    "Transformer": {"name": "transformer", "heads": 4, "view": "pot", **_PAIRS},
    _CONTROL: {"name": "no-edges"},
}
_ALL = [name + flow for name in ENCODERS for flow in ("", WITH_FLOW) if name + flow != _CONTROL + WITH_FLOW]
_FEW = ["AST-Trans", MAIN, "RGCN", "RGCN + flow", _CONTROL]

_SHARED = {
    "model.dropout": 0.0,
    "optimizer": {"learning_rate": 0.008, "schedule": "inverse-sqrt", "warmup_steps": 300, "weight_decay": 0.0},
    "training.max_epochs": 1,
    "preprocessing.relations": [relation["name"] for relation in _FLOW],  # so that all systems share one cache
}
_LONGER = {
    "model.token_dropout": 0.1,
    "optimizer.weight_decay": 0.05,
    "training.average_steps": 1000,
    "training.max_epochs": 6,
    "training.validate_every": 2,
}
_MISUSE = {"preprocessing.hide": "local-names", "task.swaps": 1}
_NAMES = {"training.max_steps": 750}  # half an epoch


class Suite(NamedTuple):
    title: str
    config: str
    overrides: Overrides
    systems: dict[str, Overrides]
    has_seeds: bool = False
    has_tf_idf: bool = False


def suite_named(name: str, output: Path, poj104: Path | None) -> Suite:
    """The suite, once the code that it learns from has been copied under `output`."""
    shared = _SHARED | {"data.cache": output / "cache"}
    code = output / "code"
    programs = shared | {"data.corpus": poj104 and poj104.resolve()}
    match name:
        case "first":
            library = copied(LIBRARY, code)
            splits = _splits([copied(LIBRARY, code, ["asyncio", "email"])], [library / "email"], library / "asyncio")
            systems = _systems([*_FEW, "GAT + flow", "Transformer + flow"])
            return Suite("Variable misuse in asyncio", "variable-misuse", shared | splits | _MISUSE, systems)
        case "poj104":
            return Suite("POJ-104, one epoch", "classification", programs, _systems(_ALL), has_seeds=True)
        case "poj104-hidden":
            hidden = programs | {"preprocessing.hide": ["identifiers", "strings"]}
            title = "POJ-104 without identifiers and strings, one epoch"
            return Suite(title, "classification", hidden, _systems(_FEW), has_tf_idf=True)
        case "poj104-long":
            systems = _systems([MAIN, "RGCN + flow"])
            return Suite("POJ-104, six epochs", "classification", programs | _LONGER, systems, has_tf_idf=True)
    train, valid = ([copied(each, code) for each in names] for names in ([LIBRARY, "torch"], ["rich", "fsspec"]))
    overrides = shared | _splits(train, valid, copied("matplotlib", code))
    if name == "variable-misuse":
        return Suite("Variable misuse in Matplotlib", name, overrides | _MISUSE, _systems(_ALL), has_seeds=True)
    return Suite("Function names in Matplotlib", name, overrides | _NAMES, _systems(_ALL), has_seeds=True)


def _splits(train: list[Path], valid: list[Path], test: Path) -> Overrides:
    return {"data.corpus": None, "data.train": train, "data.valid": valid, "data.test": test}


def _systems(names: Iterable[str]) -> dict[str, Overrides]:
    systems = {}
    for name in names:
        encoder = ENCODERS[name.removesuffix(WITH_FLOW)] | {"layers": 3, "feed_forward": 128}
        if name != _CONTROL:
            encoder["extra_relations"] = _FLOW if name.endswith(WITH_FLOW) else []  # a task's config may have some
        systems[name] = {"model.encoder": encoder}
    return systems
