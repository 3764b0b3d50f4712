"""Revealing: following a plan, and choosing among the plans.

At each reveal, every row becomes a row for each value of the unknown. New columns are worked out, old ones are dropped,
and rows that are now equal are merged by adding their weights. Weights count ways, so nothing is rounded.
Most rules treat most faces alike, so which row leads to which is remembered, and often only the weights are new.

The tally is kept in the weight. That is one long integer, with the ways to a tally of 0 in its lowest bits, those to 1
in the next, and so on. Adding to the tally is then a shift, and rows that differ only in their tally are one row.

Which order is best depends on the rule, and a wrong one can be hopeless. So the orders are raced: the next reveal is
always made by the one that seems to have least left to do.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, compress, count, islice, repeat
from math import prod
from operator import itemgetter
from typing import NamedTuple

from ...values.packing import unpacked
from ...values.types import Value
from .formulas import Formula, Unsuited, for_each_row, reachable
from .planning import Column, Plan, Unknown, orders

_WORTH_A_PLAN = 3_000
"""For each formula, the work that an order may have left before it is worth planning another."""
_MOST_CELLS = 15_000_000
_LARGEST_KEPT_MOVE = 20_000

Seen = tuple[Value, ...]
"""A chain of what was revealed: the chain before, an unknown, and its value."""


class Budget:
    """The work, in steps, that may still be done. `count` is told of each piece before it is."""

    def __init__(self, left: int, count: Callable[[int], None] | None = None) -> None:
        self.left, self.count = left, count

    def spend(self, work: int) -> None:
        if work > self.left:
            raise Unsuited
        self.left -= work
        if self.count:
            self.count(work)


class _Move(NamedTuple):
    """What a reveal does. The first five have an entry for each way from an old row to a new one."""

    sources: Sequence[int]
    targets: Sequence[int]
    ways: Sequence[int]
    revealed: Sequence[int]
    gains: Sequence[int]
    """Empty if the tally gains nothing; and otherwise, what it gains beyond the `least`."""
    least: int
    spread: int
    columns: tuple[Sequence[Value], ...]
    rows: int


class Table:
    """The states of one plan, after `time` reveals. With `seen`, each also remembers one way to come to it."""

    def __init__(self, plan: Plan, budget: Budget, remembers: bool) -> None:
        self.plan, self.budget, self.time = plan, budget, 0
        self.total = prod(reveal.total for reveal in plan.reveals)
        self.columns: dict[Column, Sequence[Value]] = {}
        self.weights = [1]
        self.seen: list[Seen] | None = [()] if remembers else None
        self._slot, self._least, self._span = self.total.bit_length() // 8 + 1, plan.tally_start, 1
        """The bytes for each value of the tally, the lowest of those values, and how many there may be."""
        self._moves: dict[object, _Move] = {}
        self._listed: set[object] = set()
        self.next_work = 0
        self._prepare()

    @property
    def work_left(self) -> float:
        return self.next_work * (self.plan.end - self.time) if self.next_work < _MOST_CELLS else float("inf")

    def _prepare(self) -> None:
        """Finds how much work the next reveal will be."""
        plan, time = self.plan, self.time
        if time == plan.end:
            return
        reveal, work = plan.reveals[time], plan.work[time]
        places = {column: (at,) for at, column in enumerate([*self.columns, reveal.column, *work])}
        self._kept = [it for it in places if it.last_read > time]
        self._key = (
            reveal.outcomes,
            *[(it.function, *_shape(it.parts, places)) for it in work],
            *[_shape(it, places) for it in (reveal.given, plan.checks[time], [plan.gains[time]], self._kept)],
            *[(values, *map(type, values[:1])) for values in self.columns.values()],  # To Python, yes is 1.
        )
        self._next, weighing = self._moves.get(self._key), 3 + self._slot * self._span // 50
        if self._next:
            self.next_work = len(self._next.sources) * weighing
            return
        if reveal.outcomes not in self._listed:
            self._listed.add(reveal.outcomes)
            self.budget.spend(reveal.cost)
        given = list(islice(zip(*_values(reveal.given, self.columns), strict=False), len(self.weights)))
        outcomes = {it: reveal.outcomes(*it) for it in set(given)}
        self._outcomes = list(map(outcomes.__getitem__, given))
        self._counts = [len(ways) for _, ways in self._outcomes]
        self.next_work = sum(self._counts) * (weighing + 4 + len(places))

    def reveal(self) -> None:
        if (move := self._next) is None:
            move = self._move()
            if len(move.sources) <= _LARGEST_KEPT_MOVE:
                self._moves[self._key] = move
        old, new = self.weights, [0] * move.rows
        factor = self.plan.factors[self.time]
        if move.gains:
            bits = 8 * self._slot * factor
            for source, target, ways, gain in zip(move.sources, move.targets, move.ways, move.gains):  # noqa: B905
                new[target] += old[source] * ways << gain * bits
        else:
            for source, target, ways in zip(move.sources, move.targets, move.ways):  # noqa: B905
                new[target] += old[source] * ways
        if (seen := self.seen) is not None:
            unknown, arrivals = self.plan.reveals[self.time].unknown, zip(move.sources, move.revealed, strict=True)
            last = dict(zip(move.targets, arrivals, strict=True))
            self.seen = [(seen[source], unknown, value) for source, value in last.values()]
        self._least, self._span = self._least + factor * move.least, self._span + factor * move.spread
        self.columns, self.weights = dict(zip(self._kept, move.columns, strict=True)), new
        self.time += 1
        self._prepare()

    def _move(self) -> _Move:
        plan, time, flat = self.plan, self.time, chain.from_iterable
        sources = list(flat(map(repeat, range(len(self._counts)), self._counts)))
        spread = itemgetter(*sources) if sources[1:] else lambda values: [values[it] for it in sources]
        columns: dict[Column, Sequence[Value]] = {it: spread(values) for it, values in self.columns.items()}
        columns[unknown := plan.reveals[time].column] = list(flat([values for values, _ in self._outcomes]))
        ways = list(flat([ways for _, ways in self._outcomes]))
        if holds := _work_out(plan, time, columns):
            columns = {it: list(compress(values, holds)) for it, values in columns.items()}
            sources, ways = list(compress(sources, holds)), list(compress(ways, holds))
        gains = columns[gain] if (gain := plan.gains[time]) else ()
        least, most = min(gains, default=0), max(gains, default=0)
        gains = [it - least for it in gains] if least else gains
        kept = [columns[it] for it in self._kept]
        rows = kept[0] if len(kept) == 1 else zip(*kept, strict=True) if kept else repeat((), len(sources))
        numbers: dict[Value, int] = defaultdict(count().__next__)
        targets = list(map(numbers.__getitem__, rows))
        merged = (tuple(numbers),) if len(kept) == 1 else tuple(zip(*numbers, strict=True)) or ((),) * len(kept)
        return _Move(sources, targets, ways, columns[unknown], gains, least, most - least, merged, len(numbers))

    def finish(self) -> dict[tuple[Value, ...], Value]:
        """For each set of results, its weight; or, if the table remembers, what was seen on one way to it."""
        columns, weights = self.columns, self.weights
        if any(self.plan.gains):
            slot, rows, tallies, weights = self._slot, [], [], []
            for row, packed in enumerate(self.weights):
                for tally, weight in enumerate(
                    unpacked(packed, packed.bit_length() // (8 * slot) + 1, slot), self._least
                ):
                    if weight:
                        rows.append(row)
                        tallies.append(tally)
                        weights.append(weight)
            columns = {it: [values[row] for row in rows] for it, values in columns.items()} | {self.plan.tally: tallies}
        holds = _work_out(self.plan, self.time, columns) or repeat(True)
        results = zip(*_values(self.plan.results, columns), strict=False)
        if self.seen is not None:
            return dict(compress(zip(results, self.seen, strict=False), holds))
        found: dict[tuple[Value, ...], int] = defaultdict(int)
        for result, weight in compress(zip(results, weights, strict=False), holds):
            found[result] += weight
        return found


def _values(parts: Sequence[Value], columns: Mapping[Column, Sequence[Value]]) -> list[Value]:
    return [columns[it] if type(it) is Column else repeat(it) for it in parts]


def _shape(parts: Sequence[Value], places: dict[Column, tuple[int]]) -> tuple[Value, ...]:
    """Equal for two lists of parts if they have columns in the same places, and the same constants."""
    return tuple([places[it] if type(it) is Column else it if type(it) is int else (id(it), 0) for it in parts])


def _work_out(plan: Plan, time: int, columns: dict[Column, Sequence[Value]]) -> list[bool]:
    """Adds that time's columns. If it has checks, gives for each row whether they hold."""
    for column in plan.work[time]:
        columns[column] = for_each_row(column.function, _values(column.parts, columns))
    return list(map(all, zip(*[columns[it] for it in plan.checks[time]], strict=True)))


def race(results: Sequence[Value], guesses: Sequence[Formula], budget: Budget, remembers: bool) -> Table:
    """The first table to make all its reveals. Raises `Unsuited` as soon as none seems able to."""
    formulas = reachable([*results, *guesses])
    untried: Iterator[list[Unknown]] = orders(formulas)
    tables: list[Table] = []
    best = None
    while True:
        # One that is further on has had longer to grow, so it keeps the lead unless it is well behind.
        best = min(tables, key=lambda it: it.work_left / (3 if it is best else 1), default=None)
        if (not best or best.work_left > _WORTH_A_PLAN * (100 + len(formulas))) and (
            order := next(untried, None)
        ) is not None:
            budget.spend(100 * len(formulas))
            tables.append(Table(Plan(formulas, results, guesses, order, not remembers), budget, remembers))
            continue
        assert best
        if best.time == best.plan.end:
            return best
        if best.work_left > 2 * budget.left:
            raise Unsuited
        budget.spend(best.next_work)
        best.reveal()
