"""Files of records as a PyG dataset."""

import copy
import hashlib
import itertools
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from torch_geometric.data import Data, Dataset

from graphsum.datasets.alike_fields import AlikeFields
from graphsum.datasets.columns import cached_columns, default_cache
from graphsum.datasets.config import DataFile
from graphsum.errors import InputError
from graphsum.examples import AnyTask, TextConfig
from graphsum.examples.rows import COLUMNS, example_rows
from graphsum.files.parallel import parallel_map
from graphsum.files.reading import opened, rereadable
from graphsum.formats.cache_rows import digest
from graphsum.formats.code_records import summaries_file
from graphsum.formats.reading import check_text_language, data_files, read_records
from graphsum.formats.records import Record
from graphsum.graph.encoding import from_bytes
from graphsum.graph.graph import Graph
from graphsum.source.languages import LANGUAGES, language_of
from graphsum.source.preprocessing import Preprocessing
from graphsum.transforms.conversion import Graphs, to_data, to_graphs, unbatched


class GraphDataset(Dataset):
    """One preprocessed graph for each record, in the files' order. Code with a syntax error stays, and is marked.

    The files are parsed once. The result is cached under a key made of their content and the settings.
    A record's own fields come along. Where only others have one, it is empty, or NaN for a number. One that PyG
    could not join, such as an `x` that some records lack, is a list in every graph.

    Args:
        files: Files or folders in any format that graphsum reads, or `DataFile`s. A source file is one record, and a
            record that has neither a text nor a label gets its subfolder's name as its `label`.
        language: For code that does not name its own.
        cache_folder: By default, graphsum's folder in the user's cache.
        workers: How many processes parse.
        task: A config's `task`, to get the examples that it makes of the records.

    Attributes:
        is_source: Whether any of the files is source code.
        left_out: How many files, folders and records gave no example, by reason.
    """

    def __init__(
        self,
        files: str | Path | Sequence[str | Path | DataFile],
        language: str | None = None,
        preprocessing: Preprocessing = Preprocessing(),  # noqa: B008 (it is immutable)
        cache_folder: Path | None = None,
        workers: int | None = None,
        transform: Any = None,
        task: AnyTask = TextConfig(),  # noqa: B008
    ) -> None:
        super().__init__(transform=transform)
        entries = [files] if isinstance(files, str | Path) else files
        self.files = [entry if isinstance(entry, DataFile) else DataFile(path=Path(entry)) for entry in entries]
        self.files = [_rereadable(file) for file in self.files]
        self._preprocessing = preprocessing
        self.task = task
        self._reopen = partial(
            GraphDataset, self.files, language, cache_folder=cache_folder, workers=workers, task=task
        )
        found = [data_files(file.path, language, file.format, bool(file.targets)) for file in self.files]
        self._paths_by_file = [each.paths for each in found]
        self._paths = list(itertools.chain.from_iterable(self._paths_by_file))
        self.left_out = Counter[str]()
        for each in found:
            self.left_out.update({f"{reason} (left out)": count for reason, count in each.skipped.items()})
        self.content_key = digest(list(map(_describe, self.files, self._paths_by_file)))
        layouts = [
            (file.path.is_dir() and file.path.absolute().name, _names(file, paths), file.format)
            for file, paths in zip(self.files, self._paths_by_file, strict=True)
        ]
        settings = preprocessing.model_dump(exclude={"max_target_length", "plain_targets"})
        key = digest([self.content_key, layouts, language, settings, task.model_dump(), _parser_key()])
        folder = Path(cache_folder or default_cache()).expanduser() / key
        self.is_source = any(map(_is_source, self.files, self._paths_by_file))
        chunk = 8 if self.is_source else 128
        rows = parallel_map(partial(example_rows, task, preprocessing), self._records(language), workers, chunk)
        self._columns = cached_columns(folder, COLUMNS, itertools.chain.from_iterable(rows))

    def len(self) -> int:
        """The number of examples in the files."""
        return len(self._columns.flat["fingerprint"])

    def get(self, index: int) -> Data:
        """The preprocessed graph of a record, by its row in the files."""
        graph = self._graph(index)
        graph.fields = self._alike_fields.of(graph)
        return to_data(graph)

    def with_preprocessing(self, preprocessing: Preprocessing) -> "GraphDataset":
        """The same examples, read again under other settings."""
        if preprocessing == self._preprocessing:
            return self
        return self._reopen(preprocessing=preprocessing, transform=self.transform)[list(self.indices())]

    def count_inputs(self) -> int:
        """The number of records or functions, of each of which a task may have made several examples."""
        return int(np.count_nonzero(self.metadata("version") == 0))

    def without_repeats(self) -> "GraphDataset":
        """Of the records that have the same graph, only the first. Code may differ in layout and comments."""
        keys = np.stack([self.metadata("fingerprint"), self.metadata("version")], axis=1)
        usable = np.flatnonzero(self.metadata("num_targets"))
        first = usable[np.unique(keys[usable], axis=0, return_index=True)[1]]
        result = self[np.setdiff1d(np.arange(len(self)), np.setdiff1d(usable, first))]
        result.left_out = self.left_out + Counter({"repeats (left out)": self.count_inputs() - result.count_inputs()})
        return result

    def for_evaluation(self) -> "GraphDataset":
        """Without the further versions of a graph, which later epochs of training take in place of its second."""
        return self[np.flatnonzero(self.metadata("version") < 2)]

    def graph(self, index: int) -> Graph:
        """An example as graphsum itself reads it, without `transform`."""
        return self._graph(self.indices()[index])

    def graphs(self) -> Iterator[Graph]:
        """Every example, as `graph` gives it."""
        return map(self._graph, self.indices())

    def metadata(self, name: str) -> np.ndarray:
        """A number for each example, without loading it: `num_nodes`, `num_input_nodes`, `num_references`,
        `fingerprint`, `syntax_error`, `truncated`, or a hash of its `language`, `file`, `project` or `references`."""
        return self._columns.flat[name][np.asarray(self.indices(), np.int64)]

    def fingerprints(self) -> np.ndarray:
        """Two hashes of each example's input, [examples, 2]: of its graph, and of its code as written if it has any."""
        of_graph = self.metadata("fingerprint")
        of_code = self.metadata("code_fingerprint")
        return np.stack([of_graph, np.where(of_code, of_code, of_graph)], axis=1)

    def cached(self, key: object, compute: Callable[[], str]) -> str:
        """What a pass over these examples gives. It is kept with them, under a `key` of all else that it depends on."""
        if not os.access(self._columns.folder, os.W_OK):
            return compute()

        def rows() -> Iterator[dict[str, np.ndarray]]:
            yield {"text": np.frombuffer(compute().encode(), np.uint8)}

        folder = self._columns.folder / digest([key, np.asarray(self.indices()).tolist()])
        return cached_columns(folder, {"text": "u1"}, rows()).flat["text"].tobytes().decode()

    @cached_property
    def _alike_fields(self) -> AlikeFields:
        rows = np.unique(self._columns.flat["field_layouts"], return_index=True)[1]
        return AlikeFields([self._graph(row) for row in rows])

    def _graph(self, row: int) -> Graph:
        graph = from_bytes(self._columns.get("graph", row).tobytes())
        graph.origin = f"{self._paths[self._columns.flat['file_number'][row]]}{graph.origin}"
        return graph

    def _records(self, language: str | None) -> Iterator[tuple[int, Path, Record]]:
        check_text_language([(file.path, file.format) for file in self.files if not file.targets], language)
        number = {path: number for number, path in enumerate(self._paths)}
        for file, paths in zip(self.files, self._paths_by_file, strict=True):
            count = 0
            records = read_records(file.path, language, file.targets, file.format, self.task.writes_text, paths)
            for count, (path, record) in enumerate(records, 1):
                if count > file.start:
                    yield number[path], path, record
                if count == file.stop:
                    break
            if count <= file.start or count < (file.stop or 0):
                wanted = f"rows {file.start} to {file.stop or 'the end'}"
                raise InputError(f"holds {count} records, but {wanted} were asked for", file.path)


