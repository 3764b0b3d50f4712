"""A run, as users of the Python interface see it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ...common.problems import HouseruleError
from ..errors import SheetChanged
from ..runtime import events as ev
from ..sheets.store import Store
from ..state.snapshot import GAME, Character, Snapshot
from ..values import types as t
from ..values.dice import Pool
from ..values.showing import Json, to_json, to_python
from ..values.types import Value
from .plain import plain_character, plain_game, plain_value
from .played import Played

if TYPE_CHECKING:
    from ..sheets.records import Entry
    from ..sheets.saving import Saving
    from .lines import Line
    from .view import Sheet

_T = TypeVar("_T")


class Answered(NamedTuple):
    """`assumed` if the question took its `else`."""

    question: str
    answer: Value
    type: t.Type
    assumed: bool


class Run(Played):
    """`result` and `characters` are plain Python, `str(run)` is the story, and `after` is what a sheet would store."""

    store: Store | None = None
    saved: Entry | None = None
    """What the log has of it, once it is saved."""

    @cached_property
    def snapshot(self) -> Snapshot:
        """As the run leaves it, to go on from: those whom `alone` froze are no longer so."""
        snapshot = self.state.snapshot()
        snapshot.away = set(self.plan.away)
        return snapshot

    @property
    def result(self) -> Value:
        return self.value if self.plan.type is t.WHOLE else plain_value(self.state, self.value, self.plan.type)

    @property
    def title(self) -> str:
        return self.plan.title

    @property
    def notes(self) -> list[str]:
        """What was changed by hand, or filled in, before any rule ran."""
        return self.plan.notes

    @property
    def said(self) -> list[str]:
        return [event.text for event in self.events if isinstance(event, ev.Said)]

    @property
    def rolls(self) -> list[Json]:
        rolls = [event for event in self.events if isinstance(event, ev.Rolled) and event.pool.size]
        return [{"dice": str(it.pool), "faces": list(it.thrown), "total": sum(it.kept)} for it in rolls]

    @property
    def dice(self) -> list[int]:
        """Every face, in order. Given to the same call, they repeat it."""
        return ev.faces_thrown(self.events)

    @property
    def answers(self) -> list[Answered]:
        return [Answered(it.question, it.answer, it.type, it.assumed) for it in self.events if isinstance(it, ev.Asked)]

    def _by_argument(self, of: Callable[[str], _T]) -> dict[str, _T | list[_T]]:
        return {
            name: [of(it.identity) for it in cast] if isinstance(cast, list) else of(cast.identity)
            for name, cast in self.plan.cast.items()
        }

    @cached_property
    def characters(self) -> Json:
        """By argument: each field as it reads, and the conditions."""
        return self._by_argument(lambda identity: plain_character(self.state, self.handle(identity)))

    @property
    def game(self) -> Json:
        """Its fields and conditions, its `clock`, and a fight's `round`, `turn` and `order`."""
        return plain_game(self.state)

    @property
    def order(self) -> str:
        """The fight's, in words, with each total and who is up. It is empty if there is no fight."""
        from .summary import describe_order

        return describe_order(self) if self.snapshot.fight else ""

    @property
    def away(self) -> list[str]:
        """The sheets of those who are."""
        return [self.store.called(Path(who)) for who in sorted(self.plan.away)] if self.store else []

    @property
    def cards_left(self) -> dict[str, int]:
        return {name: len(self.state.cards_left(deck)) for name, deck in self.plan.catalogue.decks.items()}

    def next_roll(self, pool: Pool) -> str:
        """For a `throw`: whose roll it is and what for, as in `Ada rolls 3d6 (first aid)`."""
        return self._runner.purpose.of(pool)

    @property
    def wants_total(self) -> bool:
        """For a `throw`: whether the rule will read only the total, and not single faces."""
        return self._runner.is_summed

    @property
    def cards(self) -> list[str]:
        """For a `throw` that draws a card: the one that each face of its die stands for."""
        return self._runner.card_names()

    @property
    def after(self) -> dict[str, Character | list[Character]]:
        """By argument: the `Character` as the run leaves it, or a list of them."""
        return self._by_argument(self.snapshot.characters.__getitem__)

    @cached_property
    def _saving(self) -> Saving:
        from ..sheets.saving import Saving

        assert self.store and self.beginning
        plan, (before, events) = self.plan, self.beginning
        named = {GAME, *plan.snapshot.characters} if events else plan.named  # Whatever was rolled for anyone is kept.
        return Saving(self.store, plan.snapshot, before, self.state, self.snapshot, named)

    @property
    def files(self) -> list[str]:
        """Those that saving writes: the sheets that were named, and any other file that the run has changed or made."""
        has_any = self.store and (self.store.files or (self.store.folder and self.snapshot.has_game))
        return [file.name for who, file in self._saving.files.items() if who not in self._cleared] if has_any else []

    @cached_property
    def _free_copies(self) -> list[str]:
        """Those of a fight that it ends, but for any that the game or someone who stays links to."""
        if not self.plan.copies:
            return []
        free = dict.fromkeys(self.plan.copies)
        staying = [who for who in self.snapshot.bearers if who not in free]
        for who in staying:
            for link in self.snapshot.links_of(who, self.plan.catalogue):
                if link.identity in free:
                    del free[link.identity]
                    staying.append(link.identity)
        return list(free)

    @property
    def _cleared(self) -> list[str]:
        return self._free_copies if self.plan.clears else []

    @property
    def copies(self) -> list[str]:
        """After the end of a fight: the sheets of its copies that can be cleared away."""
        return [self.store.files[who].name for who in self._free_copies] if self.store else []

    @property
    def linked_copies(self) -> list[str]:
        """The sheets of the rest of them."""
        linked = [who for who in self.plan.copies if who not in self._free_copies]
        return [self.store.files[who].name for who in linked] if self.store else []

    def sheets(self) -> list[Sheet[Run]]:
        """Each character that has a sheet, as the run leaves it. Those that were named come first."""
        from .view import Sheet

        files = self.store.files if self.store else {}
        return [Sheet(self, who, files[who].name) for who in self.plan.snapshot.characters if who in files]

    def game_sheet(self) -> Sheet[Run]:
        from .view import Sheet

        return Sheet(self, GAME, self.plan.game_file)

    def save(self) -> Entry:
        """Writes all of `files`, or none. Raises `SheetChanged` if any is no longer as the run found it."""
        if self.saved is None:
            if not self.files:
                raise nothing_to_save()
            try:
                self.saved = self._saving.save(self.title, str(self), self.dice, self.plan.away, self._cleared)
            except SheetChanged as error:
                error.run = self
                raise
        return self.saved

    def story(self, why: bool = False, in_full: bool = False) -> list[Line]:
        """`in_full`, nothing is folded or cut. With `why`, each change and all the inner workings are told too."""
        from .story import tell

        return tell(self, why, in_full or why)

    def story_so_far(self, why: bool = False, over: bool = False, in_full: bool = False) -> list[Line]:
        """For telling a run while it is played: no line depends on what comes after it. `summary` then ends it."""
        from .story import so_far

        return so_far(self, why, over, in_full or why)

    def summary(self, why: bool = False) -> list[Line]:
        from .lines import in_plain_words
        from .summary import summary

        return in_plain_words(summary(self, why), self.plan.catalogue)

    def __str__(self) -> str:
        return "\n".join(map(str, self.story()))

    def to_json(self) -> Json:
        found = {name: getattr(self, name) for name in ("result", "seed", "said", "rolls", "characters")}
        if self.plan.catalogue.has_game or self.snapshot.has_game:
            found["game"] = self.game
        if alerts := [event.text for event in self.events if isinstance(event, ev.Alerted)]:
            found |= {"alerts": alerts, "stopped": self.is_halted}
        if self.answers:
            found["asked"] = [
                {"question": it.question, "answer": to_python(it.answer, it.type), "assumed": it.assumed}
                for it in self.answers
            ]
        return {name: to_json(it) for name, it in found.items()}


def nothing_to_save() -> HouseruleError:
    return HouseruleError("There is no sheet to save to. Give a character as a file, as in `victim=ada.toml`.")
