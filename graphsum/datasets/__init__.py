"""Public data sets, files to cached graphs, and graphs to batched tensors."""

from graphsum.datasets.batching import batches_by_size
from graphsum.datasets.config import DataFile
from graphsum.datasets.graph_dataset import GraphDataset
from graphsum.datasets.public import AMR, POJ104, TLCodeSum, WebNLG
from graphsum.models.collating import collate
from graphsum.source.preprocessing import Preprocessing

__all__ = [
    "AMR", "POJ104", "DataFile", "GraphDataset", "Preprocessing", "TLCodeSum", "WebNLG", "batches_by_size", "collate",
]  # fmt: skip
