"""Random numbers as a hash of a key and a position.

A run's dropout then depends on neither its stack nor the device, and needs no stored mask.
"""

from typing import Any

RANGE = 2**24
_WORD = 2**32 - 1


def scramble(x: Any) -> Any:
    """A number below RANGE, from the low 32 bits of an integer or of each in an int64 tensor."""
    x = x & _WORD
    x = ((x ^ (x >> 16)) * 0x21F0AAAD) & _WORD
    x = ((x ^ (x >> 15)) * 0x735A2D97) & _WORD
    return x >> 8
