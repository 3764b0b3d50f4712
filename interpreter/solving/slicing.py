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
from operator import attrgetter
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
    """Each set of routines has those that do so through their calls too. It is `endless` if a path may have no end."""

    routines: dict[str, Routine]
    rolling: set[str]
    reading: set[str]
    """Those that look at the world."""
    changing: set[str]
    """Those that change it."""
    deals: bool
    """Whether any roll gives its faces."""
    read: set[Place]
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
        return sum(len(it.steps) for it in self.routines.values())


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
            for step in found.steps:
                if type(step) is s.Call:
                    guard = step.guard
                    (waiting if guard is None or guard in kinds else guarded[guard]).append(step.function)


class _Marks:
    """What is known of one routine, and what is needed of it."""

    __slots__ = (
        "callees",
        "callers",
        "gives",
        "has_effect",
        "is_entered",
        "name",
        "read",
        "returns",
        "routine",
        "sets",
    )

    def __init__(self, name: str, routine: Routine) -> None:
        self.name, self.routine = name, routine
        self.sets: dict[Local | None, list[Step]] = defaultdict(list)
        self.returns: list[s.Leave] = []
        self.callers: list[s.Call] = []
        self.callees: list[_Marks] = []
        self.read: set[Local] = set()
        self.is_entered = False
        self.has_effect = False
        """Whether it matters even where its result is dropped."""
        self.gives = False
        """Whether its result is needed."""


