"""Which of a folder's files the page shows as sheets. It passes over hidden files and links."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...common.problems import HouseruleError
from ...common.text import decode, split_lines
from ...interpreter import GAME_FILE, content_of, is_sheet_name

_MARK = re.compile(r"\W*stat.?block\W*=\W*(true|yes)\b", re.IGNORECASE)


def sheets_in(folder: Path) -> list[str]:
    """Its own, and then the stat blocks of the folders in it, as `monsters/ogre.toml`."""
    try:
        files, folders = listing(folder)
    except OSError as error:
        raise HouseruleError(f"Can't read {folder}: {error.strerror}.") from None
    below = (f"{name}/{it}" for name in folders for it in _stat_blocks_in(folder / name))
    return [*filter(is_sheet_name, files), *below]


def listing(folder: Path) -> tuple[list[str], list[str]]:
    """The names of its files and of its folders, but for hidden ones and links."""
    with os.scandir(folder) as entries:
        shown = sorted((it for it in entries if not it.name.startswith(".")), key=lambda it: it.name.casefold())
    files = [it.name for it in shown if it.is_file(follow_symlinks=False)]
    return files, [it.name for it in shown if it.is_dir(follow_symlinks=False)]


def _stat_blocks_in(folder: Path) -> Iterator[str]:
    """None, if it has rules or a game of its own."""
    with suppress(OSError):
        files, _ = listing(folder)
        if not any(it == GAME_FILE or it.lower().endswith(".rules") for it in files):
            yield from (it for it in filter(is_sheet_name, files) if _is_marked(folder / it))


def _is_marked(path: Path) -> bool:
    with suppress(HouseruleError):
        return any(map(_MARK.match, split_lines(decode(content_of(path) or b"", path.name))))
    return False
