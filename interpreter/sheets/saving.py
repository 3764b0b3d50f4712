"""Which files a run changes, makes or deletes, and writing them as one."""

from __future__ import annotations

import re
from collections.abc import Collection
from copy import copy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...common.problems import HouseruleError
from ..errors import SheetChanged
from ..state.live import LiveState
from ..state.snapshot import GAME, Character, Link, Snapshot
from .disk import GAME_FILE, is_device_name, locate
from .links import Mentions
from .store import SheetFile, Store

if TYPE_CHECKING:
    from .records import Change, Entry


class Saving:
    """`given` is the state with what the arguments set, `before` is that with its defaults, and `after` the outcome,
    of which `new` is the snapshot.

    `files` has those to write: the sheets that were `named`, and the others if anything of them is new.
    """

    def __init__(
        self, store: Store, given: Snapshot, before: LiveState, after: LiveState, new: Snapshot, named: Collection[str]
    ) -> None:
        self.store, self.given, self.before, self.after, self.new = store, given, before, after, new
        old = cache(before.snapshot)
        self.files = {
            who: file
            for who, file in store.files.items()
            if who in new.characters and (who in named or not new.characters[who].is_as(old().characters[who]))
        }
        for who in [it for it in self.files if store.is_stat_block(it)]:
            if given.characters[who].is_as(self.files[who].sheet.character):
                del self.files[who]
        saved = store.files.get(GAME)
        if store.folder and new.has_game and (GAME in named or not saved or not _is_same_game(new, old())):
            self.files[GAME] = saved or self._new_game(store.folder / GAME_FILE)
        self._add_made(new)

    def _new_game(self, path: Path) -> SheetFile:
        from .document import Document
        from .game_file import GameReader

        name = self.store.called(path)
        return SheetFile(path, name, None, GameReader(Document(b"", name), self.store.reader, path))

    def _add_made(self, snapshot: Snapshot) -> None:
        """Whoever has no sheet, and is in the fight or linked from a file, gets one."""
        paths: dict[str, str] = {}
        waiting = list(self.files)
        for owner in waiting:
            for link in snapshot.links_of(owner, self.after.catalogue):
                if (who := link.identity) != GAME and who not in self.store.files and who not in paths:
                    paths[who] = str(path := self._free_path(snapshot.characters[who], paths.values()))
                    self.files[paths[who]] = self.store.blank(path)
                    waiting.append(who)
        if paths:
            self.after = self.after.with_identities(paths)
            self.new = self.after.snapshot()

    def _free_path(self, character: Character, taken: Collection[str]) -> Path:
        stem = re.sub(r"\W+", "_", str(character.name).lower()).strip("_")[:40]
        path, number = self.store.free_path(stem := "someone" if not stem or is_device_name(stem) else stem, False)
        while str(path) in taken:
            path, number = self.store.free_path(stem, False, number + 1)
        return path

    def save(self, title: str, story: str, dice: list[int], away: set[str], cleared: Collection[str]) -> Entry:
        """`away` is for the game's file. The sheets of the `cleared` are deleted."""
        from .history import new_entry, saving
        from .records import Change

        store, files = self.store, self.files | {who: self.store.files[who] for who in cleared}
        entry = new_entry(store.reader.catalogue.title, title, story, dice, [it.path for it in files.values()])
        with saving({it.path: it.name for it in files.values()}, store.root) as transaction:
            self._require_unchanged(files.values())
            # New conditions are numbered after every one that the journal has seen, if those are more.
            next_order = transaction.next_order()
            left = copy(self.new) if next_order <= self.given.next_order() else self.after.snapshot(next_order)
            left.away = away.difference(cleared)
            changes = [
                Change(it.path, it.content, None) if who in cleared else self._change(it, left, next_order)
                for who, it in files.items()
            ]
            transaction.commit(entry, changes, max(next_order, left.next_order()))
        return entry

    def _require_unchanged(self, files: Collection[SheetFile]) -> None:
        store, game = self.store, self.files.get(GAME)
        if store.folder and GAME not in store.files and store.is_game(store.folder / GAME_FILE):
            raise SheetChanged(f"{GAME_FILE} has been made since this run began, so nothing was saved.")
        if game and game.content is None and game.path.exists():
            raise HouseruleError(
                f"Can't save the game: {game.name} is a character's sheet. Rename that sheet; "
                'or if it is meant for the game, give it the line `format = "game 1"`.'
            )
        changed = store.changed() or next((it for it in self.files.values() if not _is_in_place(it, store)), None)
        if changed:
            raise SheetChanged(f"{changed.name} has changed since this run read it, so nothing was saved.")
        for folder, before in store.mentions.items():
            now = Mentions(folder)
            for file in files:
                if file.path.parent == folder and not {*now.of(file.path)} <= {*before.of(file.path)}:
                    raise SheetChanged(f"{file.name} has been linked to since this run read it, so nothing was saved.")

    def _change(self, file: SheetFile, left: Snapshot, next_order: int) -> Change:
        from .game_file import GameReader, GameWriter
        from .records import Change
        from .writing import SheetWriter

        who, is_new = file.sheet.character.identity, file.content is None
        if isinstance(file.sheet, GameReader):
            writer: SheetWriter = GameWriter(file.sheet, is_new, left)
        else:
            writer = SheetWriter(file.sheet, is_new)
        if self.store.is_stat_block(who):
            return Change(file.path, file.content, writer.write_stat_block(self.given.characters[who]))
        if file.stat_block:
            writer.mark_as_copy(file.stat_block)
        handle, after, given = self.after.handle(Link(who)), left.bearers[who], self.given.bearers.get(who)
        stages = (given, self.before.character(handle)) if given else (Character(), after)
        return Change(
            file.path, file.content, writer.write(*stages, after, self.after.steady_defaults(handle, next_order))
        )


def _is_same_game(new: Snapshot, old: Snapshot) -> bool:
    return (new.drawn, new.fight) == (old.drawn, old.fight) and new.game.is_as(old.game)


def _is_in_place(file: SheetFile, store: Store) -> bool:
    """Whether its name still leads to it; and for a new one, to nothing."""
    return locate(file.name, store.root)[0] == file.path and (file.content is not None or not file.path.exists())
