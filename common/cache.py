"""Where work that only saves time is kept. Loading it runs code, so it is kept only where it is private."""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .private import open_private, write_private

_MOST_OF_A_KIND = 60


def read_cache(kind: str, key: str) -> Iterator[bytes]:
    """Its parts, each read only when it is wanted. Keys may share a file, so the data must say what it is for.

    Raises `OSError` for a part that isn't there or isn't sound.
    """
    with open_private(file := _file(kind, key)) as opened:
        while True:
            heading = opened.read(8)
            part = opened.read(min(int.from_bytes(heading[:4]), os.fstat(opened.fileno()).st_size))
            if not part or heading != _heading(part):
                file.unlink(missing_ok=True)
                raise OSError(f"{file} was damaged, and has been deleted")
            yield part


def _heading(part: bytes) -> bytes:
    return len(part).to_bytes(4) + zlib.crc32(part).to_bytes(4)


def write_cache(kind: str, key: str, *parts: bytes) -> None:
    """If it can be written."""
    file = _file(kind, key)
    with suppress(OSError):
        write_private(file, cache_file(kind, key, *parts)[1])
        for old in sorted(file.parent.glob(f"{kind}-*"), key=lambda it: it.stat().st_mtime)[:-_MOST_OF_A_KIND]:
            old.unlink()


def cache_file(kind: str, key: str, *parts: bytes) -> tuple[str, bytes]:
    """Its name and its content."""
    return _file(kind, key).name, b"".join(_heading(part) + part for part in parts)


def _file(kind: str, key: str) -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("houserule") / f"{kind}-{zlib.crc32(key.encode(errors='surrogatepass')):08x}"
