"""What a model reads."""

from torch_geometric.data import Data


class GraphBatch(Data):
    """Preprocessed graphs as one graph, with the pieces of all nodes, and of all targets, laid end to end.

    A graph's own fields are here under their names, joined as PyG joins them: tensors along their first dimension,
    and a `*_index` along its last, with the batch's node numbers.

    Attributes:
        edge_index: Each edge's source and target, [2, E].
        edge_role: The id of each edge's label, [E].
        batch: Each node's graph, [N].
        node_token: Each node's text, in a NumPy array, [N].
        node_kind: 0 for a syntax type, 1 for text and 2 for a function's name, [N].
        node_position: Each node's depth or place, [N].
        is_sentence: Whether each graph is a dependency tree, [B].
        piece_id: The pieces that spell the nodes. Each also has `piece_style`, `piece_rank` and `piece_node`.
        target_id: In training, the pieces of the texts to write, with each text's number in `target_length`.
    """
