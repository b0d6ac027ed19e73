"""Protocols, grids of runs and the run store. The public names are `dglsize`'s too."""

from dglsize.studies.rewiring_study import compare_rewirings
from dglsize.studies.strategies import Strategy
from dglsize.studies.study import train

__all__ = ["Strategy", "compare_rewirings", "train"]
