"""A trained model that names functions."""

from collections.abc import Sequence
from typing import Any

from graphsum.examples.names import NamePredictionConfig
from graphsum.graph.graph import Graph
from graphsum.inference.model import Model
from graphsum.inference.predictor import Details, Predictor
from graphsum.models import Generator


class NamingModel(Predictor[Generator], Model):
    """Writes the words of each function's name. Its preprocessing hides the name that the function has."""

    task = NamePredictionConfig()

    def describe(self, graph: Graph, details: Details) -> str:
        return f"{graph.name}: {details['prediction']}" if graph.name else details["prediction"]

    def _details(self, graphs: Sequence[Graph], decoding: dict[str, Any]) -> list[Details]:
        beams = self.search(graphs, **decoding)
        return [{"prediction": best.text, "score": best.json_score, "cut": best.cut} for best, *_ in beams]
