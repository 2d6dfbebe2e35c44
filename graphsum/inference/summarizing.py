"""Source code on its way to a model, and a function's summary on its way out."""

from typing import Any, Literal

from graphsum.errors import InputError
from graphsum.graph.graph import Graph
from graphsum.inference.hypothesis import Hypothesis
from graphsum.source.code_graphs import code_graph


def parse_sources(
    source: str | list[str], language: str, on_error: Literal["raise", "keep"], all_tokens: bool
) -> list[Graph]:
    """The tree of one function, or of each in a list. An error in a list gives the index."""
    graphs = []
    for number, text in enumerate([source] if isinstance(source, str) else source):
        place = f"source[{number}]"
        try:
            graph = code_graph(text, language, on_error, all_tokens)
            if not text.strip():
                raise InputError("there is no code to summarize")
        except InputError as error:
            raise InputError(error.cause, None if isinstance(source, str) else place, error.line) from None
        graph.origin = graph.name or place
        graphs.append(graph)
    return graphs


def summary_record(function: Graph, summary: Hypothesis) -> dict[str, Any]:
    """One object of `graphsum summarize --json`."""
    return {
        **{key: function.fields[key].value for key in ("path", "line", "end_line")},
        "name": function.name,
        "qualified_name": function.qualified_name,
        "language": function.fields["language"].value,
        "summary": summary.text,
        "score": summary.json_score,
        "cut": summary.cut,
        "documented": function.fields["documented"].value,
        "truncated": function.truncated,
        "syntax_error": function.syntax_error,
    }
