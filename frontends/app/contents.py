"""A game as it is sent: its rules and sheets, its book ready-made, and what the page shows until Python has started."""

import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import attrs

from ...common.problems import HouseruleError, listed
from ...common.text import read_bytes
from ...interpreter import JOURNAL_FILE, SHELF, Book, content_of, journal_of, ported, without_notes
from ..page import views
from ..page.action import Action
from ..page.game import Game
from ..page.party import digest
from . import places
from .bundle import bundled


@attrs.frozen
class Extras:
    """What may be sent besides the rules."""

    sheets: bool = False
    notes: bool = False
    journal: bool = False

    def __attrs_post_init__(self) -> None:
        if self.journal and not self.notes:
            raise HouseruleError("The journal can hold what the sheets' notes say. To send it, add --with-notes too.")


class Contents(NamedTuple):
    """`about` is JSON: the game's `id` in the browser's storage, and the page's first `state`."""

    title: str
    about: str
    bundle: str


def contents_of(game: Game, extras: Extras) -> Contents:
    """The game is laid out and opened in a folder of its own, so that nothing else of this computer's can get in."""
    book = game.playable().book
    files, settings = _laid_out(book)
    files |= {f"{settings.folder}/{name}": content for name, content in _party_files(game, extras)}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(os.path.realpath(scratch))
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content)
        (root / settings.folder).mkdir(exist_ok=True)
        copy = Game(settings.book_in(root), root / settings.folder)
        _require_same(copy, book, root)
        moved = {root: places.GAME, SHELF.parent: places.PACKAGE}
        state, ready = json.dumps(views.state(copy, Action())), ported(copy.playable().book, moved)
    for old, new in moved.items():
        state = state.replace(json.dumps(str(old))[1:-1], new)
    title = book.catalogue.title or game.path.stem
    files[places.SETTINGS_FILE] = settings.to_bytes()
    about = json.dumps({"id": digest(sorted(files.items())), "title": title, "state": json.loads(state)})
    sent = {f"{places.GAME}/{os.path.normpath(path).replace(os.sep, '/')}": content for path, content in files.items()}
    return Contents(title, about, bundled(sent | {places.READY_BOOK: ready}))


def _laid_out(book: Book) -> tuple[dict[str, bytes], places.Settings]:
    """The user's own files, with the ways between them kept. The sheets go beside the book."""
    books = {Path(os.path.abspath(path)): files for path, files in book.catalogue.books.items()}
    own = [it for it in books if not it.is_relative_to(SHELF)]
    if not own:
        return {}, places.Settings(list(books)[-1].name, ".")
    common = os.path.commonpath([it.parent for it in own])

    def way_to(path: str | Path) -> str:
        return Path(os.path.abspath(path)).relative_to(common).as_posix()

    files = {way_to(file): read_bytes(Path(file)) for path in own for file in books[path]}
    return files, places.Settings(f"./{way_to(own[-1])}", way_to(own[-1].parent))


def _require_same(copy: Game, book: Book, root: Path) -> None:
    copy.refresh()
    files = copy.edition.book.catalogue.files if copy.edition else {}
    is_apart = all(Path(it).is_relative_to(root) or Path(it).is_relative_to(SHELF.parent) for it in files)
    if not is_apart or list(files.values()) != list(book.catalogue.files.values()):
        raise HouseruleError(
            "This book can't be moved, as a `use` in it names a file by a way that holds only on this computer. "
            'Put the books in one folder, and name each from there, as in `use "base.rules"`.'
        )


def _party_files(game: Game, extras: Extras) -> Iterator[tuple[str, bytes]]:
    """Any other TOML file would be one that doesn't read as a sheet, so it isn't sent by mistake."""
    if not extras.sheets:
        return
    party = game.party()
    broken = [it for it in (party.game, *party.cards.values(), *party.stat_blocks) if it.error]
    if broken:
        names = listed([it.file for it in broken], "and")
        raise HouseruleError(f"Nothing was written. Mend {names}, or take it out of the folder.\n{broken[0].error}")
    for name in game.files():
        content = content_of(game.folder / name) or b""
        yield name, content if extras.notes else without_notes(content, name)
    if extras.journal and (journal := journal_of(game.folder)):
        yield JOURNAL_FILE, journal
