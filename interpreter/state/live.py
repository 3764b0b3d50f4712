"""A snapshot laid out as a world, for generated code to change in place.

Outside runtime/ and the solver, only this knows how a world is laid out.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..compiling.program import Program
from ..core import names
from ..errors import Frame, RunError
from ..runtime import turns
from ..runtime import world as w
from ..runtime.events import faces_thrown
from ..runtime.runner import NoDice, OutOfDice, Runner, no_throw
from ..values import types as t
from ..values.catalogue import Catalogue, Deck
from ..values.limits import Failure
from ..values.showing import show
from ..values.types import Value
from .snapshot import GAME, Character, Condition, Fight, Link, Snapshot, new_identity

_Timer = tuple[t.Amount, int, int, int | None]
"""As in a world's HELD. One that is on the agenda waits for nobody's turn: None."""


class Modifier(NamedTuple):
    """A `modify` that holds. `position` is its condition's among those of the character."""

    sign: str
    amount: Value
    position: int


def _by_name(character: Character) -> str:
    """`Goblin 2` comes before `Goblin 10`."""
    return re.sub(r"\d+", lambda it: it[0].zfill(9), str(character.name).casefold())


class LiveState:
    def __init__(self, catalogue: Catalogue, program: Program, snapshot: Snapshot) -> None:
        self.catalogue, self.program, self.world = catalogue, program, w.new_world()
        self.notes: list[str] = []
        """What in the snapshot the book has no place for."""
        self._next_order, bearers = snapshot.next_order(), snapshot.bearers
        characters = list(snapshot.characters.values())
        if catalogue.reads_everyone:  # It lists them by their places, which must not depend on who was named.
            characters.sort(key=_by_name)
        self._places = {it.identity: self._add(it) for it in (snapshot.game, *characters)}
        self._identities = {place: identity for identity, place in self._places.items()}
        self._run = new_identity()
        called = [it.name for it in snapshot.characters.values()]
        self._shared_names = {it for it, count in Counter(called).items() if count > 1} if called[1:] else set()
        borne = [(it, who) for who in bearers.values() for it in (*who.conditions, *who.ended)]
        borne.sort(key=lambda it: it[0].seniority())
        self._conditions = {Link(who.identity, it.order): w.Handle(at) for at, (it, who) in enumerate(borne)}
        self._given = [it for it, _ in borne]
        self._has_game = snapshot.has_game
        self.kinds = frozenset(catalogue.condition(it.name).number for it, _ in borne)
        """Those of the conditions that are there to begin with."""
        self.world[w.AWAY] = tuple(self._places[it] for it in sorted(snapshot.away) if it in self._places)
        if snapshot.fight:
            self._lay_out_fight(snapshot.fight)
        for condition, who in borne:
            self._begin(condition, who)
        for who in bearers.values():
            self._fill(who)
        for name, deck in catalogue.decks.items():
            self._lay_out_deck(deck, snapshot.drawn.get(name, []))
        w.close(self.world)

    def _add(self, character: Character) -> int:
        catalogue, is_game = self.catalogue, character.identity == GAME
        count = catalogue.game_size if is_game else len(catalogue.stored_fields())
        place = w.new_character(self.world, character.name or "Someone", count)
        self.world[place + w.CLOCK] = character.clock
        return place

    def _fill(self, character: Character) -> None:
        slots = self.catalogue.stored_fields(character.identity == GAME)
        for at, slot in enumerate(slots, self._places[character.identity] + w.FIELDS) if character.fields else ():
            self.world[at] = self._held(character.fields.get(slot.name, w.MISSING), slot)

    def _held(self, value: Value, slot: t.Slot) -> Value:
        return self.handles(value, slot.type) if slot in self.catalogue.linking else value

    def _begin(self, condition: Condition, bearer: Character) -> None:
        world, kind, place = self.world, self.catalogue.condition(condition.name), self._places[bearer.identity]
        handle = w.begin(world, place, kind.number, 0)
        state = (self._held(condition.state.get(name, w.MISSING), slot) for name, slot in kind.state.items())
        world[w.CONDITIONS][handle] = (kind.number, place, True, -condition.age, *state)
        if any(it is condition for it in bearer.ended):
            return w.end(world, handle)
        for position, timer in enumerate(kind.timers) if not world[w.FIGHT] else ():
            if timer.keyword == "lasts" and timer.moment and position not in condition.timers:
                w.arm(world, handle, timer.number, 0)  # The fight ended while its bearer was away.
        for position, left in condition.timers.items():
            whose, number = self._places.get(condition.held.get(position, "")), kind.timers[position].number
            if whose and turns.has_place(world, whose) and w.is_present(world, handle):
                w.hold(world, left, handle, number, whose)
            elif left is not w.MISSING:
                w.arm(world, handle, number, left)
            if position in condition.passing and turns.is_running(world):
                w.hold(world, 0, handle, number, w.THIS_TURN)

    def _lay_out_fight(self, fight: Fight) -> None:
        order, entered, gone = ([self._places[who] for who in it] for it in (fight.order, fight.entered, fight.gone))
        turn, world = self._places[fight.turn], self.world
        world[w.FIGHT] = turns.Fight(tuple(order), tuple(entered), frozenset(gone), turn, fight.is_idle, fight.carry)
        world[w.ROUND] = fight.round
        world[w.INITIATIVES] = tuple(sorted((self._places[who], total) for who, total in fight.initiatives.items()))

    def _lay_out_deck(self, deck: Deck, drawn: list[str]) -> None:
        left, out = [], Counter(drawn)
        for card in self.call(deck.full):
            if drawn and out[name := deck.name_of(card)] > 0:
                out[name] -= 1
            else:
                left.append(card)
        self.world[w.GAME + self.catalogue.offsets[deck.left.key]] = tuple(left)
        self.notes += [f"`{name}` was drawn from {deck.name}, which no longer has that card" for name in +out]

    def with_world(self, world: w.World) -> LiveState:
        """The same characters, in a copy of this world that has gone its own way."""
        other = object.__new__(LiveState)  # Several times quicker than `copy`.
        other.__dict__ = self.__dict__ | {"world": world}
        return other

    def with_identities(self, new: Mapping[str, str]) -> LiveState:
        """With other identities for some characters."""
        other, places = self.with_world(self.world), {identity: self.handle(Link(old)) for old, identity in new.items()}
        other._places, other._identities = (
            self._places | places,
            self._identities | {at: it for it, at in places.items()},
        )
        return other

    def copy(self) -> LiveState:
        return self.with_world(w.close(self.world.copy()))

    def call(self, function: str, *arguments: Value, runner: Runner | None = None) -> Value:
        """Raises `RunError`."""
        runner = runner or Runner(no_throw)
        try:
            return self.program.function(function)(runner, self.world, 1, *arguments)
        except Failure as failure:
            raise self.error(failure, runner) from None

    def error(self, failure: Failure, runner: Runner) -> RunError:
        if isinstance(failure, OutOfDice) and runner.find_purpose:
            return RunError(str(failure))
        calls = self.program.calls(failure.__traceback__)
        frames = [Frame(label, span, self.catalogue.source(span)) for label, span in calls]
        return RunError(str(failure), frames[::-1], faces_thrown(runner.events))

    # Handles, which are how rules hold characters and conditions

    def handle(self, link: Link) -> int:
        if link.order is not None:
            return self._conditions[link]
        return self._places.get(link.identity) or int(link.identity.removeprefix(f"{self._run}:"))

    def handles(self, value: Value, type: t.Type) -> Value:
        """The value, with a handle for each link in it."""
        return t.map_handles(value, type, lambda it, _: self.handle(it) if isinstance(it, Link) else it)

    def links(self, value: Value, type: t.Type, next_order: int = 0) -> Value:
        """The value, with a link for each handle in it."""

        def link(handle: int, own: t.Type) -> Link:
            if own is t.CHARACTER:
                return Link(self._identity(handle), None, self.name_of(handle))
            return Link(
                self._identity(w.describe(self.world, handle).bearer), self._order(handle, next_order), str(own)
            )

        return t.map_handles(value, type, link)

    def linked(self, value: Value, slot: t.Slot, next_order: int = 0) -> Value:
        return self.links(value, slot.type, next_order) if slot in self.catalogue.linking else value

    def _identity(self, place: int) -> str:
        return self._identities.get(place) or f"{self._run}:{place}"

    def _order(self, condition: int, next_order: int) -> int:
        new = condition - len(self._given)
        return self._given[condition].order if new < 0 else max(next_order, self._next_order) + new

    @property
    def elapsed(self) -> Value:
        return w.now(self.world)

    def bearer_of(self, condition: int) -> str:
        """Their name; or nothing, for the game."""
        bearer = w.describe(self.world, condition).bearer
        return "" if bearer == w.GAME else self.name_of(bearer)

    def name_of(self, character: int) -> str:
        """As a story has it. Of two sheets with one name, each has its file's beside it."""
        name = str(self.world[character + w.NAME])
        if name in self._shared_names and (sheet := self._identities.get(character, "")).lower().endswith(".toml"):
            return f"{name} ({os.path.basename(sheet)})"
        return name

    def show(self, value: Value, type: t.Type) -> str:
        return show(value, type, self.name_of)

    # Snapshots. Conditions that have begun since the first are numbered from `next_order`, or after the others.

    def character(self, place: int, next_order: int = 0) -> Character:
        world, slots = self.world, enumerate(self.catalogue.stored_fields(place == w.GAME), place + w.FIELDS)
        fields = {slot.name: self.linked(world[at], slot, next_order) for at, slot in slots}
        conditions = self.conditions_of(place, next_order)
        return Character(world[place + w.NAME], fields, w.clock(world, place), conditions, self._identity(place))

    def conditions_of(self, place: int, next_order: int = 0) -> list[Condition]:
        return [self.condition(it, next_order) for it in self.world[place + w.BORNE]]

    def condition(self, handle: int, next_order: int = 0) -> Condition:
        world, own = self.world, w.describe(self.world, handle)
        kind, lived = self.catalogue.conditions[own.kind], 0 if own.bearer in world[w.AWAY] else w.now(world)
        state = {
            name: self.linked(it, slot, next_order)
            for (name, slot), it in zip(kind.state.items(), own.state, strict=True)
        }
        began = own.began if lived or handle < len(self._given) else 0
        condition = Condition(
            kind.name, state, {}, lived - began if own.is_alive else 0, self._order(handle, next_order)
        )
        for due, _, timer, whose in (
            sorted(self._timers().get(handle, ()), key=lambda it: it[2]) if own.is_alive else ()
        ):
            position = timer - kind.timers[0].number
            if whose == w.THIS_TURN:
                condition.passing.add(position)
            else:
                condition.timers[position] = due if whose == w.PAUSED else max(0, due - w.now(world))
                condition.held |= {position: self._identity(whose)} if whose else {}
        if w.GAME in world[w.AWAY] and handle < len(self._given):  # The fight stood still.
            given = self._given[handle]
            condition.held = {at: who for at, who in given.held.items() if at in condition.timers}
            condition.passing = given.passing & condition.timers.keys()
        return condition

    _known_timers: tuple[object, object, dict[int, list[_Timer]]] = (None, None, {})

    def _timers(self) -> dict[int, list[_Timer]]:
        """By condition. They are gathered once for each state of the agenda."""
        agenda, held = w.close(self.world)[w.AGENDA], self.world[w.HELD]
        if self._known_timers[0] is not agenda or self._known_timers[1] is not held:
            self._known_timers = agenda, held, {}
            entries: list[_Timer] = [*[(due, condition, timer, None) for due, condition, timer in agenda], *held]
            for entry in entries:
                self._known_timers[2].setdefault(entry[1], []).append(entry)
        return self._known_timers[2]

    def snapshot(self, next_order: int = 0) -> Snapshot:
        """It has those who were there to begin with, and whoever was made since and is linked or in the fight."""
        world, fight = self.world, self.world[w.FIGHT]
        found = {
            place: self.character(place, next_order) for place in (*self._identities, *(fight.order if fight else ()))
        }
        for handle in self._reachable(found) if self.catalogue.linking else ():
            bearer = w.describe(world, handle).bearer if isinstance(handle, w.Handle) else handle
            found[bearer] = found.get(bearer) or self.character(bearer, next_order)
            if isinstance(handle, w.Handle) and not w.describe(world, handle).is_alive:
                found[bearer].ended.append(self.condition(handle, next_order))
                found[bearer].ended.sort(key=lambda it: it.order)
        game, away = found.pop(w.GAME), set(map(self._identity, world[w.AWAY]))
        drawn = {name: cards for name, deck in self.catalogue.decks.items() if (cards := self._drawn(deck))}
        snapshot = Snapshot({it.identity: it for it in found.values()}, game, drawn, self.fight(), away)
        is_usual = not game.fields or game.fields == self.steady_defaults(w.GAME, next_order)
        snapshot.has_game = self._has_game or bool(game.conditions or game.ended or drawn or fight) or not is_usual
        for character in found.values():
            character.home = snapshot
        return snapshot

    def _reachable(self, places: Iterable[int]) -> list[int]:
        """The characters and conditions that these lead to. A condition is a `Handle`."""
        found, seen, catalogue = list(places), set(), self.catalogue

        def meet(handle: int, _: object = None) -> None:
            if (type(handle), handle) not in seen:
                seen.add((type(handle), handle))
                found.append(handle)

        seen.update((int, it) for it in found)
        for handle in found:
            if isinstance(handle, w.Handle):
                own = w.describe(self.world, handle)
                held = list(zip(catalogue.conditions[own.kind].state.values(), own.state, strict=True))
                meet(own.bearer)
            else:
                held = [
                    (it, self.world[handle + catalogue.offsets[it.key]])
                    for it in catalogue.stored_fields(handle == w.GAME)
                ]
                for condition in self.world[handle + w.BORNE]:
                    meet(condition)
            for slot, value in held:
                if slot in catalogue.linking:
                    t.map_handles(value, slot.type, meet)
        return found

    def cards_left(self, deck: Deck) -> tuple[Value, ...]:
        return tuple(self.world[w.GAME + self.catalogue.offsets[deck.left.key]])

    def _drawn(self, deck: Deck) -> list[str]:
        return list(map(deck.name_of, (Counter(self.call(deck.full)) - Counter(self.cards_left(deck))).elements()))

    def fight(self) -> Fight | None:
        if not (own := self.world[w.FIGHT]):
            return None
        order, entered, gone = (
            list(map(self._identity, it)) for it in (own.order, own.entered, sorted(own.gone, key=own.order.index))
        )
        totals = {self._identity(who): total for who, total in self.world[w.INITIATIVES]}
        return Fight(
            order, entered, gone, self._identity(own.turn), own.is_idle, own.carry, self.world[w.ROUND], totals
        )

    # Reading fields

    def base(self, character: int, slot: t.Slot) -> Value:
        """A field before any `modify`."""
        if slot.derived:
            return self.linked(self.call(names.formula(slot.key), character), slot)
        return self.linked(self.stored(character, slot), slot)

    def stored(self, character: int, slot: t.Slot) -> Value:
        """With handles, not links."""
        return self.world[character + self.catalogue.offsets[slot.key]]

    def read(self, character: int, slot: t.Slot) -> Value:
        base = self.base(character, slot)
        if not slot.modified or not self.world[character + w.BORNE]:
            return base
        if isinstance(slot.type, t.Per):
            return self.linked(tuple(self.call(names.read(slot.key), character, it) for it in range(len(base))), slot)
        return self.linked(self.call(names.read(slot.key), character, None), slot)

    def modifiers(self, character: int, slot: t.Slot, member: int | None = None) -> list[Modifier]:
        """Why a field, or one member of a `per` field, reads as it does."""
        found = self.call(names.modifiers(slot.key), character, member) if slot.modified else ()
        borne, type = self.world[character + w.BORNE], slot.type.inner if isinstance(slot.type, t.Per) else slot.type
        return [Modifier(sign, self.links(amount, type), borne.index(it)) for sign, amount, it, _ in found]

    def with_only(self, character: int, conditions: Sequence[int]) -> LiveState:
        """As if the character had just the conditions at these positions among their own."""
        other, borne = self.copy(), self.world[character + w.BORNE]
        other.world[character + w.BORNE] = tuple(borne[position] for position in conditions)
        return other

    def steady_defaults(self, character: int, next_order: int = 0) -> dict[str, Value]:
        """What each field would take if it alone were left off the sheet, unless that rolls or reads the game."""
        world, defaults = self.with_only(character, ()).world, {}
        complete = self.program.function(names.COMPLETE_GAME if character == w.GAME else names.COMPLETE)
        for at, slot in enumerate(self.catalogue.stored_fields(character == w.GAME), character + w.FIELDS):
            own, world[at] = world[at], w.MISSING
            with suppress(Failure, NoDice):
                if slot.default is not None and not slot.follows_game:
                    complete(Runner(no_throw), world, 1, character)
                    defaults[slot.name] = self.linked(world[at], slot, next_order)
            world[at] = own
        return defaults
