"""Lists that depend on unknown dice, and the operations on them.

Such a list is a row of *runs*: an item, and how many times over it comes. Either may be a formula. `faces(5d4)` is

    1, U(1) times;  2, U(2) - U(1) times;  3, U(3) - U(2) times;  4, 5 - U(3) times

so going through it takes four turns, however many dice there are. Records and `per` values are runs of one each.

An operation that has no method here still works, on the list `spelled` out. But then no item can be forgotten until
that is done.
"""

import operator
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...values.types import Value
from .formulas import Formula, Formulas, bounds, is_whole
from .ranks import rank

_MOST_KINDS = 200


class Run(NamedTuple):
    item: Value
    times: Value


class Runs:
    """It never has more than `most` items. `size` is how many it has, if that has been worked out."""

    __slots__ = ("most", "runs", "size")

    def __init__(self, runs: Sequence[Run], most: int | None = None, size: Value = None) -> None:
        self.runs, self.most = runs, sum([bounds(times)[1] for _, times in runs]) if most is None else most
        self.size = size

    @staticmethod
    def of(items: "Runs | Iterable[Value]") -> "Runs":
        return items if isinstance(items, Runs) else Runs(runs_of(items))

    @property
    def fixed(self) -> list[Value] | None:
        """The items, if each comes just once."""
        return [item for item, _ in self.runs] if all(times == 1 for _, times in self.runs) else None


def runs_of(items: Runs | Iterable[Value]) -> Sequence[Run]:
    return items.runs if isinstance(items, Runs) else [Run(item, 1) for item in items]


def is_list(value: Value) -> bool:
    return type(value) is Runs or type(value) is tuple


def _spell(*runs: Value) -> tuple[Value, ...]:
    return tuple([item for at in range(0, len(runs), 2) for item in (runs[at],) * runs[at + 1]])


