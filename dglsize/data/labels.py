"""From labels as a file spells them to classes 0..k-1."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable
from numbers import Real

import numpy as np

from dglsize.errors import InputError

MAX_CLASSES = 100
_MOST_NUMBERED_CLASSES = 20
_MISSING = {"", "na", "n/a", "nan", "null", "?"}
_DASHES = {"-", "–", "−"}
_MEASUREMENT = re.compile(r"([<>]=?|[≤≥=~]?)\s*([-+−]?[.,]?\d[\d.,\s]*(?:[eE][-+]?\d+)?)")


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


def is_missing(label: object) -> bool:
    """Whether a cell is empty, says that it has no value, or holds a spreadsheet's error."""
    text = str(label).strip().casefold()
    return label is None or text in _MISSING or bool(re.fullmatch(r"#(n/a|[a-z/0]+[!?])", text))


def is_measurement(labels: Collection[str]) -> bool:
    """Whether most of these are numbers, perhaps with a qualifier as in ">10"."""
    return 2 * sum(bool(_MEASUREMENT.fullmatch(label.strip())) for label in labels) > len(labels)


class LabelReader:
    """Reads one column's cells as classes, or as measurements below or from a threshold.

    >>> reader = LabelReader(["6,5", "7", ">9"], threshold=7, source="pIC50")
    >>> reader("6,5"), reader("7"), reader(">9")
    ('<7', '>=7', '>=7')
    """

    def __init__(self, cells: Iterable[object], threshold: float | None, source: str) -> None:
        counts = Counter(str(cell).strip() for cell in cells if not is_missing(cell))
        # A dash is a class beside "+", and otherwise stands for no value.
        self._dashes = set() if "+" in counts else _DASHES
        values = set(counts) - self._dashes
        self._strays: set[str] = set()
        self.threshold = threshold
        if threshold is None:
            self._strays = _remarks(Counter({value: counts[value] for value in values}))
            _check_classes(values - self._strays, source)
            return
        if isinstance(threshold, bool) or not isinstance(threshold, Real) or math.isnan(threshold):
            raise InputError(f"The threshold must be a number, not {threshold!r}.")
        if not is_measurement(values):
            raise InputError(f"{source} does not hold numbers, so it takes no threshold.")
        self._decimal_mark: str = _decimal_mark(values, source)

    def __call__(self, cell: object) -> str:
        """The cell's label. If it has none, the error says why."""
        text = str(cell).strip()
        if is_missing(cell) or text in self._dashes:
            raise InputError("no label")
        if text in self._strays:
            raise InputError(f"the label {text!r} is not a number, as the others are")
        if self.threshold is None:
            return text
        try:
            qualifier, digits = (
                _MEASUREMENT.findall(text)[0] if is_measurement([text]) else ("", "")
            )
            grouping = "," if self._decimal_mark == "." else "."
            digits = re.sub(rf"[{grouping}\s](?=\d{{3}}(?!\d))", "", digits)
            value = float(digits.replace(self._decimal_mark, ".").replace("−", "-"))
        except ValueError:
            raise InputError(f"the label {text!r} is not a number") from None
        above = value >= self.threshold and (qualifier, value) != ("<", self.threshold)
        if qualifier[:1] in (("<", "≤") if above else (">", "≥")):
            raise InputError(f"the label {text!r} could lie on either side of the threshold")
        return f"{'>=' if above else '<'}{self.threshold:.15g}"


def _remarks(counts: Counter[str]) -> set[str]:
    """Rare words among numbered classes, which are remarks and not further classes."""
    words = {value for value in counts if label_key(value)[0]}
    rare = sum(counts[word] for word in words) < counts.total() / 10
    return words if rare and len(counts) - len(words) > 1 else set()


def _check_classes(values: set[str], source: str) -> None:
    keys = set(map(label_key, values))
    fractions = sum(not is_word and float(value) % 1 != 0 for is_word, value in keys)
    if (
        is_measurement(values)
        and len(keys) > 2
        and (fractions or len(keys) > _MOST_NUMBERED_CLASSES)
    ):
        raise InputError(
            f"{source} holds a numeric endpoint, with {len(keys):,} different values. Give "
            "--threshold to divide it into two classes."
        )
    if len(keys) > MAX_CLASSES:
        raise InputError(f"{source} has {len(keys):,} values; the limit is {MAX_CLASSES} classes.")


def _decimal_mark(values: set[str], source: str) -> str:
    """The column's decimal mark, from the numbers in which a mark cannot be grouping thousands."""
    numbers = [match[2] for match in map(_MEASUREMENT.fullmatch, sorted(values)) if match]
    unclear = [n for n in numbers if re.fullmatch(r"[-+−]?[1-9]\d{0,2}([.,]\d{3})+", n)]
    marks = {re.findall("[.,]", n)[-1] for n in set(numbers) - set(unclear) if re.search("[.,]", n)}
    if len(marks) > 1:
        raise InputError(f"{source} mixes decimal points and decimal commas. Use one of them.")
    if not marks and (commas := [number for number in unclear if "," in number]):
        raise InputError(
            f"In {source[0].lower()}{source[1:]}, the comma of {commas[0]} could mark decimals or "
            "thousands. Write the numbers with decimal points, and without grouping."
        )
    return marks.pop() if marks else "."
