"""Runs the examples of the book that a file belongs to, with any unsaved text."""

from collections.abc import Callable
from copy import copy

from ....interpreter import Book
from ..action import Action
from ..game import Game
from ..views import Reply, render
from .drafts import passed
from .open_file import OpenFile


def examples(game: Game, action: Action, progress: Callable[[str, float], None]) -> Reply:
    """`marks` has, for each example in this file, where it starts and whether it passed."""
    file = OpenFile(game, action, action.name)
    book = passed(file.path, file.texts, game.stamps)
    results, count = [], len(book.checked.examples)
    for done in range(count):
        progress("Running examples", done / count)
        results += _with_one_example(book, done).test()
    failed = [(it, file.place(it.error.calls[-1].span if it.error.calls else it.span)) for it in results if it.error]
    marks = [(file.offsets.at(it.span.line, 1), not it.error) for it in results if it.span.file == str(file.path)]
    return {"html": render("examples", count=count, failed=failed), "marks": marks}


def _with_one_example(book: Book, at: int) -> Book:
    """They are run one at a time, so that the rest can be abandoned."""
    checked = copy(book.checked)
    checked.examples, checked.volumes = [checked.examples[at]], checked.volumes[-1:]
    return Book(book.catalogue, book.program, lambda: checked)
