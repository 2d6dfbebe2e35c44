"""What training needs of a network, whatever its task."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor, nn
from torch_geometric.nn import Linear

from graphsum.graph.graph import Graph
from graphsum.models.batch import GraphBatch
from graphsum.models.collating import collate
from graphsum.models.config import ModelConfig
from graphsum.text.vocabulary import Vocabulary


class Loss(NamedTuple):
    """A batch's loss.

    Attributes:
        total: What training minimizes, summed over the targets.
        nll: The negative log-likelihood of each target, [T]. In a text, each piece is a target.
    """

    total: Tensor
    nll: Tensor


class ParameterGroups(NamedTuple):
    """A module's parameters, each once, by how an optimizer treats them.

    A checkpoint finds a parameter's optimizer state by its position here, so the order must not change.

    Attributes:
        linear: The matrices of linear layers. They decay, and Muon updates them.
        recurrent: The matrices of LSTMs, which are treated in the same way.
        embeddings: They decay, and AdamW updates them.
        others: Biases, gains and the rest. AdamW updates them, without decay.
    """

    linear: list[Tensor]
    recurrent: list[Tensor]
    embeddings: list[Tensor]
    others: list[Tensor]


class Trainable(nn.Module):
    """A module that tells the optimizers how to treat its parameters."""

    def parameter_groups(self) -> ParameterGroups:
        """Group the parameters. By default, an embedding is a parameter whose name ends in `table`."""
        linear = [module.weight for module in self.modules() if isinstance(module, nn.Linear | Linear)]
        lstms = [module for module in self.modules() if isinstance(module, nn.LSTM)]
        recurrent = [weight for lstm in lstms for weight in lstm.parameters() if weight.dim() == 2]
        matrices = {*linear, *recurrent}
        rest = {name: weight for name, weight in self.named_parameters() if weight not in matrices}
        return ParameterGroups(
            linear=list(dict.fromkeys(linear)),  # a tied matrix is updated once
            recurrent=list(dict.fromkeys(recurrent)),
            embeddings=[weight for name, weight in rest.items() if name.endswith("table")],
            others=[weight for name, weight in rest.items() if not name.endswith("table")],
        )


class Network(Trainable):
    """The weights that a run learns and a model folder keeps.

    Attributes:
        config: The settings that it was built from.
    """

    config: ModelConfig

    @property
    def width(self) -> int:
        """The width of its states."""
        return self.config.width

    def pretrained_weights(self) -> dict[str, Tensor] | None:
        """The `state_dict` with which a new run starts, if that is not the random one."""
        return None

    def collate(
        self, graphs: Sequence[Graph], vocabulary: Vocabulary, targets: Sequence[Sequence[int]] = ()
    ) -> GraphBatch:
        """Pack preprocessed graphs, and optionally the ids of the targets of each, into a batch.

        A subclass may add fields or read other pieces. Batch sizes and length limits are worked out from
        `batch`, `node_kind`, `piece_id` and `piece_node`.
        """
        return collate(graphs, vocabulary, targets)

    def check(self, graph: Graph, vocabulary: Vocabulary) -> None:
        """Raise an `InputError` if the network cannot read a preprocessed graph."""

    def cuts(self, graph: Graph, vocabulary: Vocabulary) -> bool:
        """Whether the network reads only the start of a preprocessed graph."""
        return False

    def graphs_per_batch(self, num_nodes: int) -> int:
        """How many graphs of this size may share a batch outside training."""
        return sys.maxsize

    def pieces_per_pass(self) -> int | None:
        """How many padded pieces one backward pass may hold, if there is a limit. A larger batch takes several."""
        return None

    def transform(self, batch: GraphBatch) -> GraphBatch:
        """Add what is costly to compute, such as relations, to a batch of its final size. This runs on the CPU."""
        return batch

    def embed(self, batch: GraphBatch) -> list[Tensor]:
        """Each graph's states, [states, width], for `Model.embed`."""
        raise NotImplementedError
