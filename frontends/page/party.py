"""All that a folder holds at one moment: its game, who is here, their order in a fight, and its stat blocks."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import attrs

from ...common.problems import HouseruleError
from ...interpreter import GAME_FILE, Due, Run, Sheet
from ...interpreter.values import show
from ...interpreter.values import types as t
from .cards import Card, CardLayout

_MOST_READ_SINGLY = 2


def digest(*facts: object) -> str:
    return blake2b(ascii(facts).encode(), digest_size=8).hexdigest()


class Standing(NamedTuple):
    """What the rest of the table means for one card. `place` counts from 1, and is 0 for someone not in a fight."""

    name: str
    linked: dict[str, str]
    """The name of each whom they are linked to or from, by file."""
    is_away: bool = False
    place: int = 0
    initiative: str = ""
    is_up: bool = False
    may_join: bool = False


class Party:
    """`cards` has the characters, in the order of any fight. Two of one name are told apart by their files.

    `versions` has one for each file. A card of an `earlier` party is kept, if nothing that it shows can have changed.
    """

    def __init__(self, layout: CardLayout, versions: Mapping[str, str], earlier: "Party | None") -> None:
        self.layout, self.versions, self._all_versions = layout, versions, digest(versions)
        self.game = layout.game_card(versions.get(GAME_FILE, ""))
        run = self.game.sheet.run if self.game.sheet else None
        self.away = set(run.away if run else ())
        self.decks = run.cards_left if run else {}
        self.fight = run.snapshot.fight if run else None
        self.order = [Path(who).name for who in self.fight.still_in] if self.fight else []
        self.turn = Path(self.fight.turn).name if self.fight else ""

        files = [it for it in versions if it != GAME_FILE or (run and not run.plan.game_file)]
        self._read: dict[str, Card] = self._cards(files, earlier)
        names = Counter(it.name.casefold() for it in self._read.values())
        self.names = {GAME_FILE: "the game"} | {
            file: f"{it.name} ({Path(file).stem})" if names[it.name.casefold()] > 1 else it.name
            for file, it in self._read.items()
        }
        in_order = [*(it for it in self.order if it in self._read), *sorted(files, key=self.away.__contains__)]
        named = {file: attrs.evolve(self._read[file], name=self.names[file]) for file in in_order}
        self.cards = {file: it for file, it in named.items() if not it.is_stat_block and "/" not in file}
        self.stat_blocks = [it for file, it in named.items() if file not in self.cards]
        self._linked: dict[str, set[str]] = {}
        for card in (self.game, *self.cards.values()):
            for other in card.links - {card.file}:
                self._linked.setdefault(card.file, set()).add(other)
                self._linked.setdefault(other, set()).add(card.file)

    def _cards(self, files: list[str], earlier: "Party | None") -> dict[str, Card]:
        kept = {
            file: card
            for file, card in (earlier._read.items() if earlier else ())
            if earlier and self.revision(card) == earlier.revision(card)
        }
        together: dict[str, Sheet[Run]] = {}
        if len(files) - len(kept) > _MOST_READ_SINGLY:  # Each one alone would bring in everyone in the fight.
            with suppress(HouseruleError):  # Then each card tells of its own.
                run = self.layout.book.game()
                together = {} if run.dice else {it.file: it for it in run.sheets()}
        return {it: kept.get(it) or self.layout.card(it, self.versions[it], together.get(it)) for it in files}

    def revision(self, card: Card) -> str:
        """It changes with any file that the card's values may depend on."""
        catalogue = self.layout.book.catalogue
        if card.links or card.error or card.is_game or catalogue.reads_everyone:
            return self._all_versions + self.layout.version
        return digest(self.versions.get(card.file), self.layout.shows_game and self.game.version)

    def standing(self, card: Card) -> Standing:
        file, fight = card.file, self.fight
        linked = {it: self.names.get(it, it) for it in sorted(self._linked.get(file, ()))}
        standing = Standing(card.name, linked, file in self.away, is_up=file == self.turn)
        if not fight or file not in self.order:
            return standing._replace(may_join=bool(fight) and file not in self.away)
        at, totals = self.order.index(file), fight.initiatives
        total = show(totals.get(fight.still_in[at], 0), t.NUMBER) if any(totals.values()) else ""
        return standing._replace(place=at + 1, initiative=total)

    def find(self, file: str) -> Card | None:
        return self.game if file == GAME_FILE and file not in self._read else self._read.get(file)

    def next_due(self) -> tuple[Card, Due] | None:
        """The soonest, of the game and those who are here."""
        here = [self.game, *(it for it in self.cards.values() if it.file not in self.away)]
        return min(((it, it.due) for it in here if it.due), key=lambda it: it[1].left, default=None)
