"""Lockstep: taking every path through a routine at once, a step at a time.

A graph of states (paths.py) must have its Python written and compiled, and then runs each state by itself. Unless a
loop may come back to a state, there is a quicker way. The paths go through the steps together, as the rows of a batch
(batches.py), and an operation is done on a whole column at a time.

    let net = d4 - d2       5 rows
    if net > 0              parts them into batches of 3 and 2
      victim.hp -= d6       nothing reads `net` again, so the 3 are merged into 1, which makes 6
    ...                     the two batches are joined: 8 rows

A step costs much the same for one row as for twenty, and far more than a compiled one. So this gives up, and leaves the
routine to the graph, if the rows prove too few for the steps, or their worlds drift apart. It does so too at any
failure, since only the graph keeps the dice that lead to one.

Weights are whole numbers of ways. Unless fractions are wanted, they become floats once they are long.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress, cycle
from operator import attrgetter, mul, not_
from typing import TYPE_CHECKING, cast

from ..compiling import steps as s
from ..compiling.steps import Variables
from ..core import language as c
from ..core import places
from ..core.language import Local
from ..core.places import Place
from ..runtime import world as w
from ..values import limits
from ..values.limits import Failure
from ..values.types import Value
from .batches import (
    MANY_ROWS,
    MOST_ROWS,
    Batch,
    Cell,
    Column,
    Unsuited,
    at_row,
    by_case,
    chosen,
    column_of,
    each_row,
    joined,
    keys_of,
    same_in_each,
    unpacked,
)
from .combining import combine
from .distributions import Distribution, Ways, Weight
from .evaluating import own_arguments, test_of, value_of
from .lines import Line, lines_of
from .transitions import Transitions

if TYPE_CHECKING:
    from .paths import Solver

_MOST_CASES = 32
_MOST_BATCHES = 8
"""That may go round a loop side by side, or be made by one step."""
_DEEPEST_CALLS = 30
_WORTH_COMPILING = 6
"""The calls after which a routine that does the same for every row is compiled after all."""
_MOST_REPEATED = 2_000
"""Rows, for a transition."""
_MOST_GROWTH = 4
"""Cases never merge with one another, so a transition may make more rows than the call that it saves."""
_WORD = 64
"""In bits. Longer weights are slower than floats."""
_MOST_CREDIT = 20_000
_MUCH_WORK = 5_000_000
"""After so much, rows that are too unlikely to matter are left. So they are after exploding dice."""
_RESULT, _NOWHERE = c.local(), c.local()
_NO_WORLD = w.new_world()
_VALUES = attrgetter("values")
_CELL_SETTERS = w.set_field, w.set_state

_Outcomes = Callable[[list[Value], int], list[Ways]]
"""Finds those of several *cases* at once: so many distinct rows of what is given."""


class _Call:
    """One that is under way. Batches wait in `returned` for its end, and in `broken` for that of its innermost loop."""

    __slots__ = ("broken", "depth", "floor", "lost", "names", "returned", "waiting")

    def __init__(self, names: tuple[str, ...], depth: int, floor: float, lost: list[Weight]) -> None:
        self.names, self.depth, self.floor, self.lost = names, depth, floor, lost
        self.returned: list[Batch] = []
        self.broken: list[Batch] = []
        self.waiting = 0
        """Their rows."""


class Lockstep:
    def __init__(self, solver: Solver) -> None:
        self.solver, self.stages = solver, solver.query.stages
        self.unsuited: set[str] = set()
        self.credit = 500
        """The steps that may still be taken. It earns as many as would take the time that it has saved."""
        self.cells: dict[Cell, Place] = {}
        """Those in which batches may differ. What is written before any rows have parted is the same for all."""
        self.rows = 0
        """All that rolls have made."""
        self._have_parted = False
        self._transitions = Transitions(self.stages.regions)
        self._growth: dict[str, float] = {}
        """How many rows a routine made for each that came to it, when it was last entered."""
        self._times_called: dict[str, int] = {}
        self._lines: dict[str, tuple[tuple[Local, ...], list[Line]]] = {}
        self._last_cases: dict[Line, tuple[list[Value], set[Value]]] = {}
        self._known: dict[object, dict[object, Ways]] = {}

    def solve(
        self, name: str, arguments: Sequence[Value], world: Sequence[Value], depth: int, floor: float
    ) -> Ways | None:
        """None if it gives up."""
        if name in self.unsuited:
            return None
        solver, call = self.solver, _Call((name,), depth, floor / 1000, [])
        solver.steps, solver.firings = limits.STEPS, 0
        try:
            ends = self._call(name, arguments, Batch(list(world), {}, {}, [1], 1), call)
        except (Unsuited, Failure):
            self.unsuited.add(name)
            return None
        finally:
            solver.work += limits.STEPS - solver.steps
        return by_case(ends, _RESULT, [sum(call.lost, solver.divide(0, 1))])[0]

    # Steps

    def _call(self, name: str, arguments: Sequence[Value], batch: Batch, call: _Call) -> list[Batch]:
        parameters, lines = self._lines.get(name) or self._prepared(name)
        batch.values.update(zip(parameters, arguments))  # noqa: B905
        self._block(lines, [batch], call)
        return call.returned

    def _prepared(self, name: str) -> tuple[tuple[Local, ...], list[Line]]:
        routine = self.stages.routine(name)
        if name in self.stages.regions.circling:
            raise Unsuited
        self.credit += 50 + 20 * len(routine.steps)
        return self._lines.setdefault(name, (routine.parameters, lines_of(routine.body)))

    def _block(self, lines: list[Line], batches: list[Batch], call: _Call) -> list[Batch]:
        """Gives the batches that go on after it."""
        self.credit -= (steps := len(lines) * len(batches))
        self.solver.work += 40 * steps
        if self.credit < 0:
            raise Unsuited
        for line in lines:
            step = line.step
            if type(step) is s.Set and not line.acts:
                for batch in batches:
                    batch.values[step.target] = value_of(step.value, batch, self.solver)
            elif type(step) is s.If:
                batches = self._branch(step, line, batches, call)
            elif type(step) is s.Set:
                before, batches = batches, []
                for batch in before:
                    batches += self._act(step, batch)
            elif type(step) is s.Call:
                before, batches = batches, []
                for batch in before:
                    batches += self._enter(step, line, batch, call)
                if len(batches) > 1:
                    batches = self._joined(batches, line.after)
            elif type(step) is s.Roll:
                batches = [self._roll(step, line, it, call) for it in batches]
            elif type(step) is s.Loop:
                batches = self._loop(step, line, batches, call)
            else:
                assert type(step) is s.Leave
                self._leave(step, batches, call)
                return []
            if not batches:
                break
        return batches

    def _leave(self, step: s.Leave, batches: list[Batch], call: _Call) -> None:
        for batch in batches:
            call.waiting += len(batch.weights)
            if step.value:
                batch.values[_RESULT] = value_of(step.value, batch, self.solver)
        if call.waiting > MOST_ROWS:
            raise Unsuited
        (call.returned if step.value else call.broken).extend(batches)

    def _joined(self, batches: list[Batch], needed: Variables) -> list[Batch]:
        if len(batches) > 1:
            for batch in batches:
                batch.keep(needed)
            self.credit -= len(batches) * (3 + len(self.cells) // 2)
            batches = joined(batches, self.cells)
        return batches

    def _branch(self, step: s.If, line: Line, batches: list[Batch], call: _Call) -> list[Batch]:
        then, otherwise, done = [], [], []
        for batch in batches:
            holds = test_of(step.test, batch, self.solver)
            if type(holds) is Column and len(holds) > MANY_ROWS and batch.has_dead_columns(line.before):
                self._merge(batch, line.before)
                holds = test_of(step.test, batch, self.solver)
            if type(holds) is Column and line.is_arithmetic:
                self._choose(step, line, holds, batch)
                done.append(batch)
            elif type(holds) is Column:
                self._have_parted = True
                batch.keep(line.before)
                then.append(batch.where(holds))
                otherwise.append(batch.where(list(map(not_, holds))))
            elif holds:
                then.append(batch)
            else:
                otherwise.append(batch)
        if then and line.blocks[0]:
            then = self._block(line.blocks[0], then, call)
        if otherwise and line.blocks[1]:
            otherwise = self._block(line.blocks[1], otherwise, call)
        return done + (self._joined(then + otherwise, line.after) if then and otherwise else then or otherwise)

    def _choose(self, step: s.If, line: Line, holds: Column, batch: Batch) -> None:
        """Does both sides for every row, each of which keeps its own side's results. That saves parting them."""
        before, sides = batch.values, []
        for side in (step.then, step.otherwise):
            sides.append(values := before.copy())
            batch.values = values
            for it in side:
                assert type(it) is s.Set
                values[it.target] = value_of(it.value, batch, self.solver)
        for variable in line.after:
            if (then := sides[0].get(variable)) is not (otherwise := sides[1].get(variable)):
                batch.values[variable] = chosen(holds, then, otherwise)

    def _loop(self, loop: s.Loop, line: Line, batches: list[Batch], call: _Call) -> list[Batch]:
        outer, call.broken = call.broken, []
        while batches:
            self.solver.count(0)
            if len(batches) > _MOST_BATCHES:
                raise Unsuited
            batches = self._joined(self._block(line.blocks[0], batches, call), line.before)
            if loop.endless or ((call.lost or self.solver.work > _MUCH_WORK) and not self.solver.fractions):
                for batch in batches:
                    self._merge(batch, line.before)
                batches = [likely for it in batches for likely in self._likely(it, call)]
        ends, call.broken = call.broken, outer
        call.waiting -= sum([len(it.weights) for it in ends])
        return self._joined(ends, line.after)

    def _act(self, step: s.Set, batch: Batch) -> list[Batch]:
        """A cell may be set to a column. Rows that differ in any other change to the world go their own ways."""
        operation: Value = step.value.head
        parts = [value_of(it, batch, self.solver) for it in step.value.parts]
        sets_cell = operation.function in _CELL_SETTERS and places.SETUP not in operation.writes
        if sets_cell:
            batch.values[_RESULT] = parts.pop()
        if Column not in map(type, parts):
            return [self._do(step, parts, sets_cell, batch)]
        self._have_parted, keys = True, keys_of(parts)
        if len(rows := {key: row for row, key in enumerate(keys)}) > _MOST_BATCHES:
            raise Unsuited
        ways = [(at_row(parts, row), batch.where([it == key for it in keys])) for key, row in rows.items()]
        return [self._do(step, own, sets_cell, part) for own, part in ways]

    def _do(self, step: s.Set, parts: list[Value], sets_cell: bool, batch: Batch) -> Batch:
        operation: Value = step.value.head
        if sets_cell:
            cell = parts[0] + parts[1] if operation.function is w.set_field else (parts[0], parts[1])
            if type(value := batch.values.pop(_RESULT)) is Column or self._have_parted:
                self.cells[cell] = operation.writes[0]
            batch.write(cell, value)
        else:
            batch.values[step.target] = operation.function(*own_arguments(operation, batch, self.solver), *parts)
        return batch

    def _enter(self, step: s.Call, line: Line, batch: Batch, call: _Call) -> list[Batch]:
        name, regions, target = step.function, self.stages.regions, step.target or _NOWHERE
        if name in call.names or call.depth > _DEEPEST_CALLS:
            raise Unsuited
        if name not in regions.changing and name in regions.rolling and regions.is_solved(call.names[-1], name):
            reads = name in regions.reading
            if not (reads and batch.cells) or name in regions.pools or name in regions.summed:
                self._merge(batch, line.before)
                given = [value_of(it, batch, self.solver) for it in step.arguments]
                given += batch.cells.values() if reads else ()
                solved = partial(self._solved, name, batch if reads else None, call)
                return [self._spread(batch, given, solved, target, line, call, remembers=not reads)]
        if batch.cells and name in self._growth and self._transitions.suits(name):
            return self._repeat(step, line, batch, call)
        arguments = [value_of(it, batch, self.solver) for it in step.arguments]
        if name not in regions.rolling and not batch.cells and Column not in map(type, arguments):
            self._times_called[name] = self._times_called.get(name, 0) + 1
            if self._times_called[name] > _WORTH_COMPILING:
                batch.values[target] = self.stages.first(name)(self.solver, batch.world, call.depth + 1, *arguments)
                return [batch]
        return self._follow(step, line, arguments, batch, call)

    def _follow(self, step: s.Call, line: Line, arguments: list[Value], batch: Batch, call: _Call) -> list[Batch]:
        """Takes the batch through the callee's own steps."""
        name, target, rows, made = step.function, step.target or _NOWHERE, len(batch.weights), self.rows
        batch.values.pop(target, None)
        same = batch.set_aside(line.after)
        ends = self._call(name, arguments, batch, _Call((*call.names, name), call.depth + 1, call.floor, call.lost))
        for end in ends:
            result = end.values[_RESULT]
            end.take_back(same)
            end.values[target] = result
        if self.rows > made:
            self._growth[name] = (self.rows - made) / rows
        return ends

    def _repeat(self, step: s.Call, line: Line, batch: Batch, call: _Call) -> list[Batch]:
        """Makes a call as a transition, if that pays."""
        self._merge(batch, line.before)
        name, arguments = step.function, [value_of(it, batch, self.solver) for it in step.arguments]
        transition, count = self._transitions.of(step, arguments, batch, self.cells), len(arguments)
        given = [*arguments, *[Column(each_row(batch.read(it), len(batch.weights))) for it in transition.reads]]
        if len(batch.weights) > _MOST_REPEATED or not transition.pays(given):
            return self._follow(step, line, arguments, batch, call)

        def outcomes(given: list[Value], cases: int) -> list[Ways]:
            own, made = _Call((*call.names, name), call.depth + 1, call.floor, []), self.rows
            start = Batch.of_cases(cases, w.close(batch.world).copy())
            for cell, value in zip(transition.reads, given[count:], strict=True):
                start.write(cell, column_of(value))
            ends = self._call(name, given[:count], start, own)
            if own.lost or self.rows - made > _MOST_GROWTH * self._growth[name] * cases:
                raise Unsuited
            for end in ends:
                gave = [end.values[_RESULT]] if step.target else []
                end.values[_RESULT] = transition.result(end, gave, self.cells)
            return [it if self.solver.fractions else it.as_floats() for it in by_case(ends, _RESULT, [0] * cases)]

        try:
            each = self._outcomes(given, outcomes, transition.known)
        except Unsuited:
            self._transitions.give_up(name)
            return self._follow(step, line, arguments, batch, call)
        batch.keep(line.after)
        for cell in transition.writes:
            batch.cells.pop(cell, None)
        found = unpacked(self._multiplied(batch, each), len(transition.writes) + bool(step.target))
        batch.values[step.target] = found[0]
        for cell, value in zip(transition.writes, found[bool(step.target) :], strict=True):
            batch.write(cell, value)
        return [batch]

    # Rolls

    def _roll(self, step: s.Roll, line: Line, batch: Batch, call: _Call) -> Batch:
        self._merge(batch, line.before)
        given = [value_of(it, batch, self.solver) for it in (step.dice, *(line.use.fixed.values() if line.use else ()))]
        cases, same = set(keys_of(given)), same_in_each(given)
        last_same, last = self._last_cases.get(line, (None, ()))
        self._last_cases[line] = same, cases
        if len(cases) < len(batch.weights) or (same == last_same and not cases.isdisjoint(last)):
            return self._spread(batch, given, partial(self._rolled, step, line), step.target, line, call)
        # No case is shared by two rows, or came here last time, so there is nothing to gain by solving them apart.
        batch.keep(line.after)
        self._note_lost(batch, each := self._dice(step, given[0]), call)
        self._use(step, line, given, each, batch)
        batch.keep(line.after)
        return batch

    def _merge(self, batch: Batch, needed: Variables) -> None:
        batch.keep(needed)
        batch.merge()
        if batch.total >> _WORD and not self.solver.fractions:
            batch.weights, batch.total = [it / batch.total for it in batch.weights], 1

    def _likely(self, batch: Batch, call: _Call) -> list[Batch]:
        """Without the rows that are too unlikely to go on with."""
        if min(batch.weights) / batch.total >= call.floor:
            return [batch]
        holds = [it / batch.total >= call.floor for it in batch.weights]
        call.lost.append(self.solver.divide(sum(compress(batch.weights, map(not_, holds))), batch.total))
        return [batch.where(holds)] if any(holds) else []

    def _rolled(self, step: s.Roll, line: Line, given: list[Value], cases: int) -> list[Ways]:
        """`given` has the dice, and then the fixed parts of the use."""
        each = self._dice(step, given[0])
        if not line.use:
            return each
        self._use(step, line, given, each, batch := Batch.of_cases(cases, w.new_world()))
        found = by_case([batch], step.target, [it.lost for it in each] * (cases // len(each)))
        self.solver.bytes += sum([500 + 50 * len(it.values) for it in found])
        return found

    def _dice(self, step: s.Roll, dice: Value) -> list[Ways]:
        rolled = self.solver.rolled
        each = [
            _ways_of(rolled(_NO_WORLD, step.site, it, step.faces)) for it in (dice if type(dice) is Column else [dice])
        ]
        return each if self.solver.fractions else [it.shortened() for it in each]

    def _use(self, step: s.Roll, line: Line, given: list[Value], each: list[Ways], batch: Batch) -> None:
        """Gives the roll's target each outcome, or what is made of that."""
        batch.values.pop(step.target, None)
        batch.values.update(zip(line.use.fixed if line.use else (), given[1:], strict=True))
        self._give(step.target, each, line, batch)
        if line.use:
            batch.values[step.target] = value_of(line.use.term, batch, self.solver)

    def _give(self, target: Local, each: list[Ways], line: Line, batch: Batch) -> None:
        pairs = len(batch.weights) * len(each[0].values)
        if MANY_ROWS < pairs < 10 * MOST_ROWS and len(each) == 1 < len(batch.weights):
            reading = (line.use.term, s.NO_VARIABLES) if line.use else line.following and line.following.reading()
            if reading and combine(batch, each[0], target, *reading):
                return self._count(batch, pairs // 10)
        batch.values[target] = self._multiplied(batch, each)

    def _note_lost(self, batch: Batch, each: list[Ways], call: _Call) -> None:
        if any(lost := [it.lost for it in each]):
            call.lost.append(self.solver.divide(sum(map(mul, batch.weights, cycle(lost))), batch.total))

    def _solved(self, name: str, batch: Batch | None, call: _Call, given: list[Value], cases: int) -> list[Ways]:
        """`given` has the arguments; and then, if the call reads the world, the values of the batch's cells."""
        regions, depth = self.stages.regions, call.depth + 1
        if cases > 1 and not (batch or name in regions.pools or name in regions.summed or name in self.unsuited):
            with suppress(Unsuited, Failure):
                ends = self._call(
                    name, given, Batch.of_cases(cases, w.new_world()), own := _Call((name,), depth, call.floor, [])
                )
                if not own.lost:  # There is no telling whose that would be.
                    return by_case(ends, _RESULT, [0] * cases)
        found, count = [], len(given) - len(batch.cells if batch else ())
        for values in map(partial(at_row, given), range(cases)):
            world = batch.world_with(zip(batch.cells, values[count:], strict=True)) if batch else None
            found.append(_ways_of(self.solver.apart(name, tuple(values[:count]), world, depth)))
        return found

    def _spread(
        self,
        batch: Batch,
        given: list[Value],
        outcomes: _Outcomes,
        target: Local,
        line: Line,
        call: _Call,
        remembers: bool = True,
    ) -> Batch:
        """With a row for each outcome of each row."""
        dead = [
            it
            for key, it in batch.values.items()
            if type(it) is Column and key in line.before and key not in line.after
        ]
        batch.values.pop(target, None)
        batch.keep(line.after)
        if remembers and dead and any(id(it) not in map(id, given) for it in dead):
            given = batch.merge_by(given)  # As when many keys of a table lead to one row.
        known = self._known.setdefault((line, *same_in_each(given)), {}) if remembers else {}
        each = self._outcomes(given, outcomes, known)
        self._note_lost(batch, each, call)
        if line.use:  # It is in the outcomes already.
            batch.values[target] = self._multiplied(batch, each)
        else:
            self._give(target, each, line, batch)
        return batch

    def _outcomes(self, given: list[Value], outcomes: _Outcomes, known: dict[object, Ways]) -> list[Ways]:
        """For each row, or for all. Those of new cases are added to the `known`."""
        keys = keys_of(given)
        if all(found := list(map(known.get, keys))):
            return cast("list[Ways]", found)
        new = {key: row for row, key in enumerate(keys) if key not in known}
        while new:
            some = [new.popitem() for _ in range(min(len(new), _MOST_CASES))]
            cases = [Column([it[row] for _, row in some]) if type(it) is Column else it for it in given]
            for (key, _), ways in zip(some, outcomes(cases, len(some)), strict=True):
                known[key] = ways if self.solver.fractions else ways.shortened()
        return list(map(known.__getitem__, keys))

    def _multiplied(self, batch: Batch, each: list[Ways]) -> Value:
        """Gives the rows their outcomes, which are for each or for all, and returns the column of those."""
        self._count(batch, sum(map(len, map(_VALUES, each))) * len(batch.weights) // len(each))
        return batch.spread(each, self.solver.fractions) if each[1:] else batch.crossed(each[0])

    def _count(self, batch: Batch, rows: int) -> None:
        """Of a roll that makes so many."""
        solver = self.solver
        if rows > MOST_ROWS:
            raise Unsuited
        solver.work += rows * (4 + len(batch.values) + len(batch.cells) + (batch.total.bit_length() >> 7))
        solver.count(50)
        self.rows += rows
        self.credit = min(self.credit + 6 * len(batch.weights) + rows - 10, _MOST_CREDIT)


def _ways_of(found: Distribution) -> Ways:
    if found.failures or not found.ways.values:
        raise Unsuited
    return found.ways
