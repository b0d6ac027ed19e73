"""The one error that bad input raises, and the checks that many entry points share."""

from collections.abc import Iterable
from numbers import Integral, Real


class InputError(ValueError):
    """The data or settings cannot be used. The message names the cause."""


def choose(name: object, choices: Iterable[str], what: str) -> str:
    """Return the choice that `name` spells, in any letter case.

    >>> choose("GCN", ["gcn", "gin"], "backbone")
    'gcn'
    """
    choices = list(choices)
    for choice in choices:
        if choice.casefold() == str(name).strip().casefold():
            return choice
    raise InputError(f"Unknown {what} {name!r}. Choose from: {', '.join(choices)}.")


def whole_number(value: object, what: str, least: int = 1) -> int:
    """Return `value` as an int, if it is a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def share(value: object, what: str) -> float:
    """Return `value` as a float, if it is at least 0 and below 1."""
    if not isinstance(value, Real) or not 0 <= float(value) < 1:
        raise InputError(f"{what} must be at least 0 and below 1, not {value!r}.")
    return float(value)
