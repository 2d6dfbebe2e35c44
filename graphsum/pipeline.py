"""A trained model: raw input in, text out."""

import copy
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias, overload

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data

from graphsum.datasets import Preprocessing, batches_by_size, collate
from graphsum.datasets.vocabulary import Vocabulary
from graphsum.errors import InputError
from graphsum.io import from_code, read_functions
from graphsum.io.formats import read_records
from graphsum.io.text import read_text, replacing, write_text
from graphsum.models import DecodingConfig, GraphToSequence, ModelConfig
from graphsum.models.search import Hypothesis, beam_search
from graphsum.models.settings import Settings

FORMAT_VERSION = 1
CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "weights.safetensors"
BEST = "best"  # the model folder inside a run folder

_BATCH_SIZE = 64
_WINDOW = 512  # graphs that are sorted by size together, before their results come in order

Graphs: TypeAlias = Data | Iterable[Data]


class SavedConfig(Settings):
    format_version: int = FORMAT_VERSION
    preprocessing: Preprocessing
    model: ModelConfig
    decoding: DecodingConfig


def resolve_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"the device {name!r} is not available") from error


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
    def load_ensemble(cls, folders: Sequence[str | Path], device: str = "auto") -> "Model":
        """Models that decode together, with the first one's decoding settings."""
        first, *others = (cls.load(folder, device) for folder in folders)
        for folder, other in zip(folders[1:], others, strict=True):
            if (other.vocabulary.to_json(), other.preprocessing) != (first.vocabulary.to_json(), first.preprocessing):
                cause = f"its vocabulary or preprocessing differs from that of {folders[0]}"
                raise InputError(f"{cause}: an ensemble's models need the same data and settings for those", folder)
            first.members += other.members
        return first

    @classmethod
    def load(cls, folder: str | Path, device: str = "auto") -> "Model":
        folder = Path(folder).expanduser()
        folder = folder / BEST if (folder / BEST / CONFIG).exists() else folder
        if not (folder / WEIGHTS).exists():
            raise InputError("not a model folder, nor a run folder that has saved a model", folder)
        config_text, tokenizer_text = read_text(folder / CONFIG), read_text(folder / TOKENIZER)
        try:
            fields = json.loads(config_text)
            if fields["format_version"] > FORMAT_VERSION:
                raise InputError(f"has format {fields['format_version']}, which needs a newer graphsum", folder)
            config = SavedConfig.checked(fields, folder / CONFIG)
            vocabulary = Vocabulary.from_json(tokenizer_text)
            with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random numbers as they were
                network = GraphToSequence(config.model, vocabulary.sizes)
            network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
        except InputError:
            raise
        except Exception as error:  # tokenizers raises the base class
            raise InputError(f"the model folder is damaged: {' '.join(repr(error).split())[:200]}", folder) from error
        return cls(network.to(resolve_device(device)), vocabulary, config.preprocessing, config.decoding)

    def save(self, folder: str | Path) -> None:
        folder = Path(folder).expanduser()
        config = SavedConfig(preprocessing=self.preprocessing, model=self.network.config, decoding=self.decoding)
        write_text(folder / CONFIG, config.model_dump_json(indent=2) + "\n")
        write_text(folder / TOKENIZER, self.vocabulary.to_json())
        with replacing(folder / WEIGHTS) as partial:
            partial.write_bytes(safetensors.torch.save(self.network.state_dict()))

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
                graphs.append(from_code(text, language, on_error))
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
        **decoding: Any,
    ) -> Iterator[dict[str, Any]]:
        """A result for each function in some files, in order, with the fields of `graphsum summarize --json`.

        Args:
            undocumented: Leave out functions that have a doc comment.
            on_unreadable: Gets the error of a file that cannot be read, which is otherwise raised.
        """

        def graphs() -> Iterator[Data]:
            for path in paths:
                try:
                    for graph in read_functions(path, language):
                        if not (undocumented and graph.documented):
                            graph.path, graph.origin = str(path), f"{path}:{graph.line}"
                            yield self.preprocessing.graph(graph)
                except InputError as error:
                    if on_unreadable is None:
                        raise
                    on_unreadable(error)

        for graph, beam in self.search_in_parts(graphs(), **decoding):
            yield {
                **{key: graph[key] for key in ("path", "line", "end_line", "name", "qualified_name", "language")},
                "summary": beam[0].text,
                "score": beam[0].score,
                **{key: graph[key] for key in ("documented", "truncated", "syntax_error")},
            }

    def generate(self, graphs: Graphs, n_best: int | None = None, **decoding: Any) -> list[Any]:
        """A text for each graph, in order. With `n_best`, a list of that many `Hypothesis` for each, best first."""
        if n_best is not None and n_best < 1:
            raise InputError(f"n_best must be at least 1, not {n_best}")
        decoding["beam"] = max(self.decoding.changed(**decoding).beam, n_best or 1)
        results = self.search([self.preprocessing.graph(graph) for graph in _as_list(graphs)], **decoding)
        return [hypotheses[:n_best] if n_best else hypotheses[0].text for hypotheses in results]

    def generate_file(
        self, path: str | Path, n_best: int = 1, language: str | None = None, **decoding: Any
    ) -> Iterator[tuple[Data, list[Hypothesis]]]:
        """Each record of a file or folder as the model read it, with its best texts. A bad record is refused first."""
        graphs = []
        for file, record in read_records(Path(path), language):
            graphs.append(self.preprocessing.graph(record.graph()))
            graphs[-1].origin = f"{file}{record.place}"
        self.check(graphs)
        decoding["beam"] = max(self.decoding.changed(**decoding).beam, n_best)
        return ((graph, beam[:n_best]) for graph, beam in self.search_in_parts(graphs, **decoding))

    def search_in_parts(self, graphs: Iterable[Data], **decoding: Any) -> Iterator[tuple[Data, list[Hypothesis]]]:
        """Each preprocessed graph with its beam, in order. Only some are in memory at a time."""
        remaining = iter(graphs)
        while window := list(itertools.islice(remaining, _WINDOW)):
            yield from zip(window, self.search(window, **decoding), strict=True)

    def search(self, graphs: Sequence[Data], **decoding: Any) -> list[list[Hypothesis]]:
        """The beam of each graph, for graphs that are already preprocessed."""
        config = self.decoding.changed(**decoding)
        detokenize = _detokenizer(config.detokenize) if config.detokenize else str

        def to_text(ids: list[int]) -> str:
            return detokenize(self.vocabulary.decode(ids))

        results: list[list[Hypothesis]] = [[] for _ in graphs]
        for rows, members in self._batches(graphs):
            for row, beam in zip(rows, beam_search(members, config, to_text), strict=True):
                results[row] = beam
        return results

    @torch.no_grad()
    def embed(self, graphs: Graphs, pool: Literal["mean"] | None = None) -> Tensor | list[Tensor]:
        """For each graph, the states of the nodes of `preprocessing.graph(graph)`. With `pool="mean"`, one
        tensor of their means, [graphs, width]."""
        if pool not in (None, "mean"):
            raise InputError(f"pool must be None or 'mean', not {pool!r}")
        prepared = [self.preprocessing.graph(graph) for graph in _as_list(graphs)]
        states: dict[int, Tensor] = {}
        for rows, members in self._batches(prepared):
            parts = self.network.encode(members[0][1])[0].cpu().split([prepared[row].num_nodes for row in rows])
            states.update(zip(rows, (part.mean(0) if pool else part for part in parts), strict=True))
        ordered = [states[row] for row in range(len(prepared))]
        if pool is None:
            return ordered
        return torch.stack(ordered) if ordered else torch.zeros(0, self.network.config.width)

    def check(self, graphs: Iterable[Data]) -> None:
        """Refuse, by its name, the first of some preprocessed graphs that an encoder cannot read."""
        for number, graph in enumerate(graphs):
            for network in self.members:
                if network.encoder.needs_check(graph.num_nodes, "node_kind" in graph):
                    name = graph.get("origin") or graph.get("name") or f"graph {number}"
                    roles = torch.tensor(self.vocabulary.edge_roles(graph), dtype=torch.long)
                    edges = {"edge_index": graph.edge_index, "edge_role": roles}
                    network.encoder.check(Data(num_nodes=graph.num_nodes, origin=name, **edges))

    def _batches(self, graphs: Sequence[Data]) -> Iterator[tuple[list[int], list[tuple[GraphToSequence, Data]]]]:
        self.check(graphs)
        sizes, device = np.array([graph.num_nodes for graph in graphs]), self.members[0].embedding.table.device
        for alike in batches_by_size(sizes, _BATCH_SIZE):
            limit = min(network.encoder.graphs_per_batch(int(sizes[alike].max())) for network in self.members)
            for rows in np.split(alike, range(limit, len(alike), limit)):
                batch = collate([graphs[row] for row in rows.tolist()], self.vocabulary)
                yield rows.tolist(), [(net, net.encoder.transform(copy.copy(batch)).to(device)) for net in self.members]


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
    return listed
