"""Which structural statistics change with graph size?"""

from dglsize.shift.contrast import size_shift

__all__ = ["size_shift"]
