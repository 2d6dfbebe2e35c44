"""The direction of imports, and the line below which there is no torch."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import graphsum

PACKAGE = Path(graphsum.__file__).parent
# From the top. A part imports only from its own row and those after it.
WITH_TORCH = [
    "cli",
    "experiments",
    "viz",
    "training",
    "inference",
    "datasets",
    "models",
    "nn io",
    "transforms",
    "ops hardware",
]
WITHOUT_TORCH = [
    "examples",
    "formats",
    "text metrics",
    "source",
    "graph",
    "files",
    "settings notices printable progress_bar tuning",
    "errors",
]
ROW = {part: row for row, parts in enumerate(WITH_TORCH + WITHOUT_TORCH) for part in parts.split()}
MODULES = sorted(path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or not path.name.startswith("__"))


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_down():
    upward = [
        (str(path.relative_to(PACKAGE)), ".".join(name))
        for path in MODULES
        for name in imports_of(path)
        if name[0] == "graphsum" and name[1:] and ROW.get(name[1], 0) < ROW[part_of(path)]
    ]
    assert upward == []


def test_only_the_config_imports_the_baselines():
    others = [path for path in MODULES if "baselines" not in path.relative_to(PACKAGE).parts]
    importers = {path for path in others for name in imports_of(path) if name[1:3] == ["models", "baselines"]}
    assert importers == {PACKAGE / "models" / "config.py"}


def test_the_core_has_no_torch():
    core = [path for path in MODULES if ROW[part_of(path)] >= len(WITH_TORCH)]
    assert len(core) > 50
    assert [path.name for path in core if any(name[0].startswith("torch") for name in imports_of(path))] == []


@pytest.mark.parametrize("arguments", [["mine", "a.py", "--output", "a.jsonl"], ["score", "a.py", "a.py"]])
def test_commands_without_a_model_import_no_torch(arguments, tmp_path):
    (tmp_path / "a.py").write_text('def add(a, b):\n    """Add up two whole numbers."""\n    return a + b\n')
    command = [sys.executable, "-X", "importtime", "-m", "graphsum", *arguments]
    imported = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr.split()
    assert "numpy" in imported or "sacrebleu" in imported
    assert "torch" not in imported


def test_parsing_workers_import_no_torch():
    code = "import sys, graphsum.examples.rows, graphsum.source.source_files; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_layers_and_their_benchmark_need_no_numba_and_no_parser():
    missing = "sys.modules.update(dict.fromkeys(['numba', 'pydantic', 'tokenizers', 'tree_sitter']))"
    layer = "layers(TreeRelations()(Batch.from_data_list(ast_trees(2, 50))))['ASTTransConv, scatter']()()"
    code = f"import sys; {missing}; from benchmarks.attention import *; print(len({layer}[0]))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=PACKAGE.parent, text=True).strip() == "100"
