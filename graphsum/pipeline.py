"""A trained model: raw input in, text out."""

import copy
import itertools
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias, overload

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data

from graphsum.datasets import Preprocessing, batches_by_size, collate
from graphsum.datasets.batching import parts_by_pieces
from graphsum.datasets.source_files import parse_files
from graphsum.datasets.vocabulary import Vocabulary
from graphsum.errors import InputError
from graphsum.hardware import resolve_device
from graphsum.io import from_code
from graphsum.io.formats import read_records
from graphsum.model_folder import ModelFolder, SavedConfig
from graphsum.models import DecodingConfig, GraphToSequence
from graphsum.models.encoders.custom import source_code
from graphsum.models.search import Hypothesis, beam_search
from graphsum.notices import warn_of_graphs, warn_of_unseen_labels
from graphsum.tensor_files import first_non_finite
from graphsum.transforms.attributes import edges_of
from graphsum.transforms.edge_labels import label_attributes

_BATCH_SIZE = 64
_CPU_BATCH_NODES = 4096  # more would cost memory and gain no speed
_CPU_BATCH_PIECES = 16_384  # with padding
_GPU_BATCH_PIECES = 65_536
_WINDOW = 512  # graphs that are sorted by size together, before their results come in order

Graphs: TypeAlias = Data | Iterable[Data]


