"""Where dglsize keeps its files, and how it writes them."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dglsize.errors import InputError


def home() -> Path:
    """The folder of the data cache and the run store."""
    return Path(os.environ.get("DGLSIZE_HOME") or "~/.cache/dglsize").expanduser()


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Write `path` whole or not at all, also when several processes write it at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.part")
    try:
        with partial.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def check_target(path: Path, *inputs: object) -> None:
    """Refuse to write to a folder, or over one of the inputs under any of its names."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    for source in (Path(each).expanduser() for each in inputs if isinstance(each, str | Path)):
        inside = source.is_dir() and path.resolve().is_relative_to(source.resolve())
        if path.exists() and source.exists() and (inside or path.samefile(source)):
            raise InputError(f"{path} is an input, and will not be overwritten. Name another file.")


def shipped(folder: str) -> Path:
    """A folder of the repository that the wheel carries inside the package, as `_NAME`."""
    package = Path(__file__).parent
    packed = package / f"_{Path(folder).name}"
    return packed if packed.is_dir() else package.parent / folder
