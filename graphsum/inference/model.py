"""A trained model: raw input in, text out."""

import copy
import itertools
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from graphsum.datasets import Preprocessing, batches_by_size, collate
from graphsum.datasets.batching import parts_by_pieces
from graphsum.errors import InputError
from graphsum.formats.reading import graph_from, read_records
from graphsum.graph.graph import Graph
from graphsum.hardware import resolve_device
from graphsum.inference.model_folder import ModelFolder, SavedConfig
from graphsum.inference.search import Hypothesis, beam_search
from graphsum.inference.tensor_files import first_non_finite
from graphsum.models import DecodingConfig, GraphBatch, GraphToSequence
from graphsum.models.encoders.custom import source_code
from graphsum.notices import warn_of_graphs, warn_of_unseen_labels
from graphsum.source.code_graphs import code_graph
from graphsum.source.source_files import parse_files
from graphsum.text.vocabulary import Vocabulary
from graphsum.transforms.conversion import Graphs, to_data, to_graphs
from graphsum.transforms.edge_labels import refuse_labels_in_tensors

_BATCH_SIZE = 64
_CPU_BATCH_NODES = 4096  # more would cost memory and gain no speed
_CPU_BATCH_PIECES = 16_384  # with padding
_GPU_BATCH_PIECES = 65_536
_WINDOW = 512  # graphs that are sorted by size together, before their results come in order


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
        if config.model.encoder.name == "custom":
            config.model.encoder.check_loading(found.path, trust_code)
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
                graphs.append(code_graph(text, language, on_error, self.preprocessing.all_tokens))
                graphs[-1].origin = graphs[-1].name or f"source[{number}]"
                if not text.strip():
                    raise InputError("there is no code to summarize")
            except InputError as error:
                raise InputError(
                    error.cause, None if isinstance(source, str) else f"source[{number}]", error.line
                ) from None
        texts = self._generate(graphs, None, decoding)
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

        def graphs() -> Iterator[Graph]:
            for file in parse_files(
                [Path(path) for path in paths], self.preprocessing, language, undocumented, workers
            ):
                if file.error:
                    if on_unreadable is None:
                        raise file.error
                    on_unreadable(file.error)
                if skipped is not None:
                    skipped.update(file.left_out)
                self.check(file.functions)
                yield from file.functions

        for graph, beam in self.search_in_parts(graphs(), **decoding):
            yield {
                **{key: graph.fields[key].value for key in ("path", "line", "end_line")},
                "name": graph.name,
                "qualified_name": graph.qualified_name,
                "language": graph.fields["language"].value,
                "summary": beam[0].text,
                "score": beam[0].json_score,
                "cut": beam[0].cut,
                "documented": graph.fields["documented"].value,
                "truncated": graph.truncated,
                "syntax_error": graph.syntax_error,
            }

    def generate(self, graphs: Graphs, n_best: int | None = None, **decoding: Any) -> list[Any]:
        """A text for each graph, in order. With `n_best`, a list of that many `Hypothesis` for each, best first.

        A `GraphsumWarning` tells of code that was cut, of a text that was cut, and of unseen edge labels.
        """
        return self._generate(self.given(graphs), n_best, decoding)

    def preprocess(self, graph: Data) -> Data:
        """The graph as the model reads it: split, cut or a Levi graph. Doing this again changes nothing."""
        return to_data(self.preprocessing.apply(self.given(graph)[0]))

    def given(self, graphs: Graphs) -> list[Graph]:
        """A caller's graphs. Only a custom encoder reads edge labels in tensors, so for any other they are refused."""
        converted = to_graphs(graphs)
        if all(network.config.encoder.name != "custom" for network in self.members):
            refuse_labels_in_tensors(converted)
        return converted

    def _generate(self, graphs: Sequence[Graph], n_best: int | None, decoding: dict[str, Any]) -> list[Any]:
        decoding = self._widened(decoding, 1 if n_best is None else n_best)
        prepared = [self.preprocessing.apply(graph) for graph in graphs]
        self.check(prepared)
        warn_of_unseen_labels(self.unseen_labels(prepared))
        is_truncated = [graph.truncated for graph in prepared]
        warn_of_graphs(is_truncated, f"the code was cut to preprocessing.max_nodes, {self.preprocessing.max_nodes:,}")
        results = self.search(prepared, **decoding)
        warn_of_graphs([beam[0].cut for beam in results], "the text was cut at decoding.max_length")
        return [hypotheses[:n_best] if n_best else hypotheses[0].text for hypotheses in results]

    def generate_file(
        self, path: str | Path, n_best: int = 1, language: str | None = None, **decoding: Any
    ) -> Iterator[tuple[Graph, list[Hypothesis]]]:
        """Each record of a file or folder as the model read it, with its best texts. A bad record is refused first."""
        decoding, graphs = self._widened(decoding, n_best), []
        for file, record in read_records(Path(path), language, needs_references=False):
            graphs.append(self.preprocessing.apply(graph_from(file, record, self.preprocessing.all_tokens)))
        self.check(graphs)
        return ((graph, beam[:n_best]) for graph, beam in self.search_in_parts(graphs, **decoding))

    def search_in_parts(self, graphs: Iterable[Graph], **decoding: Any) -> Iterator[tuple[Graph, list[Hypothesis]]]:
        """Each preprocessed and checked graph with its beam, in order. Only some are in memory at a time."""
        remaining = iter(graphs)
        while window := list(itertools.islice(remaining, _WINDOW)):
            yield from zip(window, self.search(window, **decoding), strict=True)

    def search(self, graphs: Sequence[Graph], **decoding: Any) -> list[list[Hypothesis]]:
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

    def check(self, graphs: Iterable[Graph]) -> None:
        """Refuse, by its name, the first of some preprocessed graphs that an encoder cannot read."""
        labels = self.vocabulary.labels
        knows_only_code = bool(labels["types"]) and not labels["roles"]
        for graph in graphs:
            if knows_only_code and any(graph.edge_token or ()):
                raise InputError("the model learned from source code, and this graph has labelled edges", graph.origin)
            if graph.is_code and not labels["types"]:
                raise InputError("this is source code, and the model learned from other graphs", graph.origin)
            for network in self.members:
                network.encoder.check(graph, self.vocabulary.edge_roles(graph))

    def unseen_labels(self, graphs: Iterable[Graph]) -> Counter[str]:
        """How many edges of some preprocessed graphs have each label that training never saw."""
        counts: Counter[str] = Counter()
        for graph in graphs:
            counts.update(self.vocabulary.unseen_labels(graph))
        return counts

    def _prepared_to_embed(self, graphs: Graphs, max_nodes: int | None) -> list[Graph]:
        if max_nodes is not None and max_nodes < 1:
            raise InputError(f"max_nodes must be at least 1, not {max_nodes}")
        limit = max_nodes or sys.maxsize
        preprocessing = self.preprocessing.model_copy(update={"max_nodes": limit})
        prepared = [preprocessing.apply(graph) for graph in self.given(graphs)]
        for graph in prepared:
            if not graph.is_code and graph.num_nodes > limit:
                cause = f"has {graph.num_nodes:,} nodes, more than max_nodes, and only syntax trees can be cut"
                raise InputError(cause, graph.origin)
            try:
                self.check([graph])
            except InputError as error:
                is_known_code = graph.is_code and self.vocabulary.labels["types"]
                if is_known_code and graph.num_nodes > self.preprocessing.max_nodes:
                    raise InputError(f"{error.cause}: cut the tree with embed's max_nodes", error.path) from None
                raise
        return prepared

    def _widened(self, decoding: dict[str, Any], n_best: int) -> dict[str, Any]:
        if n_best < 1:
            raise InputError(f"n_best must be at least 1, not {n_best}")
        return decoding | {"beam": max(self.decoding.changed(**decoding).beam, n_best)}

    def _batches(self, graphs: Sequence[Graph]) -> Iterator[tuple[list[int], list[tuple[GraphToSequence, GraphBatch]]]]:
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
