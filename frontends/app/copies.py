"""The page's request to save a copy of the game, as an app."""

import sys
from collections.abc import Callable

from ..page.action import Action
from ..page.game import Game
from ..page.views import Reply
from .contents import Extras, contents_of


def copy(game: Game, action: Action, progress: Callable[[str, float], None]) -> Reply:
    """`values` names the extras. An app has all of a `page` already but for its contents, so it gets only those."""
    contents = contents_of(game, Extras(*(it in action.values for it in ("sheets", "notes", "journal"))))
    if sys.platform == "emscripten":
        return contents._asdict()
    from .page import app_page

    return {"page": app_page(contents, {})}
