"""All that the page may ask, as a name and a text of JSON. Nothing here, or below, knows how those travel."""

import json
from collections.abc import Callable
from importlib import import_module

from ...common.problems import HouseruleError
from . import views
from .action import Action
from .game import Game

_MODULES = {
    **dict.fromkeys(["state", "rule", "sheet", "act", "odds"], ".views"),
    **dict.fromkeys(["read", "save"], ".writing.saving"),
    **dict.fromkeys(["analyse", "complete", "explain"], ".writing.analysing"),
    **dict.fromkeys(["change", "add", "tidy"], ".writing.editing"),
    "paste": ".writing.pasting",
    "examples": ".writing.examples",
    "start": ".writing.starting",
    "copy": "..app.copies",
}
"""Each is a function in that module, which is imported only when it is needed."""
SLOW = ("odds", "examples", "copy")
"""The requests that may take long. They are given a `progress` to report to, which may raise to abandon them."""
NAMES = tuple(_MODULES)


class NotARequest(Exception):
    """It is none that the page would make."""


def answer(game: Game, name: str, body: str | bytes, progress: Callable[[str, float], None]) -> views.Reply:
    """A refusal is a reply too, with an `error`."""
    try:
        action = Action(**json.loads(body))
    except (ValueError, TypeError, RecursionError):
        raise NotARequest from None
    view: Callable[..., views.Reply] = getattr(import_module(_MODULES[name], __package__), name)
    try:
        return view(game, action, progress) if name in SLOW else view(game, action)
    except HouseruleError as error:
        return views.refusal(error)