class Model:
    """A network with its vocabulary and preprocessing. `graphsum.load` gives one.

    Attributes:
        members: The networks that generate together. All but an ensemble have just `network`.
    """

    def __init__(
        self, network: GraphToSequence, vocabulary: Vocabulary, preprocessing: Preprocessing, decoding: DecodingConfig
    ) -> None:
        self.members, self.vocabulary = [network.eval()], vocabulary
        self.preprocessing, self.decoding = preprocessing, decoding

    @property
    def network(self) -> GraphToSequence:
        if len(self.members) > 1:
            raise InputError("an ensemble can only generate: load its models one by one for this")
        return self.members[0]

    @classmethod
    def load_ensemble(cls, folders: Sequence[str | Path], device: str = "auto", trust_code: bool = False) -> "Model":
        """Models that decode together, with the first one's decoding settings."""
        first, *others = (cls.load(folder, device, trust_code) for folder in folders)
        for folder, other in zip(folders[1:], others, strict=True):
            if (other.vocabulary.to_json(), other.preprocessing) != (first.vocabulary.to_json(), first.preprocessing):
                cause = f"its vocabulary or preprocessing differs from that of {folders[0]}"
                raise InputError(f"{cause}: an ensemble's models need the same data and settings for those", folder)
            first.members += other.members
        return first

    @classmethod
    def load(cls, folder: str | Path, device: str = "auto", trust_code: bool = False) -> "Model":
        found = ModelFolder.find(folder)
        config, vocabulary = found.config(), found.vocabulary()
        if (encoder := config.model.encoder).name == "custom" and not trust_code:
            cause = f"loading would run the encoder {encoder.source}: allow that with --trust-code or trust_code=True"
            raise InputError(cause, found.path)
        network = found.network(config.model, vocabulary).to(resolve_device(device))
        return cls(network, vocabulary, config.preprocessing, config.decoding)

    def save(self, folder: str | Path, dtype: torch.dtype = torch.float32) -> None:
        """Write a model folder. `torch.float16` halves its size, and it still runs in float32."""
        config = SavedConfig(preprocessing=self.preprocessing, model=self.network.config, decoding=self.decoding)
        own = self.network.state_dict()
        weights = {name: weight.to(dtype) if weight.is_floating_point() else weight for name, weight in own.items()}
        if (name := first_non_finite(weights)) and own[name].isfinite().all():
            raise InputError(f"the weight {name} is too large for {dtype}: save the model in torch.float32")
        ModelFolder(folder).write(config, self.vocabulary, weights, source_code(self.network.encoder))

    @overload
    def summarize(
        self, source: str, language: str, on_error: Literal["raise", "keep"] = ..., **decoding: Any
    ) -> str: ...
    @overload
    def summarize(
        self, source: list[str], language: str, on_error: Literal["raise", "keep"] = ..., **decoding: Any
    ) -> list[str]: ...
    def summarize(
        self, source: str | list[str], language: str, on_error: Literal["raise", "keep"] = "raise", **decoding: Any
    ) -> str | list[str]:
        """The summary of a function, or a list of them for a list. Keywords override the decoding settings."""
        graphs = []
        for number, text in enumerate([source] if isinstance(source, str) else source):
            try:
                graphs.append(from_code(text, language, on_error, self.preprocessing.all_tokens))
                if not text.strip():
                    raise InputError("there is no code to summarize")
            except InputError as error:
                raise InputError(
                    error.cause, None if isinstance(source, str) else f"source[{number}]", error.line
                ) from None
        texts = self.generate(graphs, **decoding)
        return texts[0] if isinstance(source, str) else texts

    def summarize_files(
        self,
        paths: Iterable[str | Path],
        language: str | None = None,
        undocumented: bool = False,
        on_unreadable: Callable[[InputError], object] | None = None,
        skipped: Counter[str] | None = None,
        workers: int | None = 1,
        **decoding: Any,
    ) -> Iterator[dict[str, Any]]:
        """A result for each function in some files, in order, with the fields of `graphsum summarize --json`.

        Args:
            undocumented: Leave out functions that have a doc comment.
            on_unreadable: Gets the error of a file that cannot be read, which is otherwise raised.
            skipped: Counts the functions that are left out.
            workers: How many processes parse. None means one for each core.
        """

        def graphs() -> Iterator[Data]:
            for file in parse_files(
                [Path(path) for path in paths], self.preprocessing, language, undocumented, workers
            ):
                if file.error:
                    if on_unreadable is None:
                        raise file.error
                    on_unreadable(file.error)
                if skipped is not None:
                    skipped.update(file.left_out)
                functions = list(file.graphs())
                self.check(functions)
                yield from functions

        for graph, beam in self.search_in_parts(graphs(), **decoding):
            yield {
                **{key: graph[key] for key in ("path", "line", "end_line", "name", "qualified_name", "language")},
                "summary": beam[0].text,
                "score": beam[0].json_score,
                "cut": beam[0].cut,
                **{key: graph[key] for key in ("documented", "truncated", "syntax_error")},
            }

    def generate(self, graphs: Graphs, n_best: int | None = None, **decoding: Any) -> list[Any]:
        """A text for each graph, in order. With `n_best`, a list of that many `Hypothesis` for each, best first.

        A `GraphsumWarning` tells of code that was cut, of a text that was cut, and of unseen edge labels.
        """
        decoding = self._widened(decoding, 1 if n_best is None else n_best)
        prepared = [self.preprocessing.graph(graph) for graph in _as_list(graphs)]
        self.check(prepared)
        warn_of_unseen_labels(self.unseen_labels(prepared))
        is_truncated = [bool(graph.get("truncated", False)) for graph in prepared]
        warn_of_graphs(is_truncated, f"the code was cut to preprocessing.max_nodes, {self.preprocessing.max_nodes:,}")
        results = self.search(prepared, **decoding)
        warn_of_graphs([beam[0].cut for beam in results], "the text was cut at decoding.max_length")
        return [hypotheses[:n_best] if n_best else hypotheses[0].text for hypotheses in results]

    def generate_file(
        self, path: str | Path, n_best: int = 1, language: str | None = None, **decoding: Any
    ) -> Iterator[tuple[Data, list[Hypothesis]]]:
        """Each record of a file or folder as the model read it, with its best texts. A bad record is refused first."""
        decoding, graphs = self._widened(decoding, n_best), []
        for file, record in read_records(Path(path), language, needs_references=False):
            graphs.append(self.preprocessing.graph(self.preprocessing.parse(record)))
            graphs[-1].origin = f"{file}{record.place}"
        self.check(graphs)
        return ((graph, beam[:n_best]) for graph, beam in self.search_in_parts(graphs, **decoding))

    def search_in_parts(self, graphs: Iterable[Data], **decoding: Any) -> Iterator[tuple[Data, list[Hypothesis]]]:
        """Each preprocessed and checked graph with its beam, in order. Only some are in memory at a time."""
        remaining = iter(graphs)
        while window := list(itertools.islice(remaining, _WINDOW)):
            yield from zip(window, self.search(window, **decoding), strict=True)

    def search(self, graphs: Sequence[Data], **decoding: Any) -> list[list[Hypothesis]]:
        """The beam of each graph, for graphs that are already preprocessed and checked."""
        config = self.decoding.changed(**decoding)
        detokenize = _detokenizer(config.detokenize) if config.detokenize else str

        def to_text(ids: list[int]) -> str:
            return detokenize(self.vocabulary.decode(ids))

        results: list[list[Hypothesis]] = [[] for _ in graphs]
        for rows, members in self._batches(graphs):
            for row, beam in zip(rows, beam_search(members, config, to_text, self.vocabulary.spelling), strict=True):
                results[row] = beam
        return results

    @torch.no_grad()
    def embed(
        self, graphs: Graphs, pool: Literal["mean"] | None = None, max_nodes: int | None = None
    ) -> Tensor | list[Tensor]:
        """For each whole graph, the states of its preprocessed nodes, or of a baseline's tokens or paths.

        Args:
            pool: With `"mean"`, the result is one tensor of each graph's mean state, [graphs, width].
            max_nodes: Cut each syntax tree to this size, as `Truncate` does. Another graph that is larger is refused.
        """
        if pool not in (None, "mean"):
            raise InputError(f"pool must be None or 'mean', not {pool!r}")
        prepared = self._prepared_to_embed(graphs, max_nodes)
        warn_of_unseen_labels(self.unseen_labels(prepared))
        states: dict[int, Tensor] = {}
        for rows, members in self._batches(prepared):
            batch = members[0][1]
            found, _, node = self.network.encode(batch)[0]
            parts = found.cpu().split(torch.bincount(batch.batch if node is None else batch.batch[node]).tolist())
            states.update(zip(rows, (part.mean(0) if pool else part for part in parts), strict=True))
        ordered = [states[row] for row in range(len(prepared))]
        if pool is None:
            return ordered
        return torch.stack(ordered) if ordered else torch.zeros(0, self.network.config.width)

    def check(self, graphs: Iterable[Data]) -> None:
        """Refuse, by its name, the first of some preprocessed graphs that an encoder cannot read."""
        for number, graph in enumerate(graphs):
            self._check(graph, _name(graph, number))

    def _check(self, graph: Data, name: str) -> None:
        labels = self.vocabulary.labels
        knows_only_code = bool(labels["types"]) and not labels["roles"]
        if knows_only_code and graph.get("edge_token"):
            raise InputError("the model learned from source code, and this graph has labelled edges", name)
        if "node_kind" in graph and not labels["types"]:
            raise InputError("this is source code, and the model learned from other graphs", name)
        for network in self.members:
            if network.encoder.needs_check(graph.num_nodes, "node_kind" in graph):
                roles = torch.tensor(self.vocabulary.edge_roles(graph), dtype=torch.long)
                edges = {"edge_index": edges_of(graph), "edge_role": roles}
                network.encoder.check(Data(num_nodes=graph.num_nodes, origin=name, **edges))

    def unseen_labels(self, graphs: Iterable[Data]) -> Counter[str]:
        """How many edges of some preprocessed graphs have each label that training never saw."""
        counts: Counter[str] = Counter()
        for graph in graphs:
            counts.update(self.vocabulary.unseen_labels(graph))
        return counts

    def _prepared_to_embed(self, graphs: Graphs, max_nodes: int | None) -> list[Data]:
        if max_nodes is not None and max_nodes < 1:
            raise InputError(f"max_nodes must be at least 1, not {max_nodes}")
        limit = max_nodes or sys.maxsize
        preprocessing = self.preprocessing.model_copy(update={"max_nodes": limit})
        prepared = [preprocessing.graph(graph) for graph in _as_list(graphs)]
        for number, graph in enumerate(prepared):
            is_code = "node_kind" in graph
            if not is_code and graph.num_nodes > limit:
                cause = f"has {graph.num_nodes:,} nodes, more than max_nodes, and only syntax trees can be cut"
                raise InputError(cause, _name(graph, number))
            try:
                self._check(graph, _name(graph, number))
            except InputError as error:
                if is_code and self.vocabulary.labels["types"] and graph.num_nodes > self.preprocessing.max_nodes:
                    raise InputError(f"{error.cause}: cut the tree with embed's max_nodes", error.path) from None
                raise
        return prepared

    def _widened(self, decoding: dict[str, Any], n_best: int) -> dict[str, Any]:
        if n_best < 1:
            raise InputError(f"n_best must be at least 1, not {n_best}")
        return decoding | {"beam": max(self.decoding.changed(**decoding).beam, n_best)}

    def _batches(self, graphs: Sequence[Data]) -> Iterator[tuple[list[int], list[tuple[GraphToSequence, Data]]]]:
        sizes, device = np.array([graph.num_nodes for graph in graphs]), self.members[0].embedding.table.device
        for alike in batches_by_size(sizes, _BATCH_SIZE):
            largest = int(sizes[alike].max())
            limit = min(network.encoder.graphs_per_batch(largest) for network in self.members)
            limit = min(limit, max(1, _CPU_BATCH_NODES // largest)) if device.type == "cpu" else limit
            for rows in np.split(alike, range(limit, len(alike), limit)):
                whole = collate([graphs[row] for row in rows], self.vocabulary)
                parts = parts_by_pieces(whole, _CPU_BATCH_PIECES if device.type == "cpu" else _GPU_BATCH_PIECES)
                for part in parts:
                    batch = whole if len(parts) == 1 else collate([graphs[row] for row in rows[part]], self.vocabulary)
                    members = [(net, net.encoder.transform(copy.copy(batch)).to(device)) for net in self.members]
                    yield rows[part].tolist(), members


@cache
def _detokenizer(language: str) -> Callable[[str], str]:
    from sacremoses import MosesDetokenizer  # slow to import, and few models need it

    moses = MosesDetokenizer(language)
    return lambda text: moses.detokenize(text.split(), unescape=False)


def _as_list(graphs: Graphs) -> list[Data]:
    listed = (
        graphs.to_data_list() if isinstance(graphs, Batch) else [graphs] if isinstance(graphs, Data) else list(graphs)
    )
    for number, graph in enumerate(listed):
        if not isinstance(graph, Data) or not 0 < len(getattr(graph, "node_token", ())) == graph.num_nodes:
            raise InputError(f"graph {number} is not a Data with one node_token for each node, as graphsum.io makes")
        _check_edge_labels(graph, number)
    return listed


def _check_edge_labels(graph: Data, number: int) -> None:
    """A trained model knows labels by their text, so it would ignore those in tensors."""
    tokens = graph.get("edge_token")
    count = edges_of(graph).size(1)
    if tokens is not None and len(tokens) != count:
        raise InputError(f"has {count} edges, but {len(tokens)} labels in edge_token", _name(graph, number))
    ignored = label_attributes(graph) + (["edge_role"] if count and tokens is None and "edge_role" in graph else [])
    if ignored and not any(tokens or ()):
        cause = f"a model does not read {ignored[0]}: delete it, or set edge_token to each edge's label as text"
        raise InputError(cause, _name(graph, number))


def _name(graph: Data, number: int) -> str:
    return graph.get("origin") or graph.get("name") or f"graph {number}"
