"""What runs in the browser. It takes the page's requests, as the server does, and those of the Files dialog."""

import gc
import json
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from ...common.problems import HouseruleError
from ...interpreter import Book, load, quoting_sheets, unported
from ..page import requests, views
from ..page.game import Game
from .places import GAME, READY_BOOK, Settings


class _Abandoned(Exception):
    """No one is waiting for this any more."""


def _load(path: Path) -> Book:
    return unported(Path(READY_BOOK).read_bytes(), path) or load(path)


@lru_cache(maxsize=1)
def _game(settings: Settings) -> Game:
    Path(GAME, settings.folder).mkdir(parents=True, exist_ok=True)
    game = Game(settings.book_in(Path(GAME)), Path(GAME, settings.folder), _load)
    game.refresh()
    if not gc.isenabled():  # See `first_import.py`.
        gc.freeze()
        gc.enable()
    return game


def answer(name: str, body: str, pause_if_due: Callable[[], object]) -> str | None:
    """The reply in JSON, or None if it was abandoned. A pause is a promise, of whether that is so."""

    def progress(doing: str, share: float) -> None:
        if (pause := pause_if_due()) and import_module("pyodide.ffi").run_sync(pause):
            raise _Abandoned

    try:
        with quoting_sheets():
            game = _game(Settings.read())
            if name in requests.NAMES:
                return json.dumps(requests.answer(game, name, body, progress))
            from . import files

            return json.dumps(getattr(files, name)(game, **json.loads(body)))
    except HouseruleError as error:
        return json.dumps(views.refusal(error))
    except _Abandoned:
        return None
