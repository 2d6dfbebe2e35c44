"""A trained model that looks for a misused variable in each function."""

from collections.abc import Sequence
from pathlib import Path

import torch

from graphsum.examples.misuse import NAMES, USE_IS_READ, USE_NAME, USE_PLACE, VariableMisuseConfig
from graphsum.graph.graph import Graph
from graphsum.inference.predictor import Details, HeadModel
from graphsum.models.heads.pointer import Pointers
from graphsum.source.languages import language_of


class MisuseModel(HeadModel):
    """Names each function's most suspect read. That is its prediction if a misuse is more likely than none."""

    task = VariableMisuseConfig()

    def place(self, graph: Graph, details: Details) -> str:
        path = graph.origin.rpartition(":")[0]
        line = details["prediction"] and details["prediction"]["line"]
        return f"{path}:{line}" if line and language_of(Path(path)) else graph.origin

    def describe(self, graph: Graph, details: Details) -> str:
        found = details["prediction"]
        if found is None:
            verdict = "no misuse"
        else:
            verdict = f"{found['variable']} on line {found['line']} should be {found['repair']}"
            verdict += f" ({details['probability']:.0%})"
        return f"{graph.name}: {verdict}" if graph.name else verdict

    def _choose(self, graph: Graph, by_member: Sequence[Pointers]) -> Details:
        names = graph.fields[NAMES].value
        name = torch.from_numpy(graph.fields[USE_NAME].value)
        if len(name.unique()) < 2 or not graph.fields[USE_IS_READ].value.any():
            return {"prediction": None, "probability": 0.0, "suspect": None}
        use = int(torch.stack([each.location for each in by_member]).logsumexp(0).argmax())
        logits = torch.stack([each.key @ each.query[use] for each in by_member])
        by_use = logits.masked_fill(name == name[use], -torch.inf).softmax(1).mean(0)
        repair = int(torch.bincount(name, by_use).argmax())
        node, start, end, line = graph.fields[USE_PLACE].value[use].tolist()
        suspect = {
            "variable": names[name[use]],
            "repair": names[repair],
            "node": node,
            "span": [start, end],
            "line": line or None,
        }
        probability = 1 - float(torch.stack([each.correct for each in by_member]).exp().mean())
        return {"prediction": suspect if probability > 0.5 else None, "probability": probability, "suspect": suspect}
