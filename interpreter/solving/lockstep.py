"""Lockstep: taking every path through a routine at once, a step at a time.

A graph of states (paths.py) must have its Python written and compiled, and then runs each state by itself. Where every
loop is sure to end, there is a quicker way. The paths go through the steps together, as the rows of a batch
(batches.py), and an operation is done on a whole column at a time.

    let net = d4 - d2       8 rows; merged, 5
    if net > 0              parts them: 3 rows and 2
      victim.hp -= d6       `net` is dead, so the 3 are merged into 1, which makes 6
    ...                     the two batches are joined again: 8 rows

A step costs much the same for one row as for twenty, and far more than a compiled one. So this gives up, and leaves the
routine to the graph, if the rows prove too few for the steps. It does so too at a loop that may not end, and at any
failure, since only the graph keeps the dice that lead to one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from operator import mul, not_
from typing import TYPE_CHECKING, NamedTuple

from ..compiling import steps as s
from ..compiling.steps import NO_VARIABLES, Step, Term, Variables
from ..core import language as c
from ..core import places
from ..core.language import Const, Local
from ..core.operations import Operation
from ..runtime import builtins as b
from ..runtime import world as w
from ..values import limits
from ..values.distributions import TooMuchWork
from ..values.limits import Failure
from ..values.types import Value
from .batches import Batch, Column, added_up, each_row, joined, keys_of, mapped
from .distributions import Distribution, Route, Weight, trail_of
from .liveness import live
from .query import Trail
from .slicing import ENTRY
from .uses import use_of, with_names

if TYPE_CHECKING:
    from .paths import Solver

_MOST_ROWS = 300_000
_MOST_BATCHES = 40
_DEEPEST_CALLS = 30
_MOST_CREDIT = 20_000
_MUCH_WORK = 2_000_000
"""After so much, rows that are too unlikely to matter are left."""
_RESULT, _NOWHERE = "result", c.local()


class _Unsuited(Exception):
    """The routine is to be solved as a graph."""


class _Use(NamedTuple):
    """A term of a roll's result, and of the variables that stand for its `fixed` parts."""

    term: Term
    fixed: dict[Local, Term]


class _Line(NamedTuple):
    """A step, with the variables that are live `before` and `after` it, and the lines of its own blocks."""

    step: Step
    before: Variables
    after: Variables
    blocks: Sequence[list[_Line]] = ()
    use: _Use | None = None


class _Outcomes(NamedTuple):
    values: Sequence[Value]
    chances: Sequence[Weight]
    lost: Weight


class _Call:
    """One that is under way. Batches wait in `returned` for its end, and in `broken` for that of its innermost loop."""

    def __init__(self, names: tuple[str, ...], depth: int, floor: float, lost: list[Weight]) -> None:
        self.names, self.depth, self.floor, self.lost = names, depth, floor, lost
        self.returned: list[Batch] = []
        self.broken: list[Batch] = []


