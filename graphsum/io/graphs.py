"""AMR, dependency trees, triples, OGB's graphs and JSON records as `Data`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from torch_geometric.data import Data

from graphsum.files.reading import lines_of, read_lines, rereadable
from graphsum.formats.amr import amr_records
from graphsum.formats.dependencies import conllu_records
from graphsum.formats.json_records import json_record
from graphsum.formats.ogb import ogb_graph
from graphsum.formats.records import only
from graphsum.formats.text_languages import chosen_labels
from graphsum.formats.triples import triples_graph, webnlg_labels, webnlg_records
from graphsum.transforms.conversion import to_data


def from_amr(text: str) -> Data:
    """The graph of one AMR in PENMAN notation, with its `# ::snt` sentence in `references`.

    Each variable and each occurrence of a constant is a node, and node 0 is the top. A string loses its quotes.
    `:ARG0-of` is stored as `:ARG0` the other way round.

    Examples:
        >>> graph = from_amr("(w / want-01 :ARG0 (c / cat))")
        >>> graph.node_token, graph.edge_token
        (['want-01', 'cat'], [':ARG0'])
    """
    return to_data(only(amr_records(lines_of(text), None), "graph").graph())


def read_amr(path: str | Path) -> Iterator[Data]:
    """The graphs of a PENMAN file, as `from_amr` makes them."""
    return (to_data(record.graph()) for record in amr_records(read_lines(Path(path)), Path(path)))


def from_conllu(text: str) -> Data:
    """The tree, or forest, of one sentence: a node for each word, and an edge from each head to its dependent.

    `node_position` counts the words from 0. `references` holds the `# text` line.
    """
    return to_data(only(conllu_records(lines_of(text), None), "sentence").graph())


def read_conllu(path: str | Path) -> Iterator[Data]:
    """The sentences of a CoNLL-U or CoNLL-U Plus file, as `from_conllu` makes them."""
    return (to_data(record.graph()) for record in conllu_records(read_lines(Path(path)), Path(path)))


def from_triples(triples: Iterable[Sequence[object]]) -> Data:
    """The graph of (subject, predicate, object) triples: a node for each entity, and an edge for each triple.

    Examples:
        >>> from_triples([("Oslo", "capitalOf", "Norway")]).node_token
        ['Oslo', 'Norway']
    """
    return to_data(triples_graph(triples))


def read_webnlg(path: str | Path, language: str | None = None) -> Iterator[Data]:
    """The modified triple sets of a WebNLG file, each with its lexicalisations in `references`.

    Args:
        language: The `lang` of the texts to take, which a file with several needs. Unlabelled texts count as `en`.
    """
    file = rereadable(Path(path))
    labels = chosen_labels(webnlg_labels(file), language, file)
    return (to_data(record.graph()) for record in webnlg_records(file, labels))


def from_ogb(graph: Mapping[str, Any], label: Any = None, names: Sequence[Sequence[str]] | None = None) -> Data:
    """One of the Open Graph Benchmark's graph dictionaries, as `GraphPropPredDataset` and `smiles2graph` give them.

    `node_feat` becomes `x` and `edge_feat` becomes `edge_attr`, and other keys keep their names. Integer features
    also give `node_token` and `edge_token`, which in a molecule are the elements and the bond types. The first column
    of integer edge features is the `edge_role`. In ogbg-code2, `node_depth` is also the `node_position`.

    Args:
        label: The data set's label. Numbers become `y`, [1, tasks], and a name's sub-tokens the `references`.
        names: For the first columns of `node_feat`, the name of each id, which `node_token` then holds in place of
            the numbers. For ogbg-code2 these are the types and the attributes in its `mapping` folder.

    Examples:
        >>> atoms = [[5, 0, 3, 5, 2, 0, 1, 0, 0], [7, 0, 1, 5, 0, 0, 1, 0, 0]]
        >>> bonds = {"edge_index": [[0, 1], [1, 0]], "edge_feat": [[1, 0, 0], [1, 0, 0]]}
        >>> molecule = from_ogb({"num_nodes": 2, "node_feat": atoms, **bonds})
        >>> molecule.node_token, molecule.edge_token, molecule.edge_role
        (['C', 'O'], ['double', 'double'], tensor([1, 1]))
    """
    return to_data(ogb_graph(graph, label, names))


def from_record(record: dict[str, Any], language: str | None = None, all_tokens: bool = False) -> Data:
    """The graph of one record of the JSON layouts: a function with `code`, or a graph with `nodes` and `edges`.

    It also takes a record of DART, GEM, E2E or Hugging Face's CodeSearchNet.

    Its text is in `references`. Keys that the layouts do not use become attributes, with lists of numbers as
    tensors. Code with a syntax error has `syntax_error` set.

    Args:
        language: For code that does not name its own.
        all_tokens: As in `from_code`.

    Examples:
        >>> graph = from_record({"nodes": ["Oslo", "Norway"], "edges": [[0, 1, "in"]], "text": "Oslo.", "y": [1]})
        >>> graph.references, graph.y
        (['Oslo.'], tensor([1]))
    """
    return to_data(json_record(record, language).graph(all_tokens))