def graphs_for(preprocessing: Preprocessing, graphs: Graphs, reads_features: bool = False) -> list[Graph]:
    """A caller's graphs for a model. A data set is read again, since it may have split or cut what the model does not.

    Other graphs are taken as they are. With `reads_features`, they may have `x` in place of `node_token`.
    """
    if not isinstance(graphs, GraphDataset):
        return to_graphs(_with_blank_tokens(graphs) if reads_features else graphs)
    if graphs.transform is None:
        return list(graphs.with_preprocessing(preprocessing).graphs())
    converted = to_graphs(graphs)  # a transform may well expect the steps that its data set was given
    return to_graphs(graphs.with_preprocessing(preprocessing)) if any(each.is_code for each in converted) else converted


def _with_blank_tokens(graphs: Graphs) -> Iterable[Data]:
    for data in unbatched(graphs):
        if isinstance(data, Data) and "node_token" not in data and data.x is not None:
            data = copy.copy(data)
            data.x = data.x.to_dense()
            data.node_token = [""] * len(data.x)
        yield data


def _rereadable(file: DataFile) -> DataFile:
    return file.model_copy(update={"path": rereadable(file.path), "targets": tuple(map(rereadable, file.targets))})


def _is_source(file: DataFile, paths: list[Path]) -> bool:
    return file.format == "source" or (not file.format and not file.targets and any(map(language_of, paths[:1])))


def _names(file: DataFile, paths: list[Path]) -> list[str]:
    """The files' names in their folder, from which labels and splits follow."""
    return ["/".join(path.parts[len(file.path.parts) :]) or path.name for path in paths]


def _describe(file: DataFile, paths: list[Path]) -> object:
    usual = (summaries_file(path) for path in paths)
    hashes = []
    for path in (*paths, *(file.targets or [path for path in usual if path and path.exists()])):
        with opened(path) as content:
            hashes.append(hashlib.file_digest(content, "sha256").hexdigest())
    return hashes + (_names(file, paths) if _is_source(file, paths) else []), file.start, file.stop


@cache
def _parser_key() -> str:
    """Changes with the grammars and with any of graphsum's own code, wherever in the package that lies."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    grammars = sorted({name.partition(":")[0] for language in LANGUAGES.values() for name in language.grammars})
    versions = [version(name) for name in ("penman", "tree_sitter", *grammars)]
    return digest([[path.read_text("utf-8") for path in sources], versions])