class _Slicer:
    def __init__(self, entry: Routine, routine: Callable[[str], Routine], kinds: set[int]) -> None:
        self.kinds = kinds
        self.marks = {ENTRY: _Marks(ENTRY, entry)}
        for name, found in reachable([it.function for it in entry.body if type(it) is s.Call], routine, kinds):
            self.marks[name] = _Marks(name, found)
        self.within: dict[int, tuple[_Marks, Step | None]] = {}
        """By the id of each step: its routine, and the `if` or loop around it."""
        self.writers: dict[Place, list[Step]] = defaultdict(list)
        self.breaks: dict[int, list[s.Leave]] = defaultdict(list)
        self.vital: list[Step] = []
        self.rolls: list[s.Roll] = []
        self.asks: list[tuple[Asking, Step]] = []
        for own in self.marks.values():
            self._index(own, own.routine.body, None, None)

        self.needed: set[int] = set()
        self.read: set[Place] = set()
        self.reading: set[str] = set()
        self.changing: set[str] = set()
        # Work is queued rather than recursed into, as chains of need can be as long as the book.
        self.steps: list[Step] = []
        self.effects: list[Step] = []
        """Steps that matter beyond their routine's result, so that every call of that routine does too."""
        self.variables: list[tuple[_Marks, Local]] = []

    def _index(self, own: _Marks, body: list[Step], parent: Step | None, loop: Step | None) -> None:
        where = own, parent
        for step in body:
            self.within[id(step)] = where
            if type(step) is s.Set:
                own.sets[step.target].append(step)
                if act := step.act:
                    for place in act.writes:
                        self.writers[place].append(step)
                    if act == o.ASK and isinstance(asking := step.value.parts[0].head, Const):
                        self.asks.append((asking.value, step))
                vital = step.value.fails
            elif type(step) is s.If:
                self._index(own, step.then, step, loop)
                self._index(own, step.otherwise, step, loop)
                vital = step.test.fails
            elif type(step) is s.Leave:
                (own.returns if step.value else self.breaks[id(loop)]).append(step)
                vital = bool(step.value and step.value.fails)
            elif type(step) is s.Call:
                own.sets[step.target].append(step)
                if self._is_made(step):
                    own.callees.append(callee := self.marks[step.function])
                    callee.callers.append(step)
                vital = any(argument.fails for argument in step.arguments)
            elif type(step) is s.Roll:
                own.sets[step.target].append(step)
                self.rolls.append(step)
                vital = step.dice.fails
            else:
                assert type(step) is s.Loop
                self._index(own, step.body, step, step)
                vital = step.endless
            if vital:
                self.vital.append(step)

    def _is_made(self, call: s.Call) -> bool:
        return call.guard is None or call.guard in self.kinds

    def _owner(self, step: Step) -> _Marks:
        return self.within[id(step)][0]

    def result(self, every_check: bool) -> Slice:
        groups = strong_components([self.marks[ENTRY]], attrgetter("callees"))
        recursive = [group for group in groups if len(group) > 1 or group[0] in group[0].callees]
        self.vital += [it for group in recursive for own in group for it in own.callers if self._owner(it) in group]
        if given_dice := places.GIVEN_DICE in self.writers:
            # Each roll takes its share of the faces that were given, whatever becomes of its total.
            self.variables += [(self._owner(roll), roll.target) for roll in self.rolls]
            self.vital += self.rolls
        for step in self.vital:
            if every_check or isinstance(step, s.Loop | s.Roll if given_dice else s.Loop) or getattr(step, "act", None):
                self.effects.append(step)
        self._need_result(self.marks[ENTRY])
        self._mark()
        if not every_check:
            self.steps += filter(self._is_free, self.vital)
            self._mark()
        rolls = [it for it in self.rolls if it.target in self._owner(it).read]
        return Slice(
            {
                name: own.routine.with_body(self._swept(own, own.routine.body))
                for name, own in self.marks.items()
                if own.is_entered
            },
            self._with_callers({self._owner(it).name for it in rolls}),
            self._with_callers(self.reading),
            self._with_callers(self.changing),
            any(it.faces for it in rolls),
            self.read,
            bool(recursive) or s.Loop in map(type, self.vital),
            {own.name: number for number, group in enumerate(groups) for own in group},
            given_dice,
            {asking: id(step) in self.needed for asking, step in self.asks},
        )

    def _with_callers(self, names: set[str]) -> set[str]:
        for name in (waiting := list(names)):
            for call in self.marks[name].callers:
                if id(call) in self.needed and (caller := self._owner(call).name) not in names:
                    names.add(caller)
                    waiting.append(caller)
        return names

    def _is_free(self, step: Step) -> bool:
        """Whether it is a check of values that are worked out anyway."""
        own = self._owner(step)
        if type(step) is not s.Set or not own.is_entered:
            return False
        return step.value.places <= self.read and step.value.variables <= own.read

    # Marking

    def _mark(self) -> None:
        steps, effects, variables, needed = self.steps, self.effects, self.variables, self.needed
        while steps or effects or variables:
            if steps:
                if id(step := steps.pop()) not in needed:
                    needed.add(id(step))
                    self._follow(step)
            elif variables:
                own, variable = variables.pop()
                if variable not in own.read:
                    own.read.add(variable)
                    self._follow_variable(own, variable)
            else:
                steps.append(step := effects.pop())
                if not (own := self._owner(step)).has_effect:
                    own.has_effect = True
                    effects += own.callers

    def _follow(self, step: Step) -> None:
        own, parent = self.within[id(step)]
        if parent:
            self.steps.append(parent)
        elif not own.is_entered:
            self._enter(own)
        if type(step) is s.Set:
            self._need_term(own, step.value)
            if (act := step.act) and act != o.FAIL:
                self.changing.add(own.name)
        elif type(step) is s.If:
            self._need_term(own, step.test)
        elif type(step) is s.Leave:
            if step.value and step.value.fails:
                self._need_term(own, step.value)
        elif type(step) is s.Roll:
            self._need_term(own, step.dice)
        elif type(step) is not s.Call:
            self.steps += self.breaks[id(step)]
        elif self._is_made(step):
            self._enter(callee := self.marks[step.function])
            self._need_places(step.reads)
            for parameter, argument in zip(callee.routine.parameters, step.arguments, strict=True):
                if argument.fails or parameter in callee.read:
                    self._need_term(own, argument)

    def _follow_variable(self, own: _Marks, variable: Local) -> None:
        for step in own.sets.get(variable, ()):
            self.steps.append(step)
            if type(step) is s.Call and self._is_made(step):
                self._need_result(self.marks[step.function])
        parameters = own.routine.parameters
        for call in own.callers if variable in parameters else ():
            if id(call) in self.needed:
                self._need_term(self._owner(call), call.arguments[parameters.index(variable)])

    def _enter(self, own: _Marks) -> None:
        if not own.is_entered:
            own.is_entered = True
            self.steps += own.returns

    def _need_result(self, own: _Marks) -> None:
        if not own.gives:
            own.gives = True
            self._enter(own)
            for leave in own.returns:
                self._need_term(own, leave.value or s.NOTHING)

    def _need_term(self, own: _Marks, term: Term) -> None:
        for variable in term.variables - own.read:
            self.variables.append((own, variable))
        if term.takes_world:
            self.reading.add(own.name)
        if term.places:
            self._need_places(term.places)

    def _need_places(self, read: Iterable[Place]) -> None:
        for place in read:
            if place not in self.read:
                self.read.add(place)
                self.effects += self.writers.get(place, ())

    # Sweeping

    def _swept(self, own: _Marks, body: list[Step]) -> list[Step]:
        kept: list[Step] = []
        for step in body:
            if id(step) not in self.needed:
                continue
            if type(step) is s.If:
                step = s.If(step.test, self._swept(own, step.then), self._swept(own, step.otherwise), step.site)
            elif type(step) is s.Loop:
                step = step.with_body(self._swept(own, step.body))
            elif type(step) is s.Leave:
                step = s.Leave(s.NOTHING) if step.value and not step.value.fails and not own.gives else step
            elif type(step) is s.Roll:
                step = step if step.target in own.read else s.Set(None, step.dice, step.site)
            elif type(step) is s.Call:
                step = self._swept_call(own, step)
            kept.append(step)
        return kept

    def _swept_call(self, own: _Marks, call: s.Call) -> Step:
        target = call.target if call.target in own.read else None
        if not self._is_made(call):
            return s.Set(target, s.NOTHING)
        callee = self.marks[call.function]
        pairs = zip(callee.routine.parameters, call.arguments, strict=True)
        arguments = [it if it.fails or parameter in callee.read else s.NOTHING for parameter, it in pairs]
        return s.Call(target, call.function, tuple(arguments), call.site)
