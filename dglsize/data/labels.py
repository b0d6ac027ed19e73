"""From labels as a file spells them to classes 0..k-1."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np


def label_key(label: object) -> tuple[bool, float | str]:
    """What identifies and orders a label: numbers by value, then words in any letter case.

    >>> label_key("1,0") == label_key(1), label_key(" Active") == label_key("active")
    (True, True)
    """
    text = str(label).strip()
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    return (False, number) if math.isfinite(number) else (True, text.casefold())


def encode_labels(labels: Iterable[object]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each label's class, and the classes' names in sorted order.

    >>> encode_labels([1, -1, 1.0])
    (array([1, 0, 1]), ('-1', '1'))
    """
    spellings = [str(label).strip() for label in labels]
    keys = {spelling: label_key(spelling) for spelling in set(spellings)}
    names: dict[tuple[bool, float | str], str] = {}
    for spelling, _ in Counter(spellings).most_common():
        is_word, value = key = keys[spelling]
        names.setdefault(key, spelling if is_word else f"{value:.15g}")
    classes = {key: index for index, key in enumerate(sorted(names))}
    encoded = np.array([classes[keys[spelling]] for spelling in spellings], dtype=np.int64)
    return encoded, tuple(names[key] for key in classes)