class Lockstep:
    def __init__(self, solver: Solver) -> None:
        self.solver, self.stages = solver, solver.query.stages
        sliced = solver.query.slice
        self.unsuited = set(sliced.routines) if sliced.given_dice else {ENTRY} if sliced.endless else set()
        self.credit = 500
        """The steps that may still be taken. It earns as many as would take the time that it has saved."""
        self.fields: set[int] = set()
        """The positions of those that have been set."""
        self._lines: dict[str, list[_Line]] = {}
        self._no_world = w.new_world()
        self._rolls: dict[object, _Outcomes] = {}

    def solve(
        self,
        name: str,
        arguments: Sequence[Value],
        world: Sequence[Value],
        depth: int,
        floor: float,
        by_graph: Callable[[], Distribution],
    ) -> Distribution | None:
        """None if it gives up. `by_graph` is called only if the dice that lead to some result are wanted."""
        solver, lost = self.solver, [self.solver.certain - 1]
        if name in self.unsuited:
            return None
        solver.steps, solver.firings = limits.STEPS, 0
        try:
            batch = Batch(list(world), {}, [solver.certain])
            ends = self._call(name, arguments, batch, _Call((name,), depth, floor / 10_000, lost))
        except (_Unsuited, Failure):
            self.unsuited.add(name)
            return None
        finally:
            solver.work += limits.STEPS - solver.steps
        values = chain.from_iterable([each_row(it.values[_RESULT], len(it.weights)) for it in ends])
        chances = added_up(values, chain.from_iterable([it.weights for it in ends]))
        route = partial(_trail, cache(partial(_routes, by_graph)))
        return Distribution([(value, chance, (route, value)) for value, chance in chances.items()], (), sum(lost))

    # Steps

    def _call(self, name: str, arguments: Sequence[Value], batch: Batch, call: _Call) -> list[Batch]:
        routine = self.stages.routine(name)
        if name not in self._lines:
            self._lines[name] = _lines(routine.body, NO_VARIABLES, NO_VARIABLES)
            self.credit += 20 * len(s.every_step(routine.body)) + 50
        batch.values.update(zip(routine.parameters, arguments, strict=True))
        self._block(self._lines[name], [batch], call)
        return call.returned

    def _block(self, lines: list[_Line], batches: list[Batch], call: _Call) -> list[Batch]:
        """Gives the batches that go on after it."""
        self.credit -= len(lines) * len(batches)
        if self.credit < 0:
            raise _Unsuited
        self.solver.count(40 * len(lines) * len(batches) // self.solver.slowness)
        for line in lines:
            step = line.step
            if type(step) is s.Set:
                if step.act:
                    batches = [part for it in batches for part in self._act(step, it)]
                    continue
                for batch in batches:
                    value = self._value(step.value, batch)
                    if step.target:
                        batch.values[step.target] = value
            elif type(step) is s.If:
                batches = self._branch(step, line, batches, call)
            elif type(step) is s.Roll:
                batches = [self._roll(step, line, it, call) for it in batches]
            elif type(step) is s.Call:
                batches = self._joined([end for it in batches for end in self._enter(step, line, it, call)], line.after)
            elif type(step) is s.Loop:
                batches = self._loop(step, line, batches, call)
            else:
                assert type(step) is s.Leave
                for batch in batches if step.value else ():
                    batch.values[_RESULT] = self._value(step.value, batch)
                (call.returned if step.value else call.broken).extend(batches)
                return []
            if not batches:
                break
        return batches

    def _joined(self, batches: list[Batch], needed: Variables) -> list[Batch]:
        if len(batches) > 1:
            for batch in batches:
                batch.keep(needed)
            self.credit -= 2 * len(batches)
            if len(batches := joined(batches, self.fields)) > _MOST_BATCHES:
                raise _Unsuited
        return batches

    def _branch(self, step: s.If, line: _Line, batches: list[Batch], call: _Call) -> list[Batch]:
        then, otherwise = sides = list[Batch](), list[Batch]()
        for batch in batches:
            holds = self._test(step.test, batch)
            if type(holds) is Column:
                batch.keep(line.before)
                then.append(batch.where(holds))
                otherwise.append(batch.where(list(map(not_, holds))))
            else:
                (then if holds else otherwise).append(batch)
        ends = []
        for lines, side in zip(line.blocks, sides, strict=True):
            ends += self._block(lines, side, call) if lines and side else side
        return self._joined(ends, line.after)

    def _loop(self, step: s.Loop, line: _Line, batches: list[Batch], call: _Call) -> list[Batch]:
        if step.endless:
            raise _Unsuited
        outer, call.broken = call.broken, []
        while batches:
            batches = self._block(line.blocks[0], batches, call)
        ends, call.broken = call.broken, outer
        return self._joined(ends, line.after)

    def _act(self, step: s.Set, batch: Batch) -> list[Batch]:
        """A field may be set to a column. Rows that differ in any other change to the world go their own ways."""
        operation, parts = step.act, [self._value(it, batch) for it in step.value.parts]
        assert operation
        is_field = operation.function is w.set_field and places.SETUP not in operation.writes
        if is_field:
            batch.values[_RESULT] = parts.pop()
        apart = batch.parted(parts, _MOST_BATCHES) if Column in map(type, parts) else [(parts, batch)]
        if apart is None:
            raise _Unsuited
        for own, part in apart:
            if is_field:
                self.fields.add(position := own[0] + own[1])
                part.set_field(position, part.values.pop(_RESULT))
            else:
                part.values[step.target or _NOWHERE] = self._function(operation, part)(*own)
        return [part for _, part in apart]

    def _enter(self, step: s.Call, line: _Line, batch: Batch, call: _Call) -> list[Batch]:
        name, regions, target = step.function, self.stages.regions, step.target or _NOWHERE
        reads_columns = name in regions.reading and batch.fields
        is_apart = name in regions.rolling and regions.is_solved(call.names[-1], name)
        if is_apart and (not reads_columns or name in regions.pools or name in regions.summed):
            self._merge(batch, line.before, call)
            fields = batch.fields if reads_columns else []
            given = [*[self._value(it, batch) for it in step.arguments], *map(batch.field, fields)]
            solved = partial(self._solved, step, batch.world, fields, call.depth + 1)
            return [self._spread(batch, given, solved, target, line.after, call)]
        if name in call.names or call.depth > _DEEPEST_CALLS:
            raise _Unsuited
        arguments = [self._value(it, batch) for it in step.arguments]
        batch.set_aside(line.after - {target})
        ends = self._call(name, arguments, batch, _Call((*call.names, name), call.depth + 1, call.floor, call.lost))
        for end in ends:
            result = end.values[_RESULT]
            end.take_back()
            end.values[target] = result
        return ends

    # Rolls

    def _roll(self, step: s.Roll, line: _Line, batch: Batch, call: _Call) -> Batch:
        self._merge(batch, line.before, call)
        given = [self._value(it, batch) for it in (step.dice, *(line.use.fixed.values() if line.use else ()))]
        return self._spread(batch, given, partial(self._rolled, step, line), step.target, line.after, call)

    def _merge(self, batch: Batch, needed: Variables, call: _Call) -> None:
        batch.keep(needed)
        batch.merge()
        if self.solver.work > _MUCH_WORK and min(batch.weights) < call.floor <= max(batch.weights):
            call.lost.append(sum([it for it in batch.weights if it < call.floor]))
            likely = batch.where([it >= call.floor for it in batch.weights])
            batch.values, batch.weights = likely.values, likely.weights

    def _rolled(self, step: s.Roll, line: _Line, given: tuple[Value, ...]) -> _Outcomes:
        """`given` has the dice, and then the fixed parts of the use."""
        if (found := self._rolls.get(key := (id(line), given))) is None:
            found = _outcomes(self.solver.rolled(self._no_world, step.site, given[0], step.faces))
            if use := line.use:
                values = {step.target: Column(found.values), **dict(zip(use.fixed, given[1:], strict=True))}
                used = self._value(use.term, Batch(self._no_world, values, list(found.chances)))
                chances = added_up(each_row(used, len(found.values)), found.chances)
                found = _Outcomes(list(chances), list(chances.values()), found.lost)
                self.solver.count(200 + 2 * len(values[step.target]))
                self.solver.bytes += 500 + 50 * len(chances)
            self._rolls[key] = found
        return found

    def _solved(
        self, step: s.Call, world: w.World, fields: list[int], depth: int, given: tuple[Value, ...]
    ) -> _Outcomes:
        """`given` has the arguments, and then the values of those fields."""
        count, own = len(step.arguments), None
        if step.function in self.stages.regions.reading:
            own = w.close(world).copy()
            for position, value in zip(fields, given[count:], strict=True):
                own[position] = value
        return _outcomes(self.solver.apart(step.function, given[:count], own, depth))

    def _spread(
        self,
        batch: Batch,
        given: list[Value],
        outcomes: Callable[[tuple[Value, ...]], _Outcomes],
        target: object,
        needed: Variables,
        call: _Call,
    ) -> Batch:
        """With a row for each outcome of each row."""
        weights, flat = batch.weights, chain.from_iterable
        if Column in map(type, given):
            keys = keys_of(given, len(weights))
            found = {key: outcomes(key) for key in dict.fromkeys(keys)}
            values, chances, lost = zip(*map(found.__getitem__, keys), strict=True)
        else:
            values, chances, lost = ((it,) * len(weights) for it in outcomes(tuple(given)))
        counts = list(map(len, values))
        if (rows := sum(counts)) > _MOST_ROWS:
            raise _Unsuited
        batch.keep(needed)
        batch.values.pop(target, None)
        self.credit = min(self.credit + 6 * len(weights) + rows - 10, _MOST_CREDIT)
        digits = 0 if type(weights[0]) is float else weights[0].denominator.bit_length() >> 6
        self.solver.count(200 + rows * (5 + len(batch.values) + digits))
        if any(lost):
            call.lost.append(sum(map(mul, weights, lost)))
        batch.spread(counts)
        batch.weights = [weight * chance for weight, own in zip(weights, chances, strict=True) for chance in own]
        batch.values[target] = Column(flat(values)) if rows > 1 else values[0][0]
        return batch

    # Terms

    def _test(self, term: Term, batch: Batch) -> Value:
        """A column only if the rows don't agree."""
        holds = self._value(term, batch)
        return holds[0] if type(holds) is Column and all(holds) == any(holds) else holds

    def _value(self, term: Term, batch: Batch) -> Value:
        head: Value = term.head
        if type(head) is Local:
            return batch.values.get(head)
        if type(head) is Const:
            return head.value
        function = head.function
        if function is b.choose:
            return self._choice(term, batch)
        parts = [self._value(it, batch) for it in term.parts]
        if Column not in map(type, parts):
            if function is w.field:
                return batch.field(parts[0] + parts[1])
            return (self._function(head, batch) if head.takes_run or head.takes_world else function)(*parts)
        rows = len(batch.weights)
        self.solver.work += rows * (1 + head.cost)
        if function is w.field:
            fields = [batch.field(character + offset) for character, offset in keys_of(parts, rows)]
            return Column([it[row] if type(it) is Column else it for row, it in enumerate(fields)])
        if function is b.same or (function in (b.whole, b.exact) and _are_small_wholes(parts[0])):
            return parts[0]
        return Column(mapped(self._function(head, batch), [each_row(it, rows) for it in parts]))

    def _function(self, operation: Operation, batch: Batch) -> Callable[..., Value]:
        if not operation.takes_world:
            return partial(operation.function, self.solver) if operation.takes_run else operation.function
        for place in (*operation.reads, *operation.writes):
            if (place.part == "field" or place == places.SETUP) and batch.fields:
                raise _Unsuited  # It would look for them in the world, and they are in columns.
        return partial(operation.function, *[self.solver] * operation.takes_run, batch.world)

    def _choice(self, term: Term, batch: Batch) -> Value:
        test, *sides = term.parts
        holds = self._test(test, batch)
        if type(holds) is not Column:
            return self._value(sides[0 if holds else 1], batch)
        # Either side may make sense only for the rows that choose it.
        then, otherwise = (
            iter(each_row(self._value(side, batch.where(rows)), len(holds)))
            for side, rows in zip(sides, (holds, list(map(not_, holds))), strict=True)
        )
        return Column([next(then) if it else next(otherwise) for it in holds])


def _are_small_wholes(column: Column) -> bool:
    return set(map(type, column)) == {int} and -limits.NUMBER < min(column) and max(column) < limits.NUMBER


def _outcomes(found: Distribution) -> _Outcomes:
    if found.failures or not found.results:
        raise _Unsuited
    values, chances, _ = zip(*found.results, strict=True)
    return _Outcomes(values, chances, found.lost)


def _lines(body: list[Step], after: Variables, exit: Variables) -> list[_Line]:
    lines: list[_Line] = []
    for step in reversed(body):
        use, blocks = None, []
        if type(step) is s.If:
            blocks = [_lines(it, after, exit) for it in (step.then, step.otherwise)]
            before = step.test.variables.union(*[it[0].before if it else after for it in blocks])
        else:
            before = live([step], after, exit)
        if type(step) is s.Loop:
            blocks = [_lines(step.body, before, after)]
        elif type(step) is s.Roll and lines:
            following = lines[-1]
            if found := use_of(step.target, following.step, partial(_live_before, following, exit)):
                use = _Use(with_names(found[0], step.target, fixed := {}), fixed)
                if use.term.takes_world or not use.term.variables <= {step.target, *fixed}:
                    use = None
                else:
                    after = _live_before(following, exit, found[1])
                    lines[-1] = following._replace(step=found[1], before=after)
        lines.append(_Line(step, before, after, blocks, use))
        after = before
    return lines[::-1]


def _live_before(line: _Line, exit: Variables, step: Step) -> Variables:
    """If the line had that step instead."""
    return live([step], line.after, exit)


def _routes(by_graph: Callable[[], Distribution]) -> dict[Value, Route]:
    with suppress(TooMuchWork):
        return {value: route for value, _, route in by_graph().results}
    return {}


def _trail(routes: Callable[[], dict[Value, Route]], value: Value) -> Trail:
    return trail_of(route) if (route := routes().get(value)) else []
