"""A call from outside the book, made ready. Playing it and finding its odds both start from here."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..compiling.program import Program
from ..core import names
from ..runtime.runner import Runner
from ..runtime.world import MISSING, STATE, lacks_default
from ..state.given import Deferred
from ..state.live import LiveState
from ..state.snapshot import GAME, Character, Condition, Link, Snapshot
from ..values import types as t
from ..values.catalogue import Catalogue, Signature
from ..values.types import Value


class Invocation(NamedTuple):
    """A call of one of the program's functions. Its arguments and its result are positions in a plan's `values`."""

    function: str
    arguments: tuple[int, ...]
    target: int


class Plan:
    """A state, and the calls to make in it. Values are kept apart, so that plans of one shape share one query."""

    def __init__(self, catalogue: Catalogue, program: Program, snapshot: Snapshot | None = None) -> None:
        self.catalogue, self.program, self.snapshot = catalogue, program, snapshot or Snapshot()
        self.state = LiveState(catalogue, program, self.snapshot)
        self.cast: Mapping[str, Character | list[Character]] = {}
        self.named: set[str] = set()
        """Those whom the call is about, as against those who only come with them."""
        self.away: set[str] = set()
        """Those who are away once it is saved."""
        self.copies: list[str] = []
        """Those of a fight that it ends. If it `clears` them, their sheets go when it is saved."""
        self.clears = False
        self.game_file = ""
        """What the game was read from, if anything."""
        self.signature: Signature | None = None
        self.title = ""
        """What was asked for, for the log."""
        self.notes: list[str] = []
        """What was changed before the call, for the story."""
        self.values: list[Value] = [None]
        self.calls: list[Invocation] = []
        self.result = 0
        self.type: t.Type = t.NOTHING
        self.arguments: list[int] = []
        """Those of the call, with their defaults."""
        bearers = self.snapshot.bearers.values()
        for character in bearers:
            self._complete(character)
            for condition in sorted((*character.conditions, *character.ended), key=Condition.seniority):
                self._complete_condition(character, condition)
        self.setup = len(self.calls)
        """How many of the calls only finish what was given."""
        self.notes += self.state.notes
        if any(who.ended for who in bearers):
            self._end_orphans()

    def given(self, value: Value) -> int:
        if isinstance(value, Deferred):
            return self.call(value.function)
        self.values.append(self._held(value))
        return len(self.values) - 1

    def _held(self, value: Value) -> Value:
        if type(value) in (list, tuple):
            return tuple(map(self._held, value))
        value = Link(value.identity) if isinstance(value, Character) else value
        return self.state.handle(value) if isinstance(value, Link) else value

    def _end_orphans(self) -> None:
        """Those that end with a condition which was marked as ended by hand."""
        for who in self.snapshot.bearers.values():
            for it in who.conditions:
                if self.catalogue.condition(it.name).ends_with:
                    self.call(names.end_if_orphaned(it.name), self.given(Link(who.identity, it.order)))

    def call(self, function: str, *arguments: int) -> int:
        self.calls.append(Invocation(function, arguments, self.given(None)))
        return self.calls[-1].target

    def tuple_of(self, positions: Iterable[int]) -> int:
        """Of some values, which calls may have yet to give."""
        items = self.given(())
        for position in positions:
            items = self.call(names.APPEND, items, position)
        return items

    def _complete(self, character: Character) -> None:
        slots, given = self.catalogue.stored_fields(character.identity == GAME), character.fields
        for slot in slots if given else ():
            if isinstance(value := given.get(slot.name), Deferred):
                self.call(names.SET_FIELD, *map(self.given, (character, self.catalogue.offsets[slot.key], value, slot)))
        if any(lacks_default(given.get(slot.name, MISSING)) for slot in slots):
            self.call(names.COMPLETE_GIVEN, self.given(character))

    def _complete_condition(self, character: Character, condition: Condition) -> None:
        """One that was written by hand, or that the book has added to since it was saved."""
        kind = self.catalogue.condition(condition.name)
        fresh = [kind.timers[at] for at, left in condition.timers.items() if left is MISSING]
        if not fresh and len(condition.state) == len(kind.state):
            return
        handle = self.given(Link(character.identity, condition.order))
        own = [] if kind.of_game else [self.given(character)]
        for at, slot in enumerate(kind.state.values(), STATE):
            if slot.name in condition.state:
                own.append(self.given(condition.state[slot.name]))
            else:
                own.append(self.call(names.default(self.catalogue.callables[kind.name].function, slot.name), *own))
                self.call(names.SET_STATE, handle, self.given(at), own[-1], self.given(slot))
        for timer in fresh:
            time = self.call(names.timer_time(timer.number), *own)
            self.call(names.SET_TIMER, handle, self.given(timer.number), time)
            if condition.age or len(fresh) < len(kind.timers):  # Otherwise it is plainly only now beginning.
                note = f"`{timer.text}` of {kind} is not on the sheet, so it counts from now"
                self.notes.append(f"{character.name}: {note}")

    def make_call(self, signature: Signature, values: Mapping[str, Value], function: str = "") -> None:
        self.signature = signature
        for name in signature.parameters:
            default = names.default(signature.function, name)
            self.arguments.append(self.given(values[name]) if name in values else self.call(default, *self.arguments))
        arguments, function = list(self.arguments), function or signature.entry
        if "key" in values and "key" not in signature.parameters:
            arguments.append(self.tuple_of([self.given(values["key"])]))
            function = names.keyed(function)
        self.result, self.type = self.call(function, *arguments), signature.returns

    def reaches(self, functions: Collection[str]) -> bool:
        """Whether its calls might, or reading a field afterwards."""
        slots = (*self.catalogue.fields.values(), *self.catalogue.game_fields.values())
        first = [it.function for it in self.calls] + [names.formula(it.key) for it in slots if it.derived]
        first += [names.read(it.key) for it in slots if it.modified]
        return not self.program.reached_from(frozenset(first)).isdisjoint(functions)

    def play(self, runner: Runner) -> Value:
        """All the calls, for their result alone."""
        make_calls(self.calls, values := list(self.values), self.state.copy(), runner)
        return values[self.result]


def make_calls(calls: Sequence[Invocation], values: list[Value], state: LiveState, runner: Runner) -> None:
    for call in calls:
        values[call.target] = state.call(call.function, *[values[at] for at in call.arguments], runner=runner)
