"""What a trained model of any task can do: read graphs, embed them, and be saved."""

import copy
import itertools
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar, cast

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Batch, Data

from graphsum.datasets import Preprocessing, batches_by_size
from graphsum.datasets.batching import parts_by_pieces
from graphsum.datasets.graph_dataset import graphs_for
from graphsum.errors import InputError
from graphsum.examples import AnyTask, TextConfig
from graphsum.graph.fingerprint import input_fingerprint, remembering
from graphsum.graph.graph import Graph
from graphsum.hardware import resolve_device
from graphsum.inference.finding import find_model
from graphsum.inference.model_card import read_training, write_card
from graphsum.inference.model_folder import ModelFolder, SavedConfig
from graphsum.inference.tensor_files import first_non_finite
from graphsum.models import DecodingConfig, Encoder, GraphBatch, Network
from graphsum.models.encoders.custom import source_code
from graphsum.notices import warn_of_graphs, warn_of_lost_characters, warn_of_unseen_labels
from graphsum.text.vocabulary import Vocabulary
from graphsum.transforms.conversion import Graphs, to_data
from graphsum.transforms.edge_labels import refuse_labels_in_tensors

_WINDOW = 512  # graphs that are sorted by size together, before their results come in order
_BATCH_SIZE = 64
_CPU_BATCH_NODES = 4096  # more would cost memory and gain no speed
_CPU_BATCH_PIECES = 16_384  # with padding
_GPU_BATCH_PIECES = 65_536
_WRITES_TEXT = "this model writes text: use `graphsum generate` or `graphsum summarize`, or the methods of those names"

AnyNetwork = TypeVar("AnyNetwork", bound=Network)


class Batches(NamedTuple):
    """Some graphs, by index, with their batch as each member of a model reads it."""

    rows: list[int]
    by_member: list[GraphBatch]


