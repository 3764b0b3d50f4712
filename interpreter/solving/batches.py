"""Batches: paths that have come to the same step, in the same world but for its fields.

Each path is a *row*, with a weight. A value that differs among them is a `Column`, and any other is held just once:

    weights     1/4  1/2  1/4
    damage      2    3    4        a variable
    victim.hp   8    7    6        a field, by its position in the world
    turn        1

What isn't in a column, such as the clock and its timers, is worked out once for them all.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain, compress, repeat

from ..compiling.steps import Variables
from ..core.language import Local
from ..runtime import builtins as b
from ..runtime import world as w
from ..values.types import Value
from .distributions import Weight


class Column(list[Value]):
    """A value for each row. It is never changed once it is made."""

    __slots__ = ()


def each_row(value: Value, rows: int) -> Iterable[Value]:
    return value if type(value) is Column else repeat(value, rows)


def keys_of(values: Sequence[Value], rows: int) -> list[tuple[Value, ...]]:
    """For each row, a tuple of the values."""
    return list(zip(*[each_row(it, rows) for it in values], strict=True))


def mapped(function: Callable[..., Value], columns: Sequence[Iterable[Value]]) -> list[Value]:
    """The function of each row. Tests are several times quicker than calls of these three."""
    if function is b.choose:
        return [then if test else otherwise for test, then, otherwise in zip(*columns)]  # noqa: B905
    if function is max and len(columns) == 2:
        return [other if other > one else one for one, other in zip(*columns)]  # noqa: B905
    if function is min and len(columns) == 2:
        return [other if other < one else one for one, other in zip(*columns)]  # noqa: B905
    return list(map(function, *columns))


def added_up(keys: Iterable[Value], weights: Iterable[Weight]) -> dict[Value, Weight]:
    sums: dict[Value, Weight] = {}
    for key, weight in zip(keys, weights):  # noqa: B905
        sums[key] = sums[key] + weight if key in sums else weight
    return sums


class Batch:
    """The keys of `values` are variables; positions of fields that are columns; and, in tuples, the callers' variables."""

    __slots__ = ("values", "weights", "world")

    def __init__(self, world: w.World, values: dict[object, Value], weights: list[Weight]) -> None:
        self.world, self.values, self.weights = world, values, weights

    @property
    def fields(self) -> list[int]:
        return [key for key in self.values if type(key) is int]

    def field(self, position: int) -> Value:
        return self.values[position] if position in self.values else self.world[position]

    def set_field(self, position: int, value: Value) -> None:
        if type(value) is Column:
            self.values[position] = value
        else:
            self.values.pop(position, None)
            self.world[position] = value

    def keep(self, live: Variables) -> None:
        self.values = {key: it for key, it in self.values.items() if key in live or type(key) is not Local}

    def where(self, holds: Sequence[Value]) -> Batch:
        values = {key: Column(compress(it, holds)) if type(it) is Column else it for key, it in self.values.items()}
        return Batch(w.close(self.world).copy(), values, list(compress(self.weights, holds)))

    def parted(self, by: list[Value], most: int) -> list[tuple[list[Value], Batch]] | None:
        """A batch for each way that these values come, unless there are too many."""
        keys = keys_of([it for it in by if type(it) is Column], len(self.weights))
        if len(rows := {key: row for row, key in enumerate(keys)}) > most:
            return None
        return [
            ([it[row] if type(it) is Column else it for it in by], self.where([it == key for it in keys]))
            for key, row in rows.items()
        ]

    def spread(self, counts: list[int]) -> None:
        """Has each row of the columns come so many times."""
        for key, it in self.values.items():
            if type(it) is Column:
                self.values[key] = Column(chain.from_iterable(map(repeat, it, counts)))

    def set_aside(self, live: Variables) -> None:
        """The caller's variables, at the start of a call."""
        self.keep(live)
        self.values = {key if type(key) is int else (key,): it for key, it in self.values.items()}

    def take_back(self) -> None:
        """Those that were set aside, in place of the callee's."""
        values = self.values.items()
        self.values = {key[0] if type(key) is tuple else key: it for key, it in values if type(key) in (int, tuple)}

    def merge(self) -> None:
        """Makes one row of those that are equal."""
        values = self.values
        keys = [key for key, it in values.items() if type(it) is Column]
        if not keys:
            self.weights = [sum(self.weights)]
            return
        sums = added_up(zip(*map(values.get, keys), strict=True) if keys[1:] else values[keys[0]], self.weights)
        self.weights = list(sums.values())
        for key, column in zip(keys, zip(*sums, strict=True) if keys[1:] else [sums], strict=True):
            values[key] = column = Column(column)
            if column[0] == column[-1] and column.count(column[0]) == len(column):
                self.set_field(key, column[0]) if type(key) is int else values.update({key: column[0]})


def joined(batches: list[Batch], fields: Collection[int]) -> list[Batch]:
    """With those made one whose worlds differ only in these fields."""
    if len(batches) < 2:
        return batches
    alike: dict[tuple[Value, ...], list[Batch]] = {}
    for batch in batches:
        world = w.close(batch.world).copy()
        for position in fields:
            if position < len(world):
                world[position] = None
        alike.setdefault(tuple(world), []).append(batch)
    return [_one(group, fields) if group[1:] else group[0] for group in alike.values()]


def _one(group: list[Batch], fields: Collection[int]) -> Batch:
    world, sizes = group[0].world, [len(it.weights) for it in group]
    parts: dict[object, list[Value]] = {at: [it.field(at) for it in group] for at in fields if at < len(world)}
    for key in {key: None for it in group for key in it.values if type(key) is not int}:
        parts[key] = [it.values.get(key) for it in group]
    values = {}
    for key, each in parts.items():
        if Column in map(type, each) or each.count(each[0]) < len(each):
            values[key] = Column(chain.from_iterable(map(each_row, each, sizes)))
        elif type(key) is not int:
            values[key] = each[0]
    return Batch(world, values, [weight for it in group for weight in it.weights])
