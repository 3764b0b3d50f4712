"""Follows a plan with a set of possible values in place of each one, until no set grows.

Within a routine, order is heeded, and a test narrows the variables that it compares. Between routines it is not: each
parameter, each result, and each field of all the characters together has one `_Cell`, with all that it may ever hold.
A routine is followed again whenever a cell that it read grows.
"""

import operator
from collections import defaultdict
from math import inf

import attrs

from ...calling.plan import Plan
from ...compiling import steps as s
from ...compiling.steps import Step, Term
from ...core import names, places
from ...core.language import Const, Local
from ...core.operations import Operation
from ...runtime import builtins as b
from ...runtime import runner, turns
from ...runtime import world as w
from . import possible as p
from . import transfer
from .possible import ANY, NEVER, Possible

_Variables = dict[Local, Possible]
"""At one line. None stands for those of a line that can't be reached."""

_MOST_STEPS = 100_000
_PATIENCE = 3
"""A range may grow so many times before it is widened."""
_WAITS = (names.WAIT, names.WAIT_TO_ALERT)
_UNTYPED = (names.SET_FIELD, names.ADD_TO_FIELD, names.SET_STATE, names.SET_TIMER, names.APPEND)
"""These take values of any type, and in one set `yes` couldn't be told from 1."""
_BEARERS, _OVERRUNS = "bearers", "overruns"


class GivenUp(Exception):
    """It is too much work, or the plan can never end."""


@attrs.define
class Facts:
    """Steps and terms are by their ids."""

    called: set[str] = attrs.Factory(set)
    returning: set[str] = attrs.Factory(set)
    reached: set[int] = attrs.Factory(set)
    taken: set[tuple[int, bool]] = attrs.Factory(set)
    """The sides of each `if`, as a step or as a term, that may be taken."""
    values: dict[int, Possible] = attrs.Factory(dict)
    """Of each term that is worked out: its one value, or else ANY."""
    failing: set[int] = attrs.Factory(set)


@attrs.define
class _Cell:
    value: Possible = NEVER
    readers: set[str] = attrs.Factory(set)
    growths: int = 0


def analyse(plan: Plan) -> Facts:
    return _Analysis(plan).result()