class TrainedModel(Generic[AnyNetwork]):
    """A network with its vocabulary and preprocessing.

    Attributes:
        task: What the model does, as a config's `task` section.
        members: The networks that predict together. All but an ensemble have just `network`.
        vocabulary: Maps tokens and texts to ids.
        preprocessing: What is done to a graph before the network reads it.
        decoding: The stored settings of the search.
        folders: The model folder of each member, if they were loaded.
        training_section: What its model card says of the run that made it, in Markdown.
    """

    task: ClassVar[AnyTask] = TextConfig()

    def __init__(
        self, network: AnyNetwork, vocabulary: Vocabulary, preprocessing: Preprocessing, decoding: DecodingConfig
    ) -> None:
        self.members = [network.eval()]
        self.vocabulary = vocabulary
        self.preprocessing = preprocessing
        self.decoding = decoding
        self.folders: list[Path] = []
        self.training_section = ""

    @classmethod
    def load(cls, folder: str | Path | ModelFolder, device: str = "auto", trust_code: bool = False) -> Self:
        """Load a model folder, or the best model of a run folder. A custom encoder needs `trust_code`."""
        found = folder if isinstance(folder, ModelFolder) else find_model(folder)
        config = found.config()
        if config.task != cls.task:
            raise InputError(
                f"holds a model for {config.task.name}, and one for {cls.task.name} is needed", str(folder)
            )
        vocabulary = found.vocabulary()
        if config.model.encoder.name == "custom":
            config.model.encoder.check_loading(found.path, trust_code)
        network = found.network(config, vocabulary).to(resolve_device(device))
        model = cls(cast(AnyNetwork, network), vocabulary, config.preprocessing, config.decoding)
        model.folders = [found.path.absolute()]
        model.training_section = read_training(found.path)
        return model

    @classmethod
    def load_ensemble(
        cls, folders: Sequence[str | Path | ModelFolder], device: str = "auto", trust_code: bool = False
    ) -> Self:
        """Load models that choose by the mean of their probabilities, and with the first one's settings."""
        first, *others = (cls.load(folder, device, trust_code) for folder in folders)
        for folder, other in zip(folders[1:], others, strict=True):
            if (other.vocabulary.to_json(), other.preprocessing) != (first.vocabulary.to_json(), first.preprocessing):
                cause = f"its vocabulary or preprocessing differs from that of {folders[0]}"
                raise InputError(
                    f"{cause}: an ensemble's models need the same data and settings for those", str(folder)
                )
            first.members += other.members
            first.folders += other.folders
        return first

    def predict(self, graphs: Graphs, details: bool = False) -> list[Any]:
        """A model of the task `text` refuses this. `Predictor` has it for the others."""
        raise InputError(_WRITES_TEXT)

    def predict_file(
        self, path: str | Path, language: str | None = None, on_unreadable: Callable[[InputError], object] | None = None
    ) -> Iterator[tuple[Graph, dict[str, Any]]]:
        """A model of the task `text` refuses this. `Predictor` has it for the others."""
        raise InputError(_WRITES_TEXT)

    @property
    def network(self) -> AnyNetwork:
        """The model's `torch.nn.Module`. An ensemble has several, and raises an `InputError`."""
        if len(self.members) > 1:
            raise InputError("an ensemble can only generate, score and predict: load its models one by one for this")
        return self.members[0]

    def save(self, folder: str | Path, dtype: torch.dtype = torch.float32) -> None:
        """Write a model folder with its card. `torch.float16` halves its size, and it still runs in float32."""
        config = SavedConfig(
            task=self.task, preprocessing=self.preprocessing, model=self.network.config, decoding=self.decoding
        )
        own = self.network.state_dict()
        weights = {name: weight.to(dtype) if weight.is_floating_point() else weight for name, weight in own.items()}
        if (name := first_non_finite(weights)) and own[name].isfinite().all():
            raise InputError(f"the weight {name} is too large for {dtype}: save the model in torch.float32")
        code = next((source_code(module) for module in self.network.modules() if isinstance(module, Encoder)), None)
        ModelFolder(folder).write(config, self.vocabulary, weights, code)
        parameters = sum(weight.numel() for weight in weights.values())
        write_card(Path(folder).expanduser(), config, self.vocabulary, parameters, self.training_section)

    def preprocess(self, graph: Data) -> Data:
        """The graph as the model reads it: split, cut or a Levi graph. Doing this again changes nothing."""
        if isinstance(graph, Batch):
            return Batch.from_data_list([self.preprocess(each) for each in graph.to_data_list()])
        (given,) = self.to_graphs([graph])
        result = remembering(input_fingerprint(given), self.preprocessing.apply(given))
        return to_data(result if "origin" in graph else replace(result, origin=""))

    def to_graphs(self, graphs: Graphs, preprocessing: Preprocessing | None = None) -> list[Graph]:
        """Convert a caller's `Data`. Edge labels in tensors are refused, unless a custom encoder can read them."""
        converted = graphs_for(preprocessing or self.preprocessing, graphs, not self.task.writes_text)
        if all(network.config.encoder.name != "custom" for network in self.members):
            refuse_labels_in_tensors(converted)
        return converted

    @torch.no_grad()
    def embed(
        self, graphs: Graphs, pool: Literal["mean"] | None = None, max_nodes: int | None = None
    ) -> Tensor | list[Tensor]:
        """For each whole graph, the states of its preprocessed nodes, or of a baseline's tokens or paths.

        Args:
            graphs: One `Data`, a `Batch`, or several `Data`.
            pool: With `"mean"`, the result is one tensor of each graph's mean state, [graphs, width].
            max_nodes: Cut each syntax tree to this size, as `Truncate` does. Another graph that is larger is refused.

        Examples:
            >>> import graphsum
            >>> from graphsum.io import from_code
            >>> graphsum.load().embed([from_code("x = 1", "python")], pool="mean").shape
            torch.Size([1, 256])
        """
        if pool not in (None, "mean"):
            raise InputError(f"pool must be None or 'mean', not {pool!r}")
        prepared = self._prepare_whole(graphs, max_nodes)
        states: dict[int, Tensor] = {}
        for rows, (batch, *_) in self._batches(prepared):
            for row, own in zip(rows, self.network.embed(batch), strict=True):
                states[row] = (own.mean(0) if pool else own).cpu()
        ordered = [states[row] for row in range(len(prepared))]
        if pool is None:
            return ordered
        return torch.stack(ordered) if ordered else torch.zeros(0, self.network.width)

    def check(self, graphs: Iterable[Graph]) -> None:
        """Raise an `InputError` that names the first of some preprocessed graphs that the model cannot read."""
        labels = self.vocabulary.labels
        knows_only_code = bool(labels["types"]) and not labels["roles"]
        for graph in graphs:
            if knows_only_code and any(graph.edge_token or ()):
                raise InputError("the model learned from source code, and this graph has labelled edges", graph.origin)
            if graph.is_code and not labels["types"] and not self.vocabulary.reads_anything:
                raise InputError("this is source code, and the model learned from other graphs", graph.origin)
            for network in self.members:
                network.check(graph, self.vocabulary)

    def as_read(self, graph: Graph) -> Graph:
        """A preprocessed graph, marked as `truncated` also where the network itself reads only its start."""
        is_cut = any(network.cuts(graph, self.vocabulary) for network in self.members)
        return replace(graph, truncated=True) if is_cut else graph

    def unseen_labels(self, graphs: Iterable[Graph]) -> Counter[str]:
        """How many edges of some preprocessed graphs have each label that training never saw."""
        return Counter(label for graph in graphs for label in self.vocabulary.unseen_labels(graph).elements())

    def _prepare(self, graphs: Sequence[Graph]) -> list[Graph]:
        """Preprocess and check graphs, and warn of what the model will not read."""
        prepared = [self.preprocessing.apply(graph) for graph in graphs]
        self.check(prepared)
        warn_of_unseen_labels(self.unseen_labels(prepared))
        came_cut = [graph.truncated and graph.num_nodes < self._max_nodes for graph in graphs]
        warn_of_graphs(came_cut, "the code was already cut, to fewer nodes than the model reads")
        is_truncated = [graph.truncated and not before for graph, before in zip(prepared, came_cut, strict=True)]
        warn_of_graphs(is_truncated, f"the code was cut to preprocessing.max_nodes, {self._max_nodes:,}")
        warn_of_graphs(
            [self.as_read(graph) is not graph for graph in prepared], "the code was cut to model.max_code_tokens"
        )
        return prepared

    def _prepare_whole(self, graphs: Graphs, max_nodes: int | None) -> list[Graph]:
        if max_nodes is not None and max_nodes < 1:
            raise InputError(f"max_nodes must be at least 1, not {max_nodes}")
        limit = max_nodes or sys.maxsize
        preprocessing = self.preprocessing.model_copy(update={"max_nodes": limit})
        prepared = [preprocessing.apply(graph) for graph in self.to_graphs(graphs, preprocessing)]
        for graph in prepared:
            if not graph.is_code and graph.num_nodes > limit:
                cause = f"has {graph.num_nodes:,} nodes, more than max_nodes, and only syntax trees can be cut"
                raise InputError(cause, graph.origin)
            try:
                self.check([graph])
            except InputError as error:
                is_known_code = graph.is_code and self.vocabulary.labels["types"]
                if is_known_code and graph.num_nodes > self._max_nodes:
                    raise InputError(f"{error.cause}: cut the tree with embed's max_nodes", error.path) from None
                raise
        warn_of_unseen_labels(self.unseen_labels(prepared))
        return prepared

    @staticmethod
    def _windows(graphs: Iterable[Graph]) -> Iterator[list[Graph]]:
        """The graphs in order, as many at a time as may be in memory."""
        remaining = iter(graphs)
        while window := list(itertools.islice(remaining, _WINDOW)):
            yield window

    def _batches(self, graphs: Sequence[Graph], targets: Sequence[Sequence[int]] = ()) -> Iterator[Batches]:
        """All graphs, in batches of similar size."""
        warn_of_lost_characters(self.vocabulary.lost_characters(graphs))
        for rows in self._groups(graphs, targets):
            yield from self._batches_of(rows, graphs, targets)

    @property
    def _max_nodes(self) -> int:
        return self.preprocessing.max_nodes or sys.maxsize

    @property
    def _device(self) -> torch.device:
        return next(self.members[0].parameters()).device

    def _groups(self, graphs: Sequence[Graph], targets: Sequence[Sequence[int]] = ()) -> list[np.ndarray]:
        """The indices of graphs whose nodes fit into one batch, from the smallest graphs to the largest."""
        max_nodes = _CPU_BATCH_NODES if self._device.type == "cpu" else _GPU_BATCH_PIECES
        sizes = np.array([graph.num_nodes for graph in graphs]) + ([len(ids) for ids in targets] or 0)
        groups = []
        for alike in batches_by_size(sizes, _BATCH_SIZE):
            largest = int(sizes[alike].max())
            limit = min(max(1, max_nodes // largest), *(each.graphs_per_batch(largest) for each in self.members))
            groups += np.split(alike, range(limit, len(alike), limit))
        return groups

    def _batches_of(
        self, rows: np.ndarray, graphs: Sequence[Graph], targets: Sequence[Sequence[int]] = ()
    ) -> Iterator[Batches]:
        """One group as a batch, or as several if its nodes hold too many pieces."""

        def collate_rows(rows: np.ndarray) -> GraphBatch:
            own_targets = [targets[row] for row in rows] if targets else []
            return self.members[0].collate([graphs[row] for row in rows], self.vocabulary, own_targets)

        device = self._device
        whole = collate_rows(rows)
        parts = parts_by_pieces(whole, _CPU_BATCH_PIECES if device.type == "cpu" else _GPU_BATCH_PIECES)
        for part in parts:
            batch = whole if len(parts) == 1 else collate_rows(rows[part])
            yield Batches(rows[part].tolist(), [each.transform(copy.copy(batch)).to(device) for each in self.members])

    def _may_run_side_by_side(self, groups: list[np.ndarray], graphs: Sequence[Graph]) -> bool:
        """Whether each core may take whole groups, which is faster than sharing each small product among them.

        A user's own encoder need not be safe in threads, and autocast holds only in the caller's thread.
        """
        threads = torch.get_num_threads()
        has_custom_encoder = any(network.config.encoder.name == "custom" for network in self.members)
        is_plain_cpu = self._device.type == "cpu" and not torch.is_autocast_enabled("cpu")
        if has_custom_encoder or not is_plain_cpu or len(groups) < threads:
            return False
        for rows in groups:
            largest = graphs[rows[-1]].num_nodes
            fitting = min(network.graphs_per_batch(largest) for network in self.members)
            if largest > _CPU_BATCH_NODES or fitting < threads * len(rows):  # together they would take too much memory
                return False
        return True
