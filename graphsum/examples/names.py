"""Examples whose text is the name of their function."""

from dataclasses import replace
from typing import Any, Literal

from graphsum.errors import InputError
from graphsum.examples.base import TaskSettings
from graphsum.graph.graph import Graph
from graphsum.graph.subtokens import SUBTOKEN
from graphsum.source.languages import LANGUAGES

_MAX_LENGTH = 32  # in pieces


class NamePredictionConfig(TaskSettings):
    """Writing the words of each function's name, which is hidden in its tree."""

    name: Literal["name-prediction"] = "name-prediction"

    metrics = ("subtoken-f1", "subtoken-precision", "subtoken-recall", "exact-match")
    target_name = "a name of its author's choice"
    writes_text = True
    reads_functions = True
    hides = ("function-name",)

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | {"decoding": {"max_length": _MAX_LENGTH}}

    def as_input(self, graph: Graph) -> Graph:
        if not graph.is_code:
            raise InputError("name prediction reads source code, and this is another graph")
        return graph

    def examples(self, graph: Graph) -> list[Graph]:
        words = " ".join(SUBTOKEN.findall(self.as_input(graph).name.removeprefix("r#"))).lower()
        return [replace(graph, references=[words] if words and not _is_named_by_rule(graph) else [])]

    def target(self, example: Graph) -> Any:
        return example.references

    def count_targets(self, example: Graph) -> int:
        return len(example.references)


def _is_named_by_rule(graph: Graph) -> bool:
    """A constructor, a destructor or an operator."""
    language = LANGUAGES.get(graph.language)
    has_name_of_class = graph.language == "cpp" and f".{graph.qualified_name}".endswith(f".{graph.name}" * 2)
    is_operator = graph.name.startswith("operator") and not graph.name.isidentifier()
    is_constructor = "constructor" in graph.node_token[0] or bool(language and graph.name in language.constructors)
    return is_constructor or has_name_of_class or is_operator or graph.name.startswith("~")
