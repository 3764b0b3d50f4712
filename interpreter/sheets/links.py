"""Links between the files of one folder: how they are spelt, and which sheets may hold one to another."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from ...common.problems import HouseruleError
from ...common.text import best_reading
from ..state.snapshot import GAME, Link
from ..values import types as t
from ..values.reading import plain_name
from ..values.types import Value
from .disk import GAME_FILE, MOST_BYTES, as_spelt, is_sheet_name

_ENDING = re.compile(rb"(?<!\w)\w*+\.toml")
_ESCAPE = re.compile(rb"\\u(?:000[01])?[0-9a-f]{4}")


def read_link(folder: Path, given: object, type: t.Type) -> Link:
    """`"mage.toml"`, or for a condition `{ sheet = "mage.toml", condition = "focus", order = 3 }`."""
    if type is t.CHARACTER:
        return Link(_identity(folder, given))
    table = {plain_name(key): it for key, it in given.items()} if isinstance(given, Mapping) else {}
    sheet, kind, order = table.pop("sheet", None), table.pop("condition", str(type)), table.pop("order", None)
    if table or not isinstance(order, int) or plain_name(str(kind)) != str(type):
        raise HouseruleError(
            f'It must be like `{{ sheet = "mage.toml", condition = "{type}", order = 3 }}`, '
            "with the `order` that the condition has on that sheet."
        )
    is_games = isinstance(type, t.ConditionType) and type.of_game
    return Link(GAME if is_games else _identity(folder, sheet), order, str(type))


def _identity(folder: Path, name: object) -> str:
    if not isinstance(name, str) or not is_sheet_name(name) or re.search(r"[/\\\0]", name):
        raise HouseruleError('It must name a sheet in the same folder, as in "mage.toml".')
    return str(as_spelt(folder / name))


def speller(path: Path) -> Callable[[Link], Value]:
    """Spells links for the file at the path."""

    def spell(link: Link) -> Value:
        other = path.with_name(GAME_FILE) if link.identity == GAME else Path(link.identity)
        if other.parent != path.parent:
            raise HouseruleError(
                f"Can't save {path}: it would be linked with {other}, which is in another folder. "
                "Keep a game's sheets in one folder."
            )
        return other.name if link.order is None else {"sheet": other.name, "condition": link.name, "order": link.order}

    return spell


def sheet_names(folder: Path) -> list[str]:
    with os.scandir(folder) as entries:
        names = (it.name for it in entries if it.is_file(follow_symlinks=False))
        return sorted(it for it in names if is_sheet_name(it) and not it.startswith("."))


class Mentions:
    """Which of a folder's sheets seem to name another. This is far quicker than reading each in full.

    A name is known by its plain ending, which is the same however it is quoted or encoded: `Zoë_2.toml` by `_2.toml`.
    """

    def __init__(self, folder: Path) -> None:
        self._sheets: dict[bytes, list[Path]] = {}
        for name in sheet_names(folder):
            # A sheet may be another account's secret, or be deleted meanwhile.
            with suppress(PermissionError, FileNotFoundError), open(os.path.join(folder, name), "rb", 0) as file:
                for ending in _endings_in(file.read(min(MOST_BYTES, os.fstat(file.fileno()).st_size))):
                    self._sheets.setdefault(ending, []).append(folder / name)

    def of(self, path: Path) -> list[Path]:
        """It may have some too many."""
        return [sheet for ending in _endings_in(os.fsencode(path.name)) for sheet in self._sheets.get(ending, [])]


def _endings_in(content: bytes) -> set[bytes]:
    if b".toml" not in (plain := content.replace(b"\0", b"").lower()):
        return set()
    if len(plain) < len(content):  # In UTF-16, half of a letter can look like another.
        with suppress(HouseruleError):
            plain = best_reading(content, "").text.encode().lower()
    return set(_ENDING.findall(_ESCAPE.sub(b" ", plain)))
