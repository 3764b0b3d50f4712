"""Who takes part in a call: the characters that it names, their game, and whoever comes with those."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import attrs

from ...common.problems import HouseruleError, listed
from ...common.text import as_name
from ..sheets.disk import SheetPath, is_sheet_name
from ..sheets.store import GONE, SheetFile, Store
from ..state.given import about
from ..state.snapshot import GAME, Character, Link, Snapshot, linked_with, new_identity
from ..values import limits
from ..values import types as t
from ..values.paths import numbered
from ..values.reading import known_name

Game: TypeAlias = SheetPath | Snapshot | None
"""A folder, or the `snapshot` of an earlier run. With None, it is that of the first character who has one."""

_COPIES = re.compile(r"(.+?)\s*:\s*([0-9]{1,9})\s*", re.DOTALL)
_STAT_BLOCK = "This links to {}, which is a stat block. Change it to one of the copies, or take the link out."
_OVER = (
    "This links to a `%s` of {}, which has none with `order = %d`. "
    "Put that condition back, with `ended = true` if it is over; or take the link out."
)


class Cast:
    """Each character here is the call's own copy, whose fields the arguments may set.

    With `looks_here`, a call that names no sheet has the game of the current folder.
    """

    def __init__(self, store: Store, game: Game = None, looks_here: bool = True) -> None:
        self.store, self.catalogue, self._game, self._looks_here = store, store.reader.catalogue, game, looks_here
        self.reader = store.reader._replace(link=self.link)
        self.by_argument: dict[str, Character | list[Character]] = {}
        self.named: list[Character] = []
        self.sheets: dict[Character, str] = {}
        """Those that came from sheets, with what each was called."""
        self._copies: dict[Character, Character] = {}
        """The characters that were given, each with the call's own."""
        self._by_identity: dict[str, Character] = {}
        self._unnumbered: list[tuple[Character, SheetFile]] = []
        self._own_game: Snapshot | None = None
        self._blocks: set[str] = set()
        """The sheets that were copied."""

    # Characters

    def one(self, given: object, name: str) -> Character:
        """`given` is a sheet's path, a `Character`, a mapping of fields, an earlier argument's name, or None."""
        found = self._all(given, name)
        if len(found) != 1:
            raise HouseruleError(f"`{given}` is {len(found):,} characters, and this takes one.")
        return found[0]

    def several(self, given: object, name: str) -> list[Character]:
        """`given` is a list of what `one` takes, or that with commas; or how many to make."""
        if given is None or str(given).isdecimal():
            given = [None] * min(int(str(1 if given is None else given)), limits.CHARACTERS + 1)
        items = given.split(",") if isinstance(given, str) else given if isinstance(given, list | tuple) else [given]
        found: list[Character] = []
        seen = set()
        for item in items:
            for character in self._all(item, f"{name} {len(found) + 1}"):
                if character in seen and character in self.sheets:
                    raise listed_twice(self.sheets[character])
                seen.add(character)
                found.append(character)
            _require_few(len(found))
        return found

    def each(self, given: Iterable[object]) -> list[Character]:
        """As `several`, where a sheet may be named more than once."""
        return list(dict.fromkeys(it for item in given for it in self._all(item, "Someone")))

    def _all(self, given: object, name: str) -> list[Character]:
        if isinstance(given, str) and isinstance(same := self.by_argument.get(as_name(given)), Character):
            return [same]
        if isinstance(given, str | os.PathLike):
            path, count = _count_of(os.fspath(given))
            if count == 0:
                raise HouseruleError(f"`{given}` is no one. Ask for 1 copy or more.")
            file = self.store.open(path)
            if count is None and not file.sheet.is_stat_block:
                return [self.of_file(file)]
            return [self._copy_of(file) for _ in range(_require_few(1 if count is None else count))]
        if isinstance(given, Character):
            character = self._own(given)
            character.name = character.name or name
            return [character]
        if given is not None and not isinstance(given, Mapping):
            raise HouseruleError(f"`{given}` is not a character.")
        self.named.append(character := Character(name))
        for field, value in (given or {}).items():
            with about(f"{name.lower()}.{field}"):
                self.reader.set_field(character, field, None, value)
        return [character]

    def of_file(self, file: SheetFile) -> Character:
        self.sheets[character := self._own(file.sheet.character, is_sheet=True)] = file.name
        return character

    def _own(self, given: Character, is_sheet: bool = False) -> Character:
        if given not in self._copies:
            own = self._copies[given] = given.copy()
            # Two states of one character, such as before and after a run, are two characters here.
            if twin := self._by_identity.get(own.identity):
                other = twin if is_sheet else own
                other.identity = new_identity()
            self._by_identity[given.identity] = own if is_sheet or not twin else twin
            self.named.append(own)
        return self._copies[given]

    def _copy_of(self, block: SheetFile) -> Character:
        """It gets its number once the game's folder is known."""
        self._blocks.add(block.sheet.character.identity)
        self.named.append(character := Character())
        self._unnumbered.append((character, block))
        return character

    def unmarked_blocks(self) -> list[SheetFile]:
        """Copied sheets of the game's folder that serve as stat blocks, as nothing has ever happened to them."""
        if not self._blocks:
            return []
        files = (self.store.files[who] for who in sorted(self._blocks - self.game.away))
        unmarked = (it for it in files if it.path.parent == self.store.folder and not it.sheet.is_stat_block)
        return [it for it in unmarked if not it.sheet.character.clock and not it.sheet.character.conditions]

    def number_copies(self) -> None:
        last: dict[Path, int] = {}
        if self._unnumbered and self.game.characters:
            raise HouseruleError("Copies of a sheet belong to a folder's game, not to a snapshot.")
        for character, block in self._unnumbered:
            file, number = self.store.copy(block, last.get(block.path, 0) + 1)
            last[block.path], own = number, file.sheet.character.copy()
            character.name, character.identity = f"{block.sheet.character.name} {number}", own.identity
            character.fields, character.conditions, character.ended = own.fields, own.conditions, own.ended
            character.clock, self.sheets[character] = own.clock, block.name
        self._unnumbered.clear()

    # Links

    def link(self, given: object, type: t.Type) -> Link:
        if isinstance(type, t.ConditionType):
            return self.condition(type, given)
        character = self.one(given, "Someone")
        self.number_copies()
        return Link(character.identity)

    def condition(self, kind: t.ConditionType, given: object) -> Link:
        """`given` is a number; or with whose it is, `patient:2` or `mage.toml:2`."""
        if str(given).lower() == "none" and given is not None:
            raise HouseruleError("Leave it out for `none`.")
        text = str(given or "")
        whose, _, number = text.rpartition(":") if re.fullmatch(r"(.*:)?\s*-?\d*\s*", text) else (text, "", "")
        cast = {name: it for name, it in self.by_argument.items() if isinstance(it, Character)}
        if kind.of_game:
            cast = {"game": self.game.game}
        elif is_sheet_name(whose):
            cast = {whose: self.of_file(self.store.open(whose))}
        elif whose:
            cast = {whose: cast[known_name(whose, cast, "There is no character")]}
        having = [name for name, it in cast.items() if it.having(kind.name)]
        if len({cast[name] for name in having}) != 1:
            who = f"{listed(having, 'and')} both have" if having else "No one here has"
            mend = f"Say whose, as in `{having[0]}:1`." if having else "Give the sheet of a character who has."
            raise HouseruleError(f"{who} `{kind}`. {'Start it first.' if kind.of_game else mend}")
        character = cast[having[0]]
        if condition := numbered(own := character.having(kind.name), number):
            return Link(character.identity, condition.order, kind.name)
        raise HouseruleError(f"Say which of {character.name}'s `{kind}` conditions, from 1 (the oldest) to {len(own)}.")

    # The game

    @property
    def game(self) -> Snapshot:
        """The call's own copy of it. Its `characters` are those that an earlier run left, if it comes from one."""
        return self._own_game or self._load_game()

    @property
    def folder(self) -> Path | None:
        """The game's, if it is kept in one."""
        self._load_game()
        return self.store.folder

    def _load_game(self) -> Snapshot:
        # Before Python 3.12 a `cached_property` has one lock for all threads, which can deadlock with the journal's.
        if self._own_game is None:
            kept = self._game if isinstance(self._game, Snapshot) else self._kept_game()
            self._own_game = attrs.evolve(kept, game=kept.game.copy(), away=set(kept.away)) if kept else Snapshot()
        return self._own_game

    def _kept_game(self) -> Snapshot | None:
        store = self.store
        if isinstance(self._game, str | os.PathLike):
            return store.game(store.folder_named(self._game))
        for character in self.named:
            if character in self.sheets:
                return store.game(store.files[character.identity].path.parent)
            if character.home and character.home.has_game:
                return character.home
        if self._looks_here and (self._blocks or self.catalogue.has_game):
            return store.game(store.root or Path.cwd())
        return None

    @property
    def knows_everyone(self) -> bool:
        """Whether there are others than those named, for whom time passes."""
        return self.game.has_game or self._game is not None

    def everyone(self) -> list[Character]:
        game = self.game
        present = self.store.present(game.away) if self.store.folder else game.characters.values()
        blocks = {it.sheet.character.identity for it in self.unmarked_blocks()}
        return [it for it in present if it.identity not in game.away and it.identity not in blocks]

    def name_everyone(self) -> list[Character]:
        files = self.store.files
        return [self.of_file(files[it.identity]) if self.store.folder else self._own(it) for it in self.everyone()]

    def snapshot(self, more: Iterable[Character] = (), alone: bool = False) -> Snapshot:
        """Those named, `more`, those of a game in memory, and all who are linked to or from any of them.

        `alone` freezes the game, and whoever is neither named nor linked with one who is.
        """
        self.number_copies()
        game, characters = self.game, {it.identity: it for it in self.named}
        named, snapshot = (
            set(characters),
            Snapshot(characters, game.game, game.drawn, game.fight, game.away, game.has_game),
        )
        for character in (*more, *game.characters.values()):
            characters.setdefault(character.identity, character)
        if self.catalogue.linking or game.fight:
            self._add_linked(snapshot)
        if alone:
            frozen = characters.keys() - linked_with(named, characters, self.catalogue)
            snapshot.away = (game.away - named) | frozen | {GAME}
        return snapshot

    def _add_linked(self, snapshot: Snapshot) -> None:
        characters, waiting = snapshot.characters, [GAME, *snapshot.characters]
        homes = {id(home): home for home in (self.game, *(it.home for it in self.named)) if home}
        for home in homes.values():
            chosen = [*waiting[1:], *(it.identity for it in snapshot.links_of(GAME, self.catalogue))]
            linked = linked_with([it for it in chosen if it in home.characters], home.characters, self.catalogue)
            waiting += (new := [who for who in home.characters if who in linked and who not in characters])
            characters.update({who: home.characters[who] for who in new})
        for identity in waiting:
            owner = characters.get(identity, snapshot.game)
            found = self.store.linking_to(identity)
            for link in snapshot.links_of(identity, self.catalogue):
                other = (
                    snapshot.game
                    if link.identity == GAME
                    else characters.get(link.identity) or self.store.partner(link)
                )
                if not other:
                    raise self.store.broken_link(owner, link, GONE)
                if self.store.is_stat_block(link.identity):
                    raise self.store.broken_link(owner, link, _STAT_BLOCK)
                if link.order is not None and (link.name, link.order) not in (
                    (it.name, it.order) for it in other.conditions + other.ended
                ):
                    raise self.store.broken_link(owner, link, _OVER % (link.name, link.order))
                found.append(other)
            for other in found:
                if other.identity != GAME and other.identity not in characters:
                    characters[other.identity] = other
                    waiting.append(other.identity)


def listed_twice(sheet: object) -> HouseruleError:
    return HouseruleError(f"{sheet} is in the list twice. For two copies of it, write `{sheet}:2`.")


def _count_of(given: str) -> tuple[str, int | None]:
    """`goblin.toml:3` is three copies."""
    found = _COPIES.fullmatch(given)
    return (found[1], int(found[2])) if found else (given, None)


def _require_few(count: int) -> int:
    if count > limits.CHARACTERS:
        raise HouseruleError(f"This is over the limit of {limits.CHARACTERS:,} characters.")
    return count


def as_list(cast: Character | list[Character]) -> list[Character]:
    return cast if isinstance(cast, list) else [cast]
