"""A trained model of any task but text: graphs or files in, one prediction for each out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import torch

from graphsum.errors import InputError, errors_at
from graphsum.examples.inputs import inputs_of
from graphsum.formats.reading import read_records
from graphsum.graph.graph import Graph
from graphsum.inference.trained_model import AnyNetwork, TrainedModel
from graphsum.models.heads.base import Head
from graphsum.transforms.conversion import Graphs

Details: TypeAlias = dict[str, Any]  # plain JSON values: the `prediction`, and how sure the model is


class Predictor(TrainedModel[AnyNetwork], ABC):
    """A model that gives one prediction for each graph. `graphsum.load` gives one for every task but `text`."""

    def predict(self, graphs: Graphs, details: bool = False) -> list[Any]:
        """Predict for each graph, in order. Labels on the graphs are not read, and the graphs are not changed.

        | Task | A prediction |
        | --- | --- |
        | `classification` | the label, as a string or a number like those in training |
        | `node-classification` | a list with a label for each node as it was given, or None for one that was cut |
        | `variable-misuse` | None for correct code, or a dict with `variable`, `repair`, `node`, `span` and `line` |
        | `name-prediction` | the words of the name, in lower case |

        Args:
            graphs: One `Data`, a `Batch`, or several `Data`.
            details: Give a dict for each graph, with the `prediction` and its `probability`.

        Examples:
            >>> graphsum.load("runs/classification").predict([from_code("int main() {}", "cpp")])  # doctest: +SKIP
            ['17']
        """
        given = self.to_graphs(graphs, self.task.input_preprocessing(self.preprocessing))
        found = [each for _, each in self.predict_in_parts(self._prepare(list(map(self._as_input, given))))]
        return found if details else [each["prediction"] for each in found]

    def predict_file(
        self, path: str | Path, language: str | None = None, on_unreadable: Callable[[InputError], object] | None = None
    ) -> Iterator[tuple[Graph, Details]]:
        """Each graph of a file or folder as the model read it, with the details of its prediction.

        Args:
            path: Records or source code. A model of functions finds those in a source file, and knows their lines.
            language: For code that names none.
            on_unreadable: Gets the error of a folder's source file that cannot be read, which is otherwise raised.
        """
        graphs = []
        for file, record in read_records(Path(path), language, needs_references=False):
            if record.unreadable and on_unreadable:
                on_unreadable(InputError(record.unreadable, file))
                continue
            for source in inputs_of(self.task, file, record, self.preprocessing.all_tokens):
                graphs.append(self.preprocessing.apply(self._as_input(source.graph)))
        self.check(graphs)
        return self.predict_in_parts(graphs)

    def predict_in_parts(self, graphs: Iterable[Graph], **decoding: Any) -> Iterator[tuple[Graph, Details]]:
        """Each preprocessed and checked input with its details, in order. Only some are in memory at a time."""
        for window in self._windows(graphs):
            yield from zip(window, self._details(window, decoding), strict=True)

    def place(self, graph: Graph, details: Details) -> str:
        """The file and the line that a prediction is about."""
        return graph.origin

    def describe(self, graph: Graph, details: Details) -> str:
        """A prediction as one line of text."""
        return str(details["prediction"])

    @abstractmethod
    def _details(self, graphs: Sequence[Graph], decoding: dict[str, Any]) -> list[Details]: ...

    def _as_input(self, graph: Graph) -> Graph:
        with errors_at(graph.origin):
            return self.task.as_input(graph)


class HeadModel(Predictor[Head]):
    """A predictor without a decoder. The members of an ensemble choose by the mean of their probabilities."""

    @abstractmethod
    def _choose(self, graph: Graph, by_member: Sequence[Any]) -> Details:
        """Choose from what each member's `predict` gave for the graph."""

    @torch.inference_mode()
    def _details(self, graphs: Sequence[Graph], decoding: dict[str, Any]) -> list[Details]:
        if key := next((key for key, value in decoding.items() if value is not None), None):
            raise InputError(f"a model for {self.task.name} writes no text, so it has no setting {key}")
        details: list[Details] = [{}] * len(graphs)
        for rows, batches in self._batches(graphs):
            outputs = [network.predict(batch) for network, batch in zip(self.members, batches, strict=True)]
            for row, *by_member in zip(rows, *outputs, strict=True):
                details[row] = self._choose(graphs[row], by_member)
        return details

    def _refuse_text(self, *arguments: Any, **options: Any) -> NoReturn:
        raise InputError(f"this model is for {self.task.name} and writes no text: use `graphsum predict`, or `predict`")

    generate = generate_file = score = summarize = summarize_files = _refuse_text
