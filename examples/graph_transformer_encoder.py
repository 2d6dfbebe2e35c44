"""`GraphTransformerEncoder` on plain PyG graphs with `edge_type`: does a ring have an edge of type 1 next to one of
type 2? Every node has the same input, so only the labels along paths can tell."""

import torch
import torch.nn.functional as F
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import global_mean_pool

from graphsum.nn import GraphTransformerEncoder
from graphsum.transforms import ShortestPaths

NODES = 6


def ring():
    nodes = torch.arange(NODES)
    edge_type = torch.zeros(NODES, dtype=torch.long)
    is_adjacent = torch.randint(2, (1,))
    first = torch.randint(NODES, (1,))
    edge_type[first] = 1
    edge_type[(first + 2 - is_adjacent) % NODES] = 2
    edge_index = torch.stack([nodes, nodes.roll(-1)])
    return Data(x=torch.ones(NODES, dtype=torch.long), edge_index=edge_index, edge_type=edge_type, y=is_adjacent)


torch.manual_seed(0)
paths = ShortestPaths(max_length=3, global_node=True)
train_loader = DataLoader([paths(ring()) for _ in range(256)], batch_size=32, shuffle=True)
test_loader = DataLoader([paths(ring()) for _ in range(64)], batch_size=64)


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = torch.nn.Embedding(2, 32)  # the global node has 0
        self.encoder = GraphTransformerEncoder(
            num_roles=3, channels=32, num_layers=2, feed_forward_channels=64, heads=4, relation_channels=32, dropout=0.0
        )
        self.classifier = torch.nn.Linear(32, 2)

    def forward(self, data):
        x = self.embedding(data.x)
        x = self.encoder(x, data.pair_index, data.pair_labels)
        return self.classifier(global_mean_pool(x, data.batch))


model = Net()
optimizer = torch.optim.Adam(model.parameters(), lr=0.003)
for _ in range(10):
    for data in train_loader:
        optimizer.zero_grad()
        F.cross_entropy(model(data), data.y).backward()
        optimizer.step()

(data,) = test_loader
accuracy = (model(data).argmax(dim=1) == data.y).float().mean()
print(f"Test accuracy: {accuracy:.2f}")
