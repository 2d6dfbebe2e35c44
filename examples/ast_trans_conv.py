"""`ASTTransConv` in a PyG model of your own: from which of four modules does a function come?"""

import calendar
import ftplib
import pathlib
import statistics

import torch
import torch.nn.functional as F
from torch_geometric.loader import DataLoader
from torch_geometric.nn import global_mean_pool
from torch_geometric.transforms import Compose

from graphsum.io import read_functions
from graphsum.nn import ASTTransConv
from graphsum.transforms import SplitSubtokens, TokenIds, TreeRelations, Truncate

torch.manual_seed(0)
modules = [calendar, ftplib, pathlib, statistics]
prepare = Compose([SplitSubtokens(), Truncate(100)])
trees = []
for label, module in enumerate(modules):
    for tree in read_functions(module.__file__):
        tree.y = torch.tensor([label])
        trees.append(prepare(tree))

train_trees = [tree for number, tree in enumerate(trees) if number % 4]
test_trees = trees[::4]
ids = TokenIds.fit(train_trees)
relate = Compose([ids, TreeRelations()])
train_loader = DataLoader([relate(tree) for tree in train_trees], batch_size=32, shuffle=True)
test_loader = DataLoader([relate(tree) for tree in test_trees], batch_size=len(test_trees))


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = torch.nn.Embedding(ids.num_tokens, 64)
        self.conv = ASTTransConv(64, 8)  # 8 heads of 8
        self.classifier = torch.nn.Linear(64, len(modules))

    def forward(self, data):
        x = self.embedding(data.x)
        x = x + self.conv(x, data.edge_index, data.edge_type, data.edge_distance).relu()
        return self.classifier(global_mean_pool(x, data.batch))


model = Net()
optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
for _ in range(12):
    for data in train_loader:
        optimizer.zero_grad()
        F.cross_entropy(model(data), data.y).backward()
        optimizer.step()

(data,) = test_loader
accuracy = (model(data).argmax(dim=1) == data.y).float().mean()
print(f"Test accuracy: {accuracy:.2f}")
