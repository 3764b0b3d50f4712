"""Files that are this account's alone: no other can have written or read them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_WRITABLE_BY_OTHERS, _OPEN_TO_OTHERS = 0o022, 0o077


@contextmanager
def open_private(file: Path) -> Iterator[BinaryIO]:
    """Raises `OSError` unless both the file and its folder are private."""
    _require_own(file.parent.stat(), _WRITABLE_BY_OTHERS, file.parent)
    with open(file, "rb", opener=_open) as opened:
        # Asked of the open file, as its path may lead somewhere else by now.
        _require_own(os.fstat(opened.fileno()), _OPEN_TO_OTHERS, file)
        yield opened


def read_private(file: Path) -> bytes:
    with open_private(file) as opened:
        return opened.read()


def write_private(file: Path, data: bytes) -> None:
    """Whole or not at all. Raises `OSError` unless the folder is private, or can be made."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _require_own(file.parent.stat(), _WRITABLE_BY_OTHERS, file.parent)
    draft = file.with_name(f"{file.name}.{os.urandom(6).hex()}")
    try:
        with open(draft, "xb", opener=_open) as opened:
            opened.write(data)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _open(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)


def _require_own(status: os.stat_result, forbidden: int, path: Path) -> None:
    """Windows has no such owners and modes. There, the folders of an account's profile are closed to the others."""
    if sys.platform not in ("win32", "emscripten") and (status.st_uid != os.geteuid() or status.st_mode & forbidden):
        raise PermissionError(f"{path} is open to other accounts")
