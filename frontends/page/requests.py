"""All that the page may ask, as a name and a text of JSON. Nothing here, or below, knows how those travel."""

import json
from collections.abc import Callable
from importlib import import_module

from ...common.problems import HouseruleError
from . import views
from .action import Action
from .game import Game

_PLAYING: dict[str, Callable[..., views.Reply]] = {
    "state": views.state,
    "rule": views.rule,
    "sheet": views.sheet,
    "act": views.act,
    "odds": views.odds,
}
_WRITING = {
    **dict.fromkeys(["read", "save"], "saving"),
    **dict.fromkeys(["analyse", "complete", "explain"], "analysing"),
    **dict.fromkeys(["change", "add", "tidy"], "editing"),
    "paste": "pasting",
    "examples": "examples",
    "start": "starting",
}
"""Each is a function in that module of `writing`, which is imported only when it is needed."""
SLOW = ("odds", "examples")
"""The requests that report their progress, and may be abandoned by raising from there."""
NAMES = (*_PLAYING, *_WRITING)


class NotARequest(Exception):
    """It is none that the page would make."""


def answer(game: Game, name: str, body: str | bytes, progress: Callable[[str, float], None]) -> views.Reply:
    """A refusal is a reply too, with an `error`."""
    try:
        action = Action(**json.loads(body))
    except (ValueError, TypeError, RecursionError):
        raise NotARequest from None
    view = _PLAYING.get(name) or getattr(import_module(f".writing.{_WRITING[name]}", __package__), name)
    try:
        return view(game, action, progress) if name in SLOW else view(game, action)
    except HouseruleError as error:
        return views.refusal(error)
