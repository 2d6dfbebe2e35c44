"""The inputs, from Python's standard library. Nothing here depends on the version of graphsum that is timed."""

import ast
import json
import random
import sysconfig
from pathlib import Path

FUNCTIONS = 1000
_MODULES = 40
_TRAINING_EXAMPLES = 640
_VALIDATION_EXAMPLES = 64


def write_inputs(folder: Path) -> None:
    """Write functions.json, small.py, repository/, train.jsonl and valid.jsonl."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_bytes())))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    random.Random(1).shuffle(functions)

    sources = [ast.unparse(function) for function in functions[:FUNCTIONS]]
    (folder / "functions.json").write_text(json.dumps(sources), "utf-8")
    (folder / "small.py").write_text(sources[0], "utf-8")
    (folder / "repository").mkdir()
    for number in range(_MODULES):
        (folder / "repository" / f"module_{number}.py").write_text("\n\n".join(sources[number::_MODULES]), "utf-8")

    records = [
        json.dumps({"code": ast.unparse(function), "language": "python", "summary": docstring.partition("\n")[0]})
        for function in functions
        if (docstring := ast.get_docstring(function))
    ]
    (folder / "train.jsonl").write_text("\n".join(records[:_TRAINING_EXAMPLES]), "utf-8")
    (folder / "valid.jsonl").write_text("\n".join(records[-_VALIDATION_EXAMPLES:]), "utf-8")
