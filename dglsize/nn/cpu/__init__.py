"""The primitives of `ops` as compiled loops, in a fixed order of work.

Numba's cache watches only the file of a loop, not the files that it calls into. After a change to
one of these, delete this folder's `__pycache__`.
"""
