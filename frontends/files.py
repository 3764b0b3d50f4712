"""Writing a file whole or not at all, and never over another by oversight."""

import os
from pathlib import Path

from ..interpreter import HouseruleError, refuse_device, replace_all

HOUSE_RULES = "house.rules"
"""What a campaign's folder calls its own rules."""


def refuse_to_overwrite(path: Path, *, force: bool = False) -> None:
    """Raise unless `path` may be written. For checking several files before writing any."""
    refuse_device(path)
    if os.path.isdir(path):
        raise HouseruleError(f"{path} is a folder. Give the name of a file to write.")
    if os.path.lexists(path) and not force:
        raise HouseruleError(f"{path} already exists. Choose another name, or add --force to overwrite it.")


def write_new(path: Path, content: str | bytes, *, force: bool = False) -> None:
    """Write `content` to `path` whole or not at all, making its folder if need be."""
    refuse_to_overwrite(path, force=force)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_all({path: content.encode() if isinstance(content, str) else content})
    except OSError as error:
        raise HouseruleError(f"Can't write {path}: {error.strerror}.") from error


def rewrite(path: Path, content: bytes) -> None:
    """Give a file that is there new content, unless it is marked as read-only."""
    real = path.resolve()
    if not real.stat().st_mode & 0o222 or not os.access(real, os.W_OK):
        raise HouseruleError(f"Can't write {path}: it is read-only.")
    write_new(real, content, force=True)
