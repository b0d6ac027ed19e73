"""Fetch a file from a mirror or its publisher, verify it, and cache it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import requests

from dglsize.errors import InputError
from dglsize.storage import atomic_write, home

TIMEOUT_SECONDS = 5, 20  # to connect, and between two packets
MAX_DOWNLOAD_BYTES = 2**28


def mirror_of(relative: str) -> str | None:
    """Where `DGLSIZE_MIRROR` would hold a file, if a mirror is set."""
    mirror = os.environ.get("DGLSIZE_MIRROR")
    return f"{mirror.rstrip('/')}/{relative}" if mirror else None


def fetch(relative: str, source: str, verify: Callable[[BinaryIO], object]) -> Path:
    """The cached copy of `relative`, taken from `source` (a URL or a path) if missing or broken.

    `verify` raises `InputError` for a wrong file. A file enters the cache only once it passes.
    """
    cached = home() / "data" / relative
    try:
        with cached.open("rb") as file:
            verify(file)
        return cached
    except (FileNotFoundError, InputError):
        pass
    try:
        with atomic_write(cached) as file:
            _copy(source, file)
            file.seek(0)
            verify(file)
    except (OSError, InputError) as error:
        raise InputError(f"Could not get {source}: {_reason(error)}") from error
    return cached


def _copy(source: str, target: BinaryIO) -> None:
    if not source.lower().startswith(("http://", "https://")):
        target.write(Path(source.removeprefix("file://")).expanduser().read_bytes())
        return
    with requests.get(source, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        for chunk in response.iter_content(2**16):
            target.write(chunk)
            if target.tell() > MAX_DOWNLOAD_BYTES:
                raise InputError(f"It is larger than the limit of {MAX_DOWNLOAD_BYTES:,} bytes.")


def _reason(error: Exception) -> str:
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "The server cannot be reached, or stopped answering."
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "The download was cut off."
    return f"{getattr(error, 'strerror', None) or error}".rstrip(".") + "."
