"""Files of records as a PyG dataset."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data, Dataset

from graphsum.datasets.columns import cached_columns, default_cache
from graphsum.datasets.config import DataFile, Preprocessing
from graphsum.datasets.fingerprint import code_fingerprint, fingerprint
from graphsum.datasets.parallel import parallel_map
from graphsum.errors import InputError
from graphsum.files.reading import opened, rereadable
from graphsum.io.code_records import CodeRecord, summaries_file
from graphsum.io.formats import Record, check_text_language, data_files, read_records
from graphsum.source.languages import LANGUAGES

_TENSORS = {"edge_index": "<i4", "node_kind": "u1", "node_position": "<i4"}
# One number for each example. From `language` to `references` they are hashes, or 0 where a record has none.
_FACTS = {
    "fingerprint": "<i8",
    "code_fingerprint": "<i8",
    "language": "<i8",
    "file": "<i8",
    "project": "<i8",
    "references": "<i8",
    "num_references": "<i4",
    "syntax_error": "?",
    "truncated": "?",
}
_COLUMNS = {"text": "u1", **_TENSORS, **_FACTS}


class GraphDataset(Dataset):
    """One preprocessed graph for each record, in the files' order. Code with a syntax error stays, and is marked.

    The files are parsed once. The result is cached under a key made of their content and the settings.

    Args:
        files: Files or folders in any format that graphsum reads, or `DataFile`s.
        language: For code that does not name its own.
        cache_folder: By default, graphsum's folder in the user's cache.
        workers: How many processes parse.
    """

    def __init__(
        self,
        files: str | Path | Sequence[str | Path | DataFile],
        language: str | None = None,
        preprocessing: Preprocessing = Preprocessing(),  # noqa: B008 (it is immutable)
        cache_folder: Path | None = None,
        workers: int | None = None,
        transform: Any = None,
    ) -> None:
        super().__init__(transform=transform)
        entries = [files] if isinstance(files, str | Path) else files
        self.files = [entry if isinstance(entry, DataFile) else DataFile(path=Path(entry)) for entry in entries]
        self.files = [_rereadable(file) for file in self.files]
        self._paths = [path for file in self.files for path in data_files(file.path)]
        self.content_key = _digest([_describe(file) for file in self.files])
        layouts = [path.name for path in self._paths], [file.format for file in self.files]
        settings = preprocessing.model_dump(exclude={"max_target_length", "plain_targets"})
        key = _digest([self.content_key, layouts, language, settings, _parser_key()])
        folder = Path(cache_folder or default_cache()).expanduser() / key
        rows = parallel_map(partial(_row, preprocessing), self._records(language), workers, chunk=128)
        self._columns = cached_columns(folder, _COLUMNS, rows)

    def len(self) -> int:
        return len(self._columns.flat["fingerprint"])

    def get(self, index: int) -> Data:
        fields = json.loads(self._columns.get("text", index).tobytes())
        file_number, place = fields.pop("origin")
        graph = Data(num_nodes=len(fields["node_token"]), origin=f"{self._paths[file_number]}{place}", **fields)
        edges, kinds, positions = (torch.from_numpy(self._columns.get(key, index).astype(np.int64)) for key in _TENSORS)
        graph.edge_index, graph.node_position = edges.view(2, len(edges) // 2), positions
        if len(kinds):
            graph.node_kind = kinds
        return graph

    def facts(self, name: str) -> np.ndarray:
        """A number for each example, without loading it: `num_nodes`, `num_references`, `fingerprint`,
        `syntax_error`, `truncated`, or a hash of its `language`, `file`, `project` or `references`."""
        values = self._columns.lengths("node_position") if name == "num_nodes" else self._columns.flat[name]
        return values[np.asarray(self.indices(), np.int64)]

    def fingerprints(self) -> np.ndarray:
        """Two hashes of each example's input, [examples, 2]: of its graph, and of its code as written if it has any."""
        of_graph = self.facts("fingerprint")
        of_code = self.facts("code_fingerprint")
        return np.stack([of_graph, np.where(of_code, of_code, of_graph)], axis=1)

    def _records(self, language: str | None) -> Iterator[tuple[int, Record]]:
        check_text_language([(file.path, file.format) for file in self.files if not file.targets], language)
        number = {path: number for number, path in enumerate(self._paths)}
        for file in self.files:
            count = 0
            for count, (path, record) in enumerate(read_records(file.path, language, file.targets, file.format), 1):
                if count > file.start:
                    yield number[path], record
                if count == file.stop:
                    break
            if count <= file.start or count < (file.stop or 0):
                wanted = f"rows {file.start} to {file.stop or 'the end'}"
                raise InputError(f"holds {count} records, but {wanted} were asked for", file.path)


def _rereadable(file: DataFile) -> DataFile:
    return file.model_copy(update={"path": rereadable(file.path), "targets": tuple(map(rereadable, file.targets))})


def _row(preprocessing: Preprocessing, item: tuple[int, Record]) -> dict[str, np.ndarray]:
    file_number, record = item
    whole = preprocessing.parse(record)
    graph = preprocessing.graph(whole)
    names = ("node_token", "edge_token", "references", "name", "is_sentence")
    fields = {name: graph[name] for name in names if name in graph}
    text = json.dumps(fields | {"origin": (file_number, record.place)}, separators=(",", ":"))
    language = record.language if isinstance(record, CodeRecord) else ""
    facts = {
        # The same whatever the model reads, since a split may follow from it.
        "fingerprint": fingerprint(record.graph() if preprocessing.all_tokens else whole),
        "code_fingerprint": code_fingerprint(record.code, language) if isinstance(record, CodeRecord) else 0,
        "language": name_hash(language),
        "references": name_hash("\n".join(record.references)),
        "file": name_hash(record.file and f"{record.project}\n{record.file}"),
        "project": name_hash(record.project),
        "num_references": len(record.references),
        "syntax_error": graph.get("syntax_error", False),
        "truncated": graph.get("truncated", False),
    }
    return {
        "text": np.frombuffer(text.encode(), np.uint8),
        **{name: np.asarray(graph.get(name, ())) for name in _TENSORS},
        **{name: np.array(value) for name, value in facts.items()},
    }


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def name_hash(name: str) -> int:
    return int(_digest(name)[:15], 16) if name else 0


def _describe(file: DataFile) -> object:
    paths = data_files(file.path)
    usual = (summaries_file(path) for path in paths)
    hashes = []
    for path in (*paths, *(file.targets or [path for path in usual if path and path.exists()])):
        with opened(path) as content:
            hashes.append(hashlib.file_digest(content, "sha256").hexdigest())
    return hashes, file.start, file.stop


@cache
def _parser_key() -> str:
    """Changes with the grammars and with any of graphsum's own code, wherever in the package that lies."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    grammars = sorted({name.partition(":")[0] for language in LANGUAGES.values() for name in language.grammars})
    versions = [metadata.version(name) for name in ("penman", "tree_sitter", *grammars)]
    return _digest([[path.read_text("utf-8") for path in sources], versions])
