import numpy as np
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.transforms.attributes import each_graph
from graphsum.transforms.forest import parents, take_nodes


class AddEnclosingName(BaseTransform):
    """Give a function's tree the name of the class or function around it, as its root's last subtree.

    The name comes from `qualified_name`. A tree that has none around it stays as it is. The two new nodes
    belong to the signature, and have empty spans at the function's start.
    """

    def forward(self, data: Data) -> Data:
        if isinstance(data, Batch):
            return each_graph(self, data)
        scopes = getattr(data, "qualified_name", "").removesuffix(getattr(data, "name", ""))
        name, count = scopes.removesuffix(".").rpartition(".")[2], data.num_nodes
        if not name or count == 1:
            return data
        # Two copies of the last leaf carry a user's own attributes along.
        data = take_nodes(data, parents(data), np.append(np.arange(count), [count - 1] * 2))
        data.node_token[count:] = "enclosing_name", name
        data.edge_index[0, -2:] = torch.tensor([0, count])
        data.node_kind[count:] = torch.tensor([0, 1])
        data.node_position[count:] = torch.tensor([1, 2])
        data.node_span[count:] = data.node_span[0, 0]
        data.signature_mask[count:] = True
        return data
