"""Files to cached graphs, and graphs to batched tensors."""

from graphsum.datasets.batching import batches_by_size
from graphsum.datasets.config import DataFile
from graphsum.datasets.graph_dataset import GraphDataset
from graphsum.models.collating import collate
from graphsum.source.preprocessing import Preprocessing

__all__ = ["DataFile", "GraphDataset", "Preprocessing", "batches_by_size", "collate"]