class Lists:
    """A method gives NotImplemented where it has nothing better than the list spelled out."""

    def __init__(self, formulas: Formulas) -> None:
        self.f = formulas

    def spelled(self, value: Value) -> Value:
        """As one formula, whose value is a tuple."""
        if type(value) is not Runs:
            return value
        parts = [part for item, times in value.runs for part in (self.spelled(item), times)]
        return self.f.apply(_spell, parts) if any(isinstance(it, Formula) for it in parts) else _spell(*parts)

    def choose(self, test: Value, then: Value, otherwise: Value) -> Value:
        """Between values of any type."""
        if then is otherwise:
            return then
        if not (is_list(then) and is_list(otherwise)):
            return self.f.choose(test, self.spelled(then), self.spelled(otherwise))
        first, second = runs_of(then), runs_of(otherwise)
        if len(first) > len(second) and all(map(operator.is_, first, second)):  # Something was added, as is usual.
            added = [Run(item, self.f.choose(test, times, 0)) for item, times in first[len(second) :]]
            return Runs([*second, *added], Runs.of(then).most)
        pairs = list(zip(first, second, strict=False))
        if len(first) == len(second) and all(one.times == other.times for one, other in pairs):
            return Runs([Run(self.choose(test, one.item, other.item), one.times) for one, other in pairs])
        alike = next((at for at, (one, other) in enumerate(pairs) if one.item is not other.item), len(pairs))
        runs = [Run(one.item, self.f.choose(test, one.times, other.times)) for one, other in pairs[:alike]]
        runs += [Run(item, self.f.choose(test, times, 0)) for item, times in first[alike:]]
        return Runs(runs + [Run(item, self.f.choose(test, 0, times)) for item, times in second[alike:]])

    def made_of(self, *items: Value) -> Runs:
        return Runs(runs_of(items))

    def joined(self, first: Value, second: Value) -> Runs:
        first, second = Runs.of(first), Runs.of(second)
        size = None if first.size is None or second.size is None else self.f.add(first.size, second.size)
        return Runs([*first.runs, *second.runs], first.most + second.most, size)

    def size(self, items: Value) -> Value:
        if (own := Runs.of(items)).size is None:
            own.size = self.f.total([(times, 1) for _, times in own.runs])
        return own.size

    def count(self, items: Value, wanted: Value) -> Value:
        f, wanted, total = self.f, self.spelled(wanted), 0
        for item, times in runs_of(items):
            if type(item) is not int or type(wanted) is not int:
                total = f.add(total, f.choose(f.compare(operator.eq, self.spelled(item), wanted), times, 0))
            elif item == wanted:
                total = f.add(total, times)
        return total

    def has(self, wanted: Value, items: Value) -> Value:
        return self.f.compare(operator.gt, self.count(items, wanted), 0)

    def total(self, items: Value) -> Value:
        if not all(is_whole(item) for item, _ in runs_of(items)):
            return NotImplemented
        return self.f.total([(self.f.multiply(item, times), 1) for item, times in runs_of(items)])

    def in_order(self, items: Value) -> Value:
        """Lowest first, with one run for each whole that may be in it."""
        runs = runs_of(items)
        if all(type(item) is int for item, _ in runs):
            counts: dict[int, Value] = {}
            for item, times in runs:
                counts[item] = self.f.add(counts.get(item, 0), times)
            return Runs([Run(item, counts[item]) for item in sorted(counts)])
        if not all(is_whole(item) for item, _ in runs):
            return NotImplemented
        ends = [end for item, _ in runs for end in bounds(item)]
        if max(ends) - min(ends) > _MOST_KINDS:
            return NotImplemented
        return Runs([Run(item, self.count(items, item)) for item in range(min(ends), max(ends) + 1)])

    def part(self, items: Value, index: Value) -> Value:
        """Counting from 0. The index is taken to be in range."""
        runs = runs_of(items)
        if type(index) is int and len(runs) > index >= 0 and all(times == 1 for _, times in runs[: index + 1]):
            return runs[index].item
        if not runs or not is_whole(index):
            return NotImplemented
        passed, so_far = [], 0
        for _, times in runs[:-1]:
            so_far = self.f.add(so_far, times)
            passed.append(self.f.compare(operator.le, so_far, index))
        if all(type(item) is int for item, _ in runs):
            return rank(self.f, [item for item, _ in runs], passed)
        found = runs[0].item
        for test, (item, _) in zip(passed, runs[1:], strict=True):
            found = self.choose(test, item, found) if isinstance(test, Formula) else item if test else found
        return found

    def with_part(self, items: Value, index: Value, value: Value) -> Value:
        old = Runs(runs_of(items)).fixed
        if old is None or type(index) is not int or not 0 <= index < len(old):
            return NotImplemented
        return self.made_of(*old[:index], value, *old[index + 1 :])

    def extreme(self, function: Value, items: Value) -> Value:
        """The `min` or `max` of a list that is taken not to be empty."""
        f, runs = self.f, runs_of(items)
        if not runs or not all(is_whole(item) for item, _ in runs):
            return NotImplemented
        if all(type(item) is int for item, _ in runs):
            return self.part(self.in_order(items), 0 if function is min else f.subtract(self.size(items), 1))
        worst = (max if function is min else min)(end for item, _ in runs for end in bounds(item))
        return f.extreme(function, [f.choose(f.compare(operator.gt, times, 0), item, worst) for item, times in runs])

    def without(self, items: Value, unwanted: Value) -> Value:
        if not all(type(item) is int for item, _ in runs_of(items)):
            return NotImplemented
        f, left, kept = self.f, dict[int, Value](), []
        for item, times in runs_of(items):
            spare = f.subtract(times, left[item] if item in left else self.count(unwanted, item))
            kept.append(Run(item, f.extreme(max, (spare, 0))))
            left[item] = f.subtract(kept[-1].times, spare)
        return Runs(kept)

    def largest_set(self, items: Value) -> Value:
        if (ordered := self.in_order(items)) is NotImplemented:
            return NotImplemented
        return self.f.extreme(max, [times for _, times in ordered.runs] or [0])

    def longest_run(self, items: Value) -> Value:
        if (ordered := self.in_order(items)) is NotImplemented:
            return NotImplemented
        f, lengths = self.f, dict[int, Value]()
        for item, times in ordered.runs:
            lengths[item] = f.choose(f.compare(operator.gt, times, 0), f.add(lengths.get(item - 1, 0), 1), 0)
        return f.extreme(max, [0, *lengths.values()])
