"""Where in its input a model found each word that it wrote."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import scatter

from graphsum.datasets import collate
from graphsum.graph.graph import Graph
from graphsum.inference.model import Model
from graphsum.models.embedding import pieces_in_view
from graphsum.models.sequences import shifted
from graphsum.text.pieces import END


class Explanation(NamedTuple):
    graph: Graph  # as the model read it
    words: list[str]
    attention: Tensor  # [words, nodes]: that of the decoder's last layer, averaged over heads and a word's pieces
    copied: Tensor  # [words, nodes]: the highest probability that a piece of the word was copied from the node


@torch.no_grad()
def explain(model: Model, data: Data) -> Explanation:
    """Generate a text for a graph, and trace each of its words back to the nodes."""
    network = model.network
    words = model.generate(data)[0].split()
    graph = model.preprocessing.apply(model.given(data)[0])
    spellings = [model.vocabulary.encode(word) for word in words]
    table, ids = network.target_table, [*(id_ for spelling in spellings for id_ in spelling), END]
    batch = network.encoder.transform(collate([graph], model.vocabulary, [ids])).to(table.device)
    encoded, memory = network.encode(batch)
    previous, packing = shifted(batch.target_id, batch.target_length)
    states, attention = network.decoder.attending(F.embedding(previous, table), packing, memory)
    copied = network.output.copy_shares(states, table, memory, batch.target_id)

    node = batch.piece_node[pieces_in_view(encoded, batch)[0]].cpu()
    word = torch.repeat_interleave(torch.tensor([len(spelling) for spelling in spellings], dtype=torch.long))
    attention, copied = (scatter(each[:-1].cpu(), node, 1, graph.num_nodes) for each in (attention[0], copied))
    return Explanation(
        graph, words, scatter(attention, word, 0, len(words), "mean"), scatter(copied, word, 0, len(words), "max")
    )
