"""Protocols, grids of runs and the run store. Public: `dglsize.train` and `dglsize.Strategy`."""

from dglsize.studies.strategies import Strategy
from dglsize.studies.study import train

__all__ = ["Strategy", "train"]
