"""Slicing: dropping the steps that can change neither a call's result nor whether it fails.

Each field, timer and variable that is followed multiplies the states, so the fewer the better. Asked for `victim.hp`
after

    rule ambush(victim: character)
      victim.gold -= d100
      if d6 > 4
        say "An arrow!"
        victim.hp -= d4

the slice is the last line and the `if`. The `d100` is never rolled, and there are 5 states in place of 500.

It is a mark and sweep. The result is needed, and so is each *vital* step: one that may fail, or a loop or recursion
that may never end. A needed step in turn needs
- every step in its routine (one function's steps) that sets a variable that it reads,
- every step anywhere that writes a field or timer that it reads, and each call that leads to such a step,
- the tests and loops around it, and the `return`s and `break`s that could skip it.
(attempts.py may ask for fewer steps to be vital.)
Order is ignored, so a write that comes only after the read is kept too. That is safe, and heeding the order
dropped no more steps.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from ...common.memory import collector_paused
from ..compiling import steps as s
from ..compiling.steps import Routine, Step, Term
from ..core import operations as o
from ..core import places
from ..core.language import Const, Local
from ..core.places import Place
from ..runtime.events import Asking
from ..values.graphs import strong_components

ENTRY = ""


class Slice(NamedTuple):
    """`rolling` has the routines that roll, through their calls too. It is `endless` if a path may have no end."""

    routines: dict[str, Routine]
    rolling: set[str]
    read: set[object]
    """The places that matter."""
    endless: bool
    components: dict[str, int]
    """For each routine, a number that it shares with those that both call it and are called by it."""
    given_dice: bool
    asks: dict[Asking, bool]
    """Each `ask` that can be reached, and whether it was kept."""

    @property
    def reads_clock(self) -> bool:
        return places.CLOCK in self.read

    @property
    def size(self) -> int:
        return sum(len(s.every_step(it.body)) for it in self.routines.values())


@collector_paused()
def slice_of(entry: Routine, routine: Callable[[str], Routine], kinds: Iterable[int], every_check: bool) -> Slice:
    """`kinds` are those of the conditions that the characters have to begin with.

    Without `every_check`, only a `require` and a loop are vital. Other checks are kept if all that they read is.
    """
    return _Slicer(entry, routine, set(kinds)).result(every_check)


def reachable(
    first: Iterable[str], routine: Callable[[str], Routine], kinds: set[int]
) -> Iterator[tuple[str, Routine]]:
    """The blocks of a condition that nothing starts can't be reached. Those that are started are added to `kinds`."""
    seen: set[str] = set()
    guarded: dict[int, list[str]] = defaultdict(list)
    for name in (waiting := list(first)):
        if name not in seen:
            seen.add(name)
            yield name, (found := routine(name))
            if found.starts is not None:
                kinds.add(found.starts)
                waiting += guarded.pop(found.starts, [])
            for step in s.every_step(found.body):
                if type(step) is s.Call:
                    (waiting if step.guard is None or step.guard in kinds else guarded[step.guard]).append(
                        step.function
                    )