class _Analysis:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.world, self.facts = plan, plan.state.world, Facts()
        self.cells: dict[object, _Cell] = defaultdict(_Cell)
        """By place; by the number of a kind of condition, for whether there is one; by routine, for its result; and
        by parameter. A timer's has the times that it is set for, and the fight's whether that may change."""
        self.stale: dict[str, None] = {}
        self.active: list[str] = [""]
        self.heads: dict[int, _Variables] = {}
        """For each loop, the variables at its top."""
        self.exits: list[_Variables | None] = []
        self.constants: dict[int, Possible] = {}
        self.last: dict[int, tuple[list[Possible], Possible] | None] = {}
        """For each term that doesn't read the world, the arguments that it last had, and what it gave."""
        self.run, self.steps = runner.Runner(runner.no_throw), 0
        waits = [it.arguments[0] for it in plan.calls if it.function in _WAITS]
        is_known = {it.target for it in plan.calls}.isdisjoint(waits)
        self.horizon = sum(max(0, plan.values[at]) for at in waits) if is_known else inf
        """How much time passes, unless the cell `_OVERRUNS` says that the rules themselves may move the clock."""
        self._read_world()

    def _read_world(self) -> None:
        catalogue, world = self.plan.catalogue, self.world
        size, characters = len(catalogue.stored_fields()), w.GAME + w.FIELDS + catalogue.game_size
        for name, offset in catalogue.offsets.items():
            for owner in [w.GAME] if name.startswith("game.") else range(characters, len(world), w.FIELDS + size):
                self.hold(places.field(name), p.only(world[owner + offset]))
        self.hold(places.field("name"), ANY)
        kinds = {it.number: it for it in catalogue.conditions}
        for own in world[w.CONDITIONS]:
            self.hold(own[w.KIND], p.YES)
            self.hold(_BEARERS, p.only(own[w.BEARER]))
            for name, value in zip(kinds[own[w.KIND]].state, own[w.STATE :], strict=True):
                self.hold(places.state(kinds[own[w.KIND]].name, name), p.only(value))
        for due, _, timer in world[w.AGENDA]:
            self.hold(places.timer(timer), p.only(due - world[w.NOW]))
        if world[w.FIGHT] or world[w.HELD]:
            self.hold(_OVERRUNS, p.YES)
        self.numbers = {places.kind(it.name): number for number, it in kinds.items()}

    def result(self) -> Facts:
        while True:
            self.stale.pop("", None)
            ends = self._follow_plan()
            while name := next((it for it in reversed(self.stale) if it), None):
                self.follow(name)
            if not self.stale:
                if not ends:
                    raise GivenUp
                return self.facts

    def _follow_plan(self) -> bool:
        values = list(map(p.only, self.plan.values))
        for function, arguments, target in self.plan.calls:
            values[target] = self.call(function, [ANY if function in _UNTYPED else values[at] for at in arguments])
            if not values[target]:
                return False
        return True

    # Cells

    def read(self, key: object) -> Possible:
        (cell := self.cells[key]).readers.add(self.active[-1])
        return cell.value

    def hold(self, key: object, value: Possible) -> None:
        """Before anything has been read."""
        self.cells[key].value = p.union(self.cells[key].value, value)

    def grow(self, key: object, value: Possible) -> None:
        cell = self.cells[key]
        if (grown := p.union(cell.value, value)) is not cell.value:
            cell.growths += type(grown) is not frozenset
            cell.value = p.widened(cell.value, grown) if cell.growths > _PATIENCE else grown
            self.stale.update(dict.fromkeys(sorted(cell.readers)))

    # Routines

    def call(self, name: str, arguments: list[Possible]) -> Possible:
        caller = self.active[-1]
        if (name in _WAITS and caller) or (name == names.FIRE and caller not in _WAITS):
            self.grow(_OVERRUNS, p.YES)
        for parameter, argument in zip(self.plan.program.routine(name).parameters, arguments, strict=True):
            self.grow((name, parameter), argument)
        if name not in self.facts.called or (name in self.stale and name not in self.active):
            self.follow(name)
        return self.read((name,))

    def follow(self, name: str) -> None:
        routine = self.plan.program.routine(name)
        self.facts.called.add(name)
        self.stale.pop(name, None)
        self.active.append(name)
        self.body(routine.body, {it: self.read((name, it)) for it in routine.parameters})
        self.active.pop()

    def body(self, body: list[Step], variables: _Variables | None) -> _Variables | None:
        """Changes the variables that it is given."""
        self.steps += len(body)
        if self.steps > _MOST_STEPS:
            raise GivenUp
        for step in body:
            if variables is None:
                break
            if isinstance(step, s.If):
                self.facts.reached.add(id(step))
                then, otherwise = self.sides(step, step.test, variables)
                variables = _merged(self.body(step.then, then), self.body(step.otherwise, otherwise))
            elif isinstance(step, s.Loop):
                self.facts.reached.add(id(step))
                variables = self.loop(step, variables)
            elif isinstance(step, s.Leave):
                self.facts.reached.add(id(step))
                if not step.value:
                    self.exits[-1] = _merged(self.exits[-1], variables)
                elif value := self.term(step.value, variables):
                    self.facts.returning.add(self.active[-1])
                    self.grow((self.active[-1],), value)
                variables = None
            elif not (value := self.simple(step, variables)):
                variables = None
            elif step.target:
                variables[step.target] = value
        return variables

    def loop(self, loop: s.Loop, variables: _Variables) -> _Variables | None:
        """It goes on from what it found last time, or loops within loops would take ever longer."""
        _merged(head := self.heads.setdefault(id(loop), {}), variables)
        self.exits.append(None)
        grows = True
        while grows:
            grows = False
            for variable, value in (self.body(loop.body, head.copy()) or {}).items():
                if (old := head.get(variable)) is None:
                    head[variable] = value  # It is set before it is read.
                elif (new := p.union(old, value)) is not old:
                    head[variable], grows = p.widened(old, new), True
        return self.exits.pop()

    def simple(self, step: s.Set | s.Roll | s.Call, variables: _Variables) -> Possible:
        """What the step gives."""
        if isinstance(step, s.Set):
            head = step.value.head
            if type(head) is Operation and head.function is runner.tell and not step.value.fails:
                return p.NONE  # Odds tell no story, so it is left out.
            self.facts.reached.add(id(step))
            return self.term(step.value, variables)
        if isinstance(step, s.Roll):
            if (dice := self.term(step.dice, variables)) in (NEVER, p.NONE):
                return NEVER
            self.facts.reached.add(id(step))
            return ANY if step.faces else transfer.rolled(dice)
        if step.guard is not None and not (self.read(step.guard) and all(map(self.may_fire, step.reads))):
            return NEVER
        if not all(arguments := [self.term(it, variables) for it in step.arguments]):
            return NEVER
        self.facts.reached.add(id(step))
        result = self.call(step.function, arguments)
        # Were its result known, the call could be sliced away, and with it the places that decide whether it is made.
        return ANY if result and step.reads else result

    def may_fire(self, place: places.Place) -> bool:
        """Whether its time may come, if it is a timer."""
        if place.part != "timer" or self.read(_OVERRUNS) or self.read(places.SETUP):
            return True
        times = self.read(place)
        return bool(times and transfer.where(times, operator.le, p.Range(-inf, self.horizon, False)))

    # Tests

    def sides(self, owner: object, test: Term, variables: _Variables) -> tuple[_Variables | None, _Variables | None]:
        """The variables where the test holds, and where it doesn't. One may be those that were given."""
        truths = p.truths(self.term(test, variables))
        then = variables.copy() if len(truths) > 1 else variables
        if len(truths) > 1:
            self.narrow(test, True, then)
            self.narrow(test, False, variables)
            # It can't hold if that leaves a variable with no value, as in `n > 5 and n < 3`.
            sides = (True, then), (False, variables)
            truths = frozenset([truth for truth, own in sides if NEVER not in map(own.get, test.variables)])
        self.facts.taken.update([(id(owner), it) for it in truths])
        return then if True in truths else None, variables if False in truths else None

    def narrow(self, test: Term, holds: bool, variables: _Variables) -> None:
        if type(test.head) is not Operation or not test.variables or test.head.takes_world:
            return
        function, parts = test.head.function, test.parts
        if function is operator.not_:
            self.narrow(parts[0], not holds, variables)
        elif function is b.choose:
            # If one side of an `and` or an `or` can't have given this, the other did.
            for is_taken, taken, other in ((True, parts[1], parts[2]), (False, parts[2], parts[1])):
                if type(other.head) is Const and bool(other.head.value) != holds:
                    self.narrow(parts[0], is_taken, variables)
                    self.narrow(taken, holds, variables)
        elif function in transfer.OPPOSITES:
            function = function if holds else transfer.OPPOSITES[function]
            for own, other in (parts, parts[::-1]):
                if type(own.head) is Local and (limit := self.at_hand(other, variables)) is not ANY:
                    variables[own.head] = transfer.where(variables.get(own.head, ANY), function, limit)
                function = transfer.MIRRORED.get(function, function)
        elif function is b.is_in and type(item := parts[0].head) is Local and type(parts[1].head) is Const:
            if type(values := variables.get(item)) is frozenset:
                variables[item] = frozenset([it for it in values if (it in parts[1].head.value) == holds])

    def at_hand(self, term: Term, variables: _Variables) -> Possible:
        """Of a term that has been worked out already."""
        if type(term.head) is Operation:
            return self.facts.values.get(id(term), ANY)
        return variables.get(term.head, ANY) if type(term.head) is Local else self.term(term, variables)

    # Terms

    def term(self, term: Term, variables: _Variables) -> Possible:
        head = term.head
        if type(head) is Const:
            return self.constants.get(id(head)) or self.constants.setdefault(id(head), p.only(head.value))
        if type(head) is Local:
            value = variables.get(head, ANY)
        else:
            assert type(head) is Operation
            value = self.choice(term, variables) if head.function is b.choose else self.operation(term, head, variables)
        if value:
            values = self.facts.values
            if (known := values.get(id(term))) is not ANY and known is not value:
                values[id(term)] = value if p.is_single(value) and known in (None, value) else ANY
        return value

    def choice(self, term: Term, variables: _Variables) -> Possible:
        test, *options = term.parts
        found: Possible = NEVER
        sides = self.sides(term, test, {it: variables.get(it, ANY) for it in term.variables})
        for option, own in zip(options, sides, strict=True):
            found = found if own is None else p.union(found, self.term(option, own))
        return found

    def operation(self, term: Term, operation: Operation, variables: _Variables) -> Possible:
        arguments = []
        for part in term.parts:
            if not (argument := self.term(part, variables)):
                return NEVER
            arguments.append(argument)
        if (last := self.last.get(id(term))) and last[0] == arguments:
            return last[1]
        if operation.acts:
            value, may_fail = self.act(operation, arguments), operation.fails
        elif operation.takes_world and (operation.reads != {places.FIGHT} or self.read(places.FIGHT)):
            value, may_fail = self.look(operation, arguments), operation.fails
        else:
            before = [self.run] * operation.takes_run + [self.world] * operation.takes_world
            value, may_fail = transfer.applied(operation, arguments, before)
            self.last[id(term)] = None if operation.takes_world else (arguments, value)
        if may_fail:
            self.facts.failing.add(id(term))
        return value

    # The world

    def look(self, operation: Operation, arguments: list[Possible]) -> Possible:
        function = operation.function
        if function in (w.field, w.state, w.is_present) and operation.reads:
            [place] = operation.reads
            if place.part == "kind":
                return ANY if self.read(self.numbers[place]) else NEVER
            return ANY if self.read(places.SETUP) else self.read(place)
        if function is w.state and arguments[1] == p.only(w.BEARER):
            return self.read(_BEARERS)
        if function is b.time_left:
            return p.Range(0, inf, False, True)
        if function in (b.of_kind, b.borne_among, b.all_among) and type(asked := arguments[-1]) is frozenset:
            kinds = asked if function is b.of_kind else [kind for it in asked for kind in it]
            return ANY if any(map(self.read, kinds)) else p.EMPTY
        return ANY

    def act(self, operation: Operation, arguments: list[Possible]) -> Possible:
        function = operation.function
        if function is b.fail:
            return NEVER
        if function is w.begin:
            self.grow(self.numbers[operation.writes[0]], p.YES)
            self.grow(_BEARERS, arguments[0])
        elif function is w.new_character:
            for name in self.plan.catalogue.offsets:
                self.grow(places.field(name), NEVER if name.startswith("game.") else p.only(w.MISSING))
        for place in operation.writes:
            if place in (places.SETUP, places.FIGHT):
                self.grow(place, p.YES)
            if place == places.FIGHT or (place == places.CLOCK and self.active[-1] not in (*_WAITS, names.FIRE)):
                self.grow(_OVERRUNS, p.YES)
            elif place.part in ("field", "state", "timer") and function is not b.disarm:
                self.grow(place, arguments[2] if function in (w.set_field, w.set_state, w.arm, turns.arm) else ANY)
        return ANY


def _merged(first: _Variables | None, second: _Variables | None) -> _Variables | None:
    """Changes the first."""
    if first is None or second is None:
        return second if first is None else first
    for variable, value in second.items():
        if (own := first.get(variable, NEVER)) is not value:
            first[variable] = p.union(own, value)
    return first
