"""Runs the examples of the book that a file belongs to, with any unsaved text."""

from collections.abc import Callable

from ..action import Action
from ..game import Game
from ..views import Reply, render
from .drafts import passed
from .open_file import OpenFile


def examples(game: Game, action: Action, progress: Callable[[str, float], None]) -> Reply:
    """`marks` has, for each example in this file, where it starts and whether it passed."""
    file = OpenFile(game, action, action.name)
    results = passed(file.path, file.texts, game.stamps).test(progress)
    failed = [(it, file.place(it.error.calls[-1].span if it.error.calls else it.span)) for it in results if it.error]
    marks = [(file.offsets.at(it.span.line, 1), not it.error) for it in results if it.span.file == str(file.path)]
    return {"html": render("examples", count=len(results), failed=failed), "marks": marks}
