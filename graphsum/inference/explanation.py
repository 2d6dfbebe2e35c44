"""Where in its input a model found each word that it wrote."""

import itertools
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import scatter

from graphsum.errors import InputError
from graphsum.graph.graph import Graph
from graphsum.inference.model import Model
from graphsum.models import GraphToSequence
from graphsum.models.embedding import pieces_in_view
from graphsum.models.sequences import shifted


class Explanation(NamedTuple):
    """A generated text, with the nodes that each word attended to and was copied from."""

    graph: Graph  # as the model read it
    words: list[str]
    attention: Tensor  # [words, nodes]: that of the decoder's last layer, averaged over heads and a word's pieces
    copied: Tensor  # [words, nodes]: the highest probability that a piece of the word was copied from the node


@torch.no_grad()
def explain(model: Model, data: Data) -> Explanation:
    """Generate a text for a graph, and trace each of its words back to the nodes."""
    network = model.network
    if not isinstance(network, GraphToSequence):
        raise InputError("attention is drawn only for a model that writes text and has no pretrained backbone")
    (text,) = model.generate(data)
    words = text.split()
    graph = model.preprocessing.apply(model.to_graphs(data)[0])
    spellings = [model.vocabulary.encode(word) for word in words]
    ids = [*itertools.chain(*spellings), model.vocabulary.special_ids.end]
    table = network.target_table
    batch = network.transform(network.collate([graph], model.vocabulary, [ids])).to(table.device)
    encoded, memory = network.encode(batch)
    previous, packing = shifted(batch.target_id, batch.target_length)
    states, attention = network.decoder.attending(F.embedding(previous, table), packing, memory)
    copied = network.output.copy_shares(states, table, memory, batch.target_id)

    pieces, _ = pieces_in_view(encoded, batch)
    node = batch.piece_node[pieces].cpu()
    word = torch.repeat_interleave(torch.tensor([len(spelling) for spelling in spellings], dtype=torch.long))

    def by_word_and_node(by_piece: Tensor, reduce: str) -> Tensor:
        by_node = scatter(by_piece[:-1].cpu(), node, dim=1, dim_size=graph.num_nodes)  # without the end mark
        return scatter(by_node, word, dim_size=len(words), reduce=reduce)

    return Explanation(graph, words, by_word_and_node(attention[0], "mean"), by_word_and_node(copied, "max"))
