import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.transforms.attributes import each_graph
from graphsum.transforms.extension import append_nodes


class LeviGraph(BaseTransform):
    """Make each labelled edge a node, so that a model reads its label as text and can copy from it.

    The new nodes follow the old ones, in the edges' order, and have their source's `node_position`. An edge
    labelled `source` leads into each, and one labelled `target` out of it. The old edges' attributes are dropped.
    A graph without labels stays as it is.
    """

    def forward(self, data: Data) -> Data:
        if isinstance(data, Batch):
            return each_graph(self, data)
        if not any(data.get("edge_token", ())):
            return data
        (source, target), labels, count = data.edge_index, data.edge_token, data.num_nodes
        for name in [name for name, _ in data.items() if name.startswith("edge_")]:
            del data[name]
        append_nodes(data, labels)
        middle = torch.arange(count, data.num_nodes, device=source.device)
        data.edge_index = torch.stack([torch.cat([source, middle]), torch.cat([middle, target])])
        data.edge_token = ["source"] * len(labels) + ["target"] * len(labels)
        if "node_position" in data:
            data.node_position = data.node_position.index_copy(0, middle, data.node_position[source])
        return data
