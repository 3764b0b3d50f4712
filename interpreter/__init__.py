"""Houserule from Python: `load` a book, then `run` it or ask its `odds`; or just `roll`. See docs/python.md."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from ..common.problems import HouseruleError, Problem
from .errors import BookError, MissingArgument, RunError, SheetChanged
from .runtime.world import MISSING
from .sheets.disk import GAME_FILE, content_of, is_device_name, is_sheet_name, refuse_device, replace_all, way_to
from .sheets.errors import quoting_sheets
from .shelf import MAIN_FILE, SHELF, find_book, shipped_books, whole_book, with_ending
from .values.showing import Quantity

# These are imported when they are first used, so that `run` has no solver to load, and `undo` nothing for playing.
if TYPE_CHECKING:
    from .book import Book
    from .examining import check, examine
    from .loading import load, load_cached
    from .odds import Odds, OddsError, Study, StudyError, study, study_dice
    from .playing.chance import Luck
    from .playing.lines import Line
    from .playing.run import Run
    from .playing.view import ConditionView, Due, FieldView, Sheet
    from .porting import ported, unported
    from .rolling import dice_odds, roll, roll_cached
    from .runtime.runner import face_of, new_seed, random_throw
    from .sheets.history import last_undone, log, redo, undo
    from .sheets.records import Entry
    from .sheets.sharing import JOURNAL_FILE, journal_of, without_notes
    from .state.snapshot import Character, Snapshot

_LATER = {
    ".book": ["Book"],
    ".examining": ["check", "examine"],
    ".loading": ["load", "load_cached"],
    ".odds": ["Study", "StudyError", "study", "study_dice"],
    ".playing.chance": ["Luck"],
    ".playing.lines": ["Line"],
    ".playing.run": ["Run"],
    ".playing.view": ["ConditionView", "Due", "FieldView", "Sheet"],
    ".porting": ["ported", "unported"],
    ".rolling": ["dice_odds", "roll", "roll_cached"],
    ".runtime.runner": ["face_of", "new_seed", "random_throw"],
    ".sheets.history": ["last_undone", "log", "redo", "undo"],
    ".sheets.records": ["Entry"],
    ".sheets.sharing": ["JOURNAL_FILE", "journal_of", "without_notes"],
    ".solving.results": ["Odds", "OddsError"],
    ".state.snapshot": ["Character", "Snapshot"],
}

__all__ = [
    "GAME_FILE",
    "JOURNAL_FILE",
    "MAIN_FILE",
    "MISSING",
    "SHELF",
    "Book",
    "BookError",
    "Character",
    "ConditionView",
    "Due",
    "Entry",
    "FieldView",
    "HouseruleError",
    "Line",
    "Luck",
    "MissingArgument",
    "Odds",
    "OddsError",
    "Problem",
    "Quantity",
    "Run",
    "RunError",
    "Sheet",
    "SheetChanged",
    "Snapshot",
    "Study",
    "StudyError",
    "check",
    "content_of",
    "dice_odds",
    "examine",
    "face_of",
    "find_book",
    "is_device_name",
    "is_sheet_name",
    "journal_of",
    "last_undone",
    "load",
    "load_cached",
    "log",
    "new_seed",
    "ported",
    "quoting_sheets",
    "random_throw",
    "redo",
    "refuse_device",
    "replace_all",
    "roll",
    "roll_cached",
    "shipped_books",
    "study",
    "study_dice",
    "undo",
    "unported",
    "way_to",
    "whole_book",
    "with_ending",
    "without_notes",
]

# The language's own limits on nesting come before this one.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 20_000))


def __getattr__(name: str) -> object:
    for module, names in _LATER.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(module, __name__), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
