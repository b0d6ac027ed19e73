"""From a catalog name or a file to DGL graphs, labels and splits."""

from dglsize.data.dataset import Dataset
from dglsize.data.loading import load
from dglsize.data.splits import Split, read_split, size_split

__all__ = ["Dataset", "Split", "load", "read_split", "size_split"]
