"""Batches: paths that have come to the same step, in worlds that differ only in fields and conditions' state.

Each path is a *row*. A value that differs among them is a `Column`, and any other is held just once:

    weights     1    2    1        out of a total of 4
    damage      2    3    4
    victim.hp   8    7    6
    turn        1

What isn't in a column, such as the clock and its timers, is worked out once for them all.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import chain, compress, repeat
from math import lcm
from operator import truediv
from typing import TypeAlias

from ..compiling.steps import Variables
from ..runtime import builtins as b
from ..runtime import world as w
from ..values.types import Value
from .distributions import MOST_BITS, Ways, Weight

Cell: TypeAlias = int | tuple[int, int]
"""A part of the world that may be a column: the position of a field, or a condition and a slot of its state."""
_CASE = ("case",)
"""The key of a row's case. It is kept as a caller's variable is."""
MOST_ROWS = 300_000
MANY_ROWS = 200
"""So many are worth a look for a quicker way."""


class Unsuited(Exception):
    """The routine is to be solved as a graph."""


class Column(list[Value]):
    """A value for each row. It is never changed once it is made.

    After two rolls, each one's results are repeated for every result of the other. A long column keeps the `short` one
    that it was stretched from, so that what depends on it alone is worked out just once for each result.
    """

    __slots__ = ("short", "stretch")

    short: Column
    stretch: Callable[[Column], Iterable[Value]]


def stretched(short: Value, stretch: Callable[[Column], Iterable[Value]]) -> Value:
    if type(short) is not Column:
        return short
    column = Column(stretch(short))
    if len(column) > MANY_ROWS:
        column.short, column.stretch = short, stretch
    return column


def column_of(values: Iterable[Value]) -> Value:
    """Or just the value, if all are the same."""
    column = values if type(values) is Column else Column(values)
    first = column[0]
    return first if first == column[-1] == column[len(column) // 2] and column.count(first) == len(column) else column


def each_row(value: Value, rows: int) -> Iterable[Value]:
    return value if type(value) is Column else repeat(value, rows)


def keys_of(values: Iterable[Value]) -> Sequence[Value]:
    """For each row, what tells it apart in those values that are columns. If none is, there is one key for all."""
    columns = [it for it in values if type(it) is Column]
    return list(zip(*columns, strict=True)) if columns[1:] else columns[0] if columns else [()]


def same_in_each(values: Iterable[Value]) -> list[Value]:
    """The others; with a mark for each column."""
    return [Column if type(it) is Column else it for it in values]


def packed(values: list[Value]) -> Value:
    """Several as one, whose rows are tuples. One alone stays as it is."""
    if len(values) == 1 or Column not in map(type, values):
        return tuple(values) if values[1:] else values[0]
    return Column(zip(*[it if type(it) is Column else repeat(it) for it in values], strict=False))


def unpacked(value: Value, count: int) -> Sequence[Value]:
    if count == 1 or type(value) is not Column:
        return value if count > 1 else [value]
    return list(map(column_of, zip(*value, strict=True)))


def at_row(values: Iterable[Value], row: int) -> list[Value]:
    return [it[row] if type(it) is Column else it for it in values]


def mapped(function: Callable[..., Value], columns: Sequence[Iterable[Value]]) -> Iterable[Value]:
    """The function of each row. The commonest are written out, which is several times quicker than calling them."""
    if function is b.choose:
        return [then if test else otherwise for test, then, otherwise in zip(*columns)]  # noqa: B905
    if function is max and len(columns) == 2:
        return [other if other > one else one for one, other in zip(*columns)]  # noqa: B905
    if function is min and len(columns) == 2:
        return [other if other < one else one for one, other in zip(*columns)]  # noqa: B905
    if function is b.item:
        return [items[at - 1] if 0 < at <= len(items) else b.item(items, at) for items, at in zip(*columns)]  # noqa: B905
    return zip(*columns) if function is b.tuple_of else map(function, *columns)  # noqa: B905


def chosen(holds: Column, then: Value, otherwise: Value) -> Column:
    if type(then) is Column or type(otherwise) is Column:
        return Column(mapped(b.choose, [holds, each_row(then, len(holds)), each_row(otherwise, len(holds))]))
    return Column([then if it else otherwise for it in holds])


def added_up(keys: Iterable[Value], weights: Iterable[Weight]) -> dict[Value, Weight]:
    sums: dict[Value, Weight] = {}
    for key, weight in zip(keys, weights):  # noqa: B905
        sums[key] = sums.get(key, 0) + weight
    return sums


def _repeated(values: Iterable[Value], times: Iterable[int]) -> Iterable[Value]:
    return chain.from_iterable(map(repeat, values, times))


def _write(world: w.World, cell: Cell, value: Value) -> None:
    if isinstance(cell, int):
        world[cell] = value
    else:
        w.set_state(world, *cell, value)


class Batch:
    """`values` has the variables, and `cells` the columns that stand in for parts of the world."""

    __slots__ = ("cells", "total", "values", "weights", "world")

    def __init__(
        self, world: w.World, values: dict[object, Value], cells: dict[Cell, Column], weights: list[Weight], total: int
    ) -> None:
        self.world, self.values, self.cells, self.weights, self.total = world, values, cells, weights, total

    @staticmethod
    def of_cases(cases: int, world: w.World) -> Batch:
        """A row for each of so many separate questions. See `by_case`."""
        return Batch(world, {_CASE: column_of(range(cases))}, {}, [1] * cases, 1)

    def read(self, cell: Cell) -> Value:
        if cell in self.cells:
            return self.cells[cell]
        return self.world[cell] if isinstance(cell, int) else w.state(self.world, *cell)

    def write(self, cell: Cell, value: Value) -> None:
        if type(value) is Column:
            self.cells[cell] = value
        else:
            self.cells.pop(cell, None)
            _write(self.world, cell, value)

    def world_with(self, values: Iterable[tuple[Cell, Value]]) -> w.World:
        """A copy."""
        world = w.close(self.world).copy()
        for cell, value in values:
            _write(world, cell, value)
        return w.close(world)

    def keep(self, live: Variables) -> None:
        self.values = {key: it for key, it in self.values.items() if key in live or type(key) is tuple}

    def has_dead_columns(self, live: Variables) -> bool:
        return any(type(it) is Column and type(key) is not tuple and key not in live for key, it in self.values.items())

    def set_aside(self, live: Variables) -> dict[object, Value]:
        """Gives those of the caller's variables that are the same for every row.

        Its columns must go along, each under a key in a tuple, as a callee that was outlined from it has the same ones.
        """
        if Column not in map(type, self.values.values()):
            same, self.values = self.values, {}
            return same
        same = {}
        columns: dict[object, Value] = {}
        for key, it in self.values.items():
            if key in live or type(key) is tuple:
                if type(it) is Column:
                    columns[key,] = it
                else:
                    same[key] = it
        self.values = columns
        return same

    def take_back(self, same: dict[object, Value]) -> None:
        """Those that were set aside, in place of the callee's."""
        values, self.values = self.values, same.copy()
        for key, it in values.items():
            if type(key) is tuple:
                self.values[key[0]] = it

    def where(self, holds: Sequence[Value]) -> Batch:
        values = {key: Column(compress(it, holds)) if type(it) is Column else it for key, it in self.values.items()}
        cells = {cell: Column(compress(it, holds)) for cell, it in self.cells.items()}
        return Batch(w.close(self.world).copy(), values, cells, list(compress(self.weights, holds)), self.total)

    def in_own_numbers(self, outcomes: Ways) -> Ways:
        """As floats if its own weights are, since a float times a long integer converts that every time."""
        return outcomes.as_floats() if type(self.weights[0]) is float else outcomes

    def crossed(self, outcomes: Ways) -> Value:
        """Gives every row each of the outcomes, and returns the column of those."""
        rows = self.weights
        values, ways, total, _ = self.in_own_numbers(outcomes)
        self.total *= total
        self.weights = ways if rows == [1] else [weight * one for one in ways for weight in rows]
        self._stretch_columns(lambda it: it * len(values))
        results = column_of(values)
        return stretched(results, lambda it: _repeated(it, repeat(len(rows)))) if rows[1:] else results

    def spread(self, outcomes: list[Ways], keeps_whole: bool) -> Value:
        """The same, with outcomes of its own for each row."""
        values, ways, totals, _ = zip(*outcomes, strict=True)
        weights, total = self.weights, lcm(*set(totals))
        if total >> MOST_BITS and not keeps_whole:
            weights, total = list(map(truediv, weights, totals)), 1
        elif totals.count(total) < len(totals):
            weights = [weight * (total // own) for weight, own in zip(weights, totals, strict=True)]
        self.total *= total
        if not self.cells and Column not in map(type, self.values.values()):
            # Rows will differ only in their outcomes, so they are merged as they are made.
            sums: dict[Value, Weight] = {}
            for weight, own, own_ways in zip(weights, values, ways, strict=True):
                for value, one in zip(own, own_ways):  # noqa: B905
                    sums[value] = sums.get(value, 0) + weight * one
            self.weights = list(sums.values())
            return column_of(sums)
        self._stretch_columns(partial(_repeated, times=list(map(len, values))))
        self.weights = [weight * one for weight, own in zip(weights, ways, strict=True) for one in own]
        return column_of(chain.from_iterable(values))

    def _stretch_columns(self, stretch: Callable[[Column], Iterable[Value]]) -> None:
        both: Sequence[dict[Value, Value]] = self.values, self.cells
        for held in both:
            for key, it in held.items():
                if type(it) is Column:
                    held[key] = stretched(it, stretch)

    def merge(self) -> None:
        """Makes one row of those that are equal."""
        if len(self.weights) == 1:
            return
        values, cells = self.values, list(self.cells)
        variables = [key for key, it in values.items() if type(it) is Column]
        if not (columns := [*map(values.__getitem__, variables), *self.cells.values()]):
            self.weights = [sum(self.weights)]
            return
        if len(columns) == 1 and len(set(columns[0])) == len(self.weights):
            return
        sums = added_up(zip(*columns, strict=True) if columns[1:] else columns[0], self.weights)
        self.weights = list(sums.values())
        merged = map(column_of, zip(*sums, strict=True) if columns[1:] else [sums])
        values.update(zip(variables, merged, strict=False))
        for cell, value in zip(cells, merged, strict=True):
            self.write(cell, value)

    def merge_by(self, others: list[Value]) -> list[Value]:
        """Keeps apart the rows that differ in those other values, and gives those as they are afterwards."""
        self.values.update(enumerate(others))
        self.merge()
        return [self.values.pop(at) for at in range(len(others))]


def joined(batches: list[Batch], cells: Collection[Cell]) -> list[Batch]:
    """With those made one whose worlds differ only in these cells."""
    alike: dict[tuple[Value, ...], list[Batch]] = {}
    for batch in batches:
        world = batch.world_with(zip(within(batch.world, cells), repeat(None)))
        alike.setdefault(tuple(world), []).append(batch)
    return [_one(group, cells) if group[1:] else group[0] for group in alike.values()]


def within(world: w.World, cells: Collection[Cell]) -> list[Cell]:
    """Other paths may have made more characters, or other conditions."""
    conditions = world[w.CONDITIONS]
    return [
        it
        for it in cells
        if (it < len(world) if isinstance(it, int) else it[0] < len(conditions) and it[1] < len(conditions[it[0]]))
    ]


def _one(group: list[Batch], cells: Collection[Cell]) -> Batch:
    sizes = [len(it.weights) for it in group]

    def together(each: list[Value]) -> Value:
        is_same = Column not in map(type, each) and each.count(each[0]) == len(each)
        return each[0] if is_same else Column(chain.from_iterable(map(each_row, each, sizes)))

    keys = {key: None for it in group for key in it.values}
    values = {key: together([it.values.get(key) for it in group]) for key in keys}
    world = group[0].world
    own = {cell: together([it.read(cell) for it in group]) for cell in within(world, cells)}
    return Batch(world, values, {cell: it for cell, it in own.items() if type(it) is Column}, *_all_weights(group))


def by_case(batches: list[Batch], key: object, lost: list[Weight]) -> list[Ways]:
    """For each case, the ways to each value that is under the key. `lost` has an entry for each."""
    weights, total = _all_weights(batches)

    def gathered(wanted: object) -> Iterable[Value]:
        return chain.from_iterable([each_row(it.values[wanted], len(it.weights)) for it in batches])

    if len(lost) == 1:
        if len(set(values := list(gathered(key)))) == len(values):
            return [Ways(values, weights, total, lost[0])]
        sums = [added_up(values, weights)]
    else:
        sums = [{} for _ in lost]
        for case, value, weight in zip(gathered(_CASE), gathered(key), weights):  # noqa: B905
            own = sums[case]
            own[value] = own.get(value, 0) + weight
    return [Ways(list(own), list(own.values()), total, left) for own, left in zip(sums, lost, strict=True)]


def _all_weights(batches: list[Batch]) -> tuple[list[Weight], int]:
    """Out of one total."""
    if len(batches) == 1 and not batches[0].total >> MOST_BITS:
        return batches[0].weights, batches[0].total
    total = lcm(*[it.total for it in batches])
    if total >> MOST_BITS and any(float in map(type, it.weights) for it in batches):
        return [weight / it.total for it in batches for weight in it.weights], 1
    weights = []
    for batch in batches:
        scale = total // batch.total
        weights += batch.weights if scale == 1 else [weight * scale for weight in batch.weights]
    return weights, total
