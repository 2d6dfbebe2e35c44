"""Files to cached graphs, and graphs to batched tensors."""

from graphsum.datasets.batching import batches_by_size, collate
from graphsum.datasets.config import DataFile, Preprocessing
from graphsum.datasets.graph_dataset import GraphDataset

__all__ = ["DataFile", "GraphDataset", "Preprocessing", "batches_by_size", "collate"]
