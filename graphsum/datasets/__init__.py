"""Files to cached graphs, and graphs to batched tensors."""

from graphsum.datasets.batching import batches_by_size, collate
from graphsum.datasets.code_dataset import CodeDataset
from graphsum.datasets.config import DataFile, Preprocessing

__all__ = ["CodeDataset", "DataFile", "Preprocessing", "batches_by_size", "collate"]