class _Slicer:
    def __init__(self, entry: Routine, routine: Callable[[str], Routine], kinds: set[int]) -> None:
        self.kinds = kinds
        self.routines = {ENTRY: entry}
        self.within: dict[int, tuple[str, Step | None]] = {}
        """By the id of each step: its routine, and the `if` or loop around it."""
        self.writers: dict[object, list[Step]] = defaultdict(list)
        """By place, or by routine and variable."""
        self.callers: dict[str, list[s.Call]] = defaultdict(list)
        self.callees: dict[str, list[str]] = defaultdict(list)
        self.leaves: dict[object, list[s.Leave]] = defaultdict(list)
        self.vital: list[Step] = []
        self.rolls: list[s.Roll] = []
        self.asks: list[tuple[Asking, Step]] = []
        self._gather(routine)

        self.needed: set[int] = set()
        self.read: set[object] = set()
        self.entered: set[str] = set()
        self.effective: set[str] = set()
        """Routines that matter even where their result is dropped."""
        self.giving: set[str] = set()
        """Routines whose result is needed."""
        self.todo: list[Callable[[], None]] = []

    def _gather(self, routine: Callable[[str], Routine]) -> None:
        calls: list[s.Call] = []
        first = [step.function for step in self.routines[ENTRY].body if isinstance(step, s.Call)]
        self.routines.update(reachable(first, routine, self.kinds))
        for name, found in self.routines.items():
            self._index(name, found.body, None, None, calls)
        for call in filter(self._is_made, calls):
            self.callers[call.function].append(call)
            self.callees[self.within[id(call)][0]].append(call.function)

    def _index(self, name: str, body: list[Step], parent: Step | None, loop: Step | None, calls: list[s.Call]) -> None:
        for step in body:
            self.within[id(step)] = name, parent
            if isinstance(step, s.If):
                self._index(name, step.then, step, loop, calls)
                self._index(name, step.otherwise, step, loop, calls)
                vital = step.test.fails
            elif isinstance(step, s.Loop):
                self._index(name, step.body, step, step, calls)
                vital = step.endless
            elif isinstance(step, s.Leave):
                self.leaves[name if step.value else id(loop)].append(step)
                vital = bool(step.value and step.value.fails)
            else:
                self.writers[name, step.target].append(step)
                if isinstance(step, s.Set):
                    if act := step.act:
                        for place in act.writes:
                            self.writers[place].append(step)
                        if act == o.ASK and isinstance(asking := step.value.parts[0].head, Const):
                            self.asks.append((asking.value, step))
                    vital = step.value.fails
                elif isinstance(step, s.Call):
                    calls.append(step)
                    vital = any(argument.fails for argument in step.arguments)
                else:
                    self.rolls.append(step)
                    vital = step.dice.fails
            if vital:
                self.vital.append(step)

    # Marking. Work is queued rather than recursed into, as chains of need can be as long as the book.

    def result(self, every_check: bool) -> Slice:
        groups = strong_components([ENTRY], self.callees.__getitem__)
        recursive = [group for group in groups if len(group) > 1 or group[0] in self.callees[group[0]]]
        self.vital += [
            call
            for group in recursive
            for name in group
            for call in self.callers[name]
            if self.within[id(call)][0] in group
        ]
        if given_dice := bool(self.writers.get(places.GIVEN_DICE)):
            # Each roll takes its share of the faces that were given, whatever becomes of its total.
            for roll in self.rolls:
                self.need_variable(self.within[id(roll)][0], roll.target)
            self.vital += self.rolls
        for step in self.vital:
            if every_check or isinstance(step, s.Loop | s.Roll if given_dice else s.Loop) or getattr(step, "act", None):
                self.need_effect(step)
        self.need_result(ENTRY)
        self._mark()
        for step in () if every_check else filter(self._is_free, self.vital):
            self.need(step)
        self._mark()
        kept = {
            name: it._replace(body=self._swept(name, it.body))
            for name, it in self.routines.items()
            if name in self.entered
        }
        rolling = {self.within[id(step)][0] for step in self.rolls if self._is_rolled(step)}
        for name in (waiting := list(rolling)):
            for call in self.callers[name]:
                if id(call) in self.needed and (caller := self.within[id(call)][0]) not in rolling:
                    rolling.add(caller)
                    waiting.append(caller)
        endless = bool(recursive) or any(isinstance(step, s.Loop) for step in self.vital)
        numbers = {name: number for number, group in enumerate(groups) for name in group}
        asks = {asking: id(step) in self.needed for asking, step in self.asks}
        return Slice(kept, rolling, self.read, endless, numbers, given_dice, asks)

    def _mark(self) -> None:
        while self.todo:
            self.todo.pop()()

    def _is_free(self, step: Step) -> bool:
        """Whether it is a check of values that are worked out anyway."""
        name = self.within[id(step)][0]
        read = {it for term in s.terms(step) for it in (*term.places, *((name, own) for own in term.variables))}
        return isinstance(step, s.Set) and name in self.entered and read <= self.read

    def _is_rolled(self, step: s.Roll) -> bool:
        return (self.within[id(step)][0], step.target) in self.read

    def need_effect(self, step: Step) -> None:
        """The step matters beyond its routine's result, so every call of that routine does too."""
        self.need(step)
        name = self.within[id(step)][0]
        if name not in self.effective:
            self.effective.add(name)
            self.todo += [partial(self.need_effect, call) for call in self.callers[name]]

    def need(self, step: Step | None) -> None:
        if step is not None and id(step) not in self.needed:
            self.needed.add(id(step))
            self.todo.append(partial(self._follow, step))

    def _follow(self, step: Step) -> None:
        name, parent = self.within[id(step)]
        self.need(parent)
        self._enter(name)
        if isinstance(step, s.Set):
            self.need_term(name, step.value)
        elif isinstance(step, s.Roll):
            self.need_term(name, step.dice)
        elif isinstance(step, s.If):
            self.need_term(name, step.test)
        elif isinstance(step, s.Loop):
            for leave in self.leaves[id(step)]:
                self.need(leave)
        elif isinstance(step, s.Leave):
            if step.value and step.value.fails:
                self.need_term(name, step.value)
        elif self._is_made(step):
            self._enter(step.function)
            self.need_places(step.reads)
            for parameter, argument in zip(self.routines[step.function].parameters, step.arguments, strict=True):
                if argument.fails or (step.function, parameter) in self.read:
                    self.need_term(name, argument)

    def _is_made(self, call: s.Call) -> bool:
        return call.guard is None or call.guard in self.kinds

    def _enter(self, name: str) -> None:
        if name not in self.entered:
            self.entered.add(name)
            for leave in self.leaves[name]:
                self.need(leave)

    def need_term(self, name: str, term: Term) -> None:
        for variable in term.variables:
            self.need_variable(name, variable)
        self.need_places(term.places)

    def need_places(self, read: Iterable[Place]) -> None:
        for place in read:
            if place not in self.read:
                self.read.add(place)
                for step in self.writers.get(place, ()):
                    self.need_effect(step)

    def need_variable(self, name: str, variable: Local) -> None:
        if (name, variable) not in self.read:
            self.read.add((name, variable))
            self.todo.append(partial(self._follow_variable, name, variable))

    def _follow_variable(self, name: str, variable: Local) -> None:
        for step in self.writers.get((name, variable), ()):
            self.need(step)
            if isinstance(step, s.Call) and self._is_made(step):
                self.need_result(step.function)
        parameters = self.routines[name].parameters
        for call in self.callers[name] if variable in parameters else ():
            if id(call) in self.needed:
                self.need_term(self.within[id(call)][0], call.arguments[parameters.index(variable)])

    def need_result(self, name: str) -> None:
        if name not in self.giving:
            self.giving.add(name)
            self._enter(name)
            for leave in self.leaves[name]:
                self.need_term(name, leave.value or s.NOTHING)

    # Sweeping

    def _swept(self, name: str, body: list[Step]) -> list[Step]:
        kept: list[Step] = []
        for step in body:
            if id(step) not in self.needed:
                continue
            if isinstance(step, s.If):
                step = s.If(step.test, self._swept(name, step.then), self._swept(name, step.otherwise), step.site)
            elif isinstance(step, s.Loop):
                step = step._replace(body=self._swept(name, step.body))
            elif isinstance(step, s.Leave):
                step = s.Leave(s.NOTHING) if step.value and not step.value.fails and name not in self.giving else step
            elif isinstance(step, s.Roll):
                step = step if self._is_rolled(step) else s.Set(None, step.dice, step.site)
            elif isinstance(step, s.Call):
                step = self._swept_call(name, step)
            kept.append(step)
        return kept

    def _swept_call(self, name: str, call: s.Call) -> Step:
        target = call.target if (name, call.target) in self.read else None
        if not self._is_made(call):
            return s.Set(target, s.NOTHING)
        pairs = zip(self.routines[call.function].parameters, call.arguments, strict=True)
        arguments = tuple(
            it if it.fails or (call.function, parameter) in self.read else s.NOTHING for parameter, it in pairs
        )
        return s.Call(target, call.function, arguments, call.site)
