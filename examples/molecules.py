"""`GraphTransformerEncoder` on molecules with bond types: is a molecule a ketone, with a C=O bond?

The molecules are made up here, in the layout of OGB's. All have the same atoms and one double bond, so only the bonds
can tell. For real ones, take `[from_ogb(*pair) for pair in ogb.graphproppred.GraphPropPredDataset("ogbg-molhiv")]`.
"""

import random

import torch
import torch.nn.functional as F
from torch_geometric.loader import DataLoader
from torch_geometric.nn import global_mean_pool

from graphsum.io import from_ogb
from graphsum.nn import GraphTransformerEncoder
from graphsum.transforms import ShortestPaths

CARBON, OXYGEN = 5, 7  # OGB counts the elements from 0
SINGLE, DOUBLE = 0, 1
ELEMENTS = 119
BOND_TYPES = 5
CHAIN = 6


def molecule():
    """A chain of carbons with an oxygen on an inner one. The double bond is the oxygen's, or else in the chain."""
    bonds = [(atom, atom + 1) for atom in range(CHAIN - 1)] + [(random.randrange(1, CHAIN - 1), CHAIN)]
    is_ketone = random.random() < 0.5
    double = bonds[-1] if is_ketone else random.choice(bonds[:-1])
    sources, targets = zip(*bonds, strict=True)
    graph = {
        "num_nodes": CHAIN + 1,
        "node_feat": [[element] + [0] * 8 for element in [CARBON] * CHAIN + [OXYGEN]],
        "edge_index": [sources + targets, targets + sources],
        "edge_feat": [[DOUBLE if bond == double else SINGLE, 0, 0] for bond in bonds + bonds],
    }
    return from_ogb(graph, label=[float(is_ketone)])


random.seed(0)
torch.manual_seed(0)
paths = ShortestPaths(max_length=4)  # reads edge_role, the bond types
train_loader = DataLoader([paths(molecule()) for _ in range(128)], batch_size=32, shuffle=True)
test_loader = DataLoader([paths(molecule()) for _ in range(64)], batch_size=64)


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = torch.nn.Embedding(ELEMENTS, 32)
        self.encoder = GraphTransformerEncoder(
            num_roles=BOND_TYPES,
            channels=32,
            num_layers=2,
            feed_forward_channels=64,
            heads=4,
            relation_channels=32,
            dropout=0.0,
            role_features=True,
        )
        self.classifier = torch.nn.Linear(32, 1)

    def forward(self, data):
        x = self.embedding(data.x[:, 0])
        x = self.encoder(x, data.pair_index, data.pair_labels)
        return self.classifier(global_mean_pool(x, data.batch))


model = Net()
optimizer = torch.optim.Adam(model.parameters(), lr=0.003)
for _ in range(10):
    for data in train_loader:
        optimizer.zero_grad()
        F.binary_cross_entropy_with_logits(model(data), data.y).backward()
        optimizer.step()

(data,) = test_loader
accuracy = ((model(data) > 0) == data.y).float().mean()
print(f"Test accuracy: {accuracy:.2f}")
