"""The files of a dataset's folder or zip, read into memory. Nothing is unpacked to disk."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
import pandas as pd

from dglsize.data.files import check_size, decode, open_zip, unpacked
from dglsize.errors import InputError


class Members:
    """The files below a folder or in a zip, found by how their names end, in any letter case."""

    def __init__(self, source: Path | IO[bytes]) -> None:
        openers: dict[str, Callable[[], IO[bytes]]]
        if isinstance(source, Path) and source.is_dir():
            files = (path for path in source.rglob("*") if path.is_file())
            openers = {
                path.relative_to(source).as_posix(): partial(io.FileIO, path) for path in files
            }
        else:
            archive = open_zip(source)
            openers = {name: partial(archive.open, name) for name in archive.namelist()}
        # macOS adds a hidden twin of every file to the zips that it makes.
        self._openers = {
            name: opener
            for name, opener in openers.items()
            if not PurePosixPath(name).name.startswith(".")
        }

    def find(self, ending: str) -> str | None:
        """The one file whose name, without `.gz`, has this ending."""
        found = [
            name
            for name in sorted(self._openers)
            if f"/{name}".lower().removesuffix(".gz").endswith(ending.lower())
        ]
        if len(found) > 1:
            raise InputError(f"It holds several datasets ({', '.join(found[:3])}). Name one.")
        return found[0] if found else None

    def read(self, ending: str) -> bytes:
        """The content of the file with this ending."""
        name = self.find(ending)
        if name is None:
            raise InputError(f"It has no file whose name ends in {ending}.")
        content = bytearray()
        with unpacked(name, self._openers[name]) as stream:
            while block := stream.read(2**24):
                content += block
                check_size(name, len(content))
        return bytes(content)

    def numbers(self, ending: str, columns: int | None = None, whole: bool = True) -> np.ndarray:
        """The matrix in the file with this ending, one row a line."""
        name = self.find(ending) or ending
        text = decode(name, self.read(ending)).replace(",", " ")
        if whole:  # among fractions, a semicolon suggests that the commas were decimal ones
            text = text.replace(";", " ")
        if not text.strip():
            return np.empty((0, columns or 0), dtype=np.int64)
        try:
            cells = pd.read_csv(io.StringIO(text), sep=r"\s+", header=None, low_memory=False)
        except pd.errors.ParserError as error:
            raise InputError(f"The rows of {name} differ in length. {error}".strip()) from error
        values = cells.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float)
        bad = ~np.isfinite(values) | (whole & (values != np.round(values)))
        if bad.any():
            kind = "whole numbers" if whole else "numbers"
            row = bad.any(axis=1).argmax() + 1
            raise InputError(f"Row {row} of {name} has gaps, or holds something other than {kind}.")
        if columns not in (None, values.shape[1]):
            raise InputError(f"{name} has {values.shape[1]} columns, where {columns} are expected.")
        return values.astype(np.int64) if whole else values
