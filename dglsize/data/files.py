"""Files as bytes or text: gzipped or not, in the encodings that people save."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from dglsize.errors import InputError

MAX_UNPACKED_BYTES = 2**30
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_DAMAGE = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    UnicodeDecodeError,
    NotImplementedError,
)


def check_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes.")


@contextmanager
def unpacked(name: str, opener: Callable[[], IO[bytes]]) -> Iterator[Any]:
    """The file's bytes, through gzip if its name ends in `.gz`."""
    try:
        with opener() as file:
            yield gzip.GzipFile(fileobj=file) if name.lower().endswith(".gz") else file
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged or cut off ({error}).") from error


def open_zip(source: Path | IO[bytes]) -> zipfile.ZipFile:
    """A zip whose content is within the limit. Reading stops at the sizes that it declares."""
    try:
        archive = zipfile.ZipFile(source)
    except _DAMAGE as error:
        raise InputError("It is not a zip file, or it is cut off.") from error
    check_size("It", sum(member.file_size for member in archive.infolist()))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise InputError("It is protected by a password.")
    return archive


def _encoding(name: str, content: bytes) -> str:
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10)
    if not matches:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252.")
    # Tables are no prose, so the library's ranking by language means little; strictness does.
    return min(
        (each for match in matches for each in match.could_be_from_charset), key=_ENCODINGS.index
    )


def decode(name: str, content: bytes) -> str:
    return content.decode(_encoding(name, content)).removeprefix("\ufeff")


class TextFile:
    """The lines of a file, which can be read several times and are never all in memory."""

    def __init__(self, path: Path) -> None:
        self.path, sample = path, b""
        # Only a part with bytes beyond ASCII can tell the encodings apart.
        with unpacked(path.name, lambda: path.open("rb")) as stream:
            while sample.isascii() and (block := stream.read(2**20)):
                sample = block + stream.readline(2**20)
                if path.suffix.lower() == ".gz":
                    check_size(path.name, stream.tell())
        whole_units = sample.removesuffix(b"\n") if len(sample) % 2 else sample  # for UTF-16
        self._encoding = _encoding(path.name, whole_units)

    def __iter__(self) -> Iterator[str]:
        with unpacked(self.path.name, lambda: self.path.open("rb")) as stream:
            lines = io.TextIOWrapper(stream, self._encoding)
            while line := lines.readline(2**24):
                yield line.removeprefix("\ufeff")
