"""The ways that one roll, or one part that was solved apart, can come out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import repeat
from math import gcd, lcm
from typing import NamedTuple, TypeAlias

from ..values.convolution import repeated_sum
from ..values.types import Value
from ..values.weights import sum_of
from .query import Trail

Weight: TypeAlias = Value
"""A chance: a float or, throughout one solving, a `Fraction`."""
Route: TypeAlias = tuple[Callable[[Value], Trail], Value]
"""A function, and what to give it, for the rolls that lead somewhere. They are worked out only if a path fails."""
Divide: TypeAlias = Callable[[Value, int], Weight]

MOST_BITS = 300
"""Whole numbers of ways are quicker than floats, or as quick, until they are about this long."""


class Ways(NamedTuple):
    """Each of the `values` has its weight out of `total`. `lost` is the chance that was left unfollowed."""

    values: list[Value]
    weights: list[Value]
    total: int
    lost: Weight = 0

    def shortened(self) -> Ways:
        """As floats, if the total is long."""
        return self.as_floats() if self.total >> MOST_BITS else self

    def as_floats(self) -> Ways:
        return Ways(self.values, [it / self.total for it in self.weights], 1, self.lost)


class Distribution:
    """Each result and each failure's message, with its chance and a route to it; and the chance left unfollowed."""

    def __init__(
        self,
        results: Sequence[tuple[Value, Weight, Route]] | None,
        failures: Sequence[tuple[str, Weight, Route]] = (),
        lost: Weight = 0,
    ) -> None:
        if results is not None:
            self.results = results
        self.failures, self.lost = failures, lost
        self.used: dict[object, Distribution] = {}
        """What each use, such as `result > 4`, has made of it."""

    def chances(self) -> dict[Value, Weight]:
        return {value: chance for value, chance, _ in self.results}

    @cached_property
    def each_chance(self) -> list[Weight]:
        return [it[1] for it in self.results]

    @cached_property
    def ways(self) -> Ways:
        values, chances = [it[0] for it in self.results], self.each_chance
        if not chances or type(chances[0]) is float:
            return Ways(values, chances, 1, self.lost)
        total = lcm(*[it.denominator for it in chances])
        return Ways(values, [it.numerator * (total // it.denominator) for it in chances], total, self.lost)


class Counted(Distribution):
    """One whose ways are known. Its results are made of them only if they are wanted."""

    def __init__(
        self,
        ways: Ways,
        divide: Divide,
        trail: Callable[[Value], Trail],
        failures: Sequence[tuple[str, Weight, Route]] = (),
    ) -> None:
        super().__init__(None, failures, ways.lost)
        self.ways, self._divide, self._trail = ways, divide, trail

    def chances(self) -> dict[Value, Weight]:
        values, weights, total, _ = self.ways
        return dict(zip(values, map(self._divide, weights, repeat(total)), strict=True))

    @cached_property
    def results(self) -> Sequence[tuple[Value, Weight, Route]]:  # type: ignore[override]
        return [(value, chance, (self._trail, value)) for value, chance in self.chances().items()]


def trail_of(route: Route) -> Trail:
    work_out, argument = route
    return work_out(argument)


def summed(turn: Distribution, turns: int, divide: Divide, spend: Callable[[int], None]) -> Distribution:
    """The sum of so many independent turns."""
    values, weights, total, _ = turn.ways
    spend(50 * turns)
    going_on = divide(sum(weights), total)
    begun = turns if not turn.failures and not turn.lost else sum(going_on**done for done in range(turns))
    are_counted = float not in map(type, weights)
    if are_counted and (common := gcd(total, *weights)) > 1:
        weights, total = [it // common for it in weights], total // common
    if divide is not Fraction and (not are_counted or turns * total.bit_length() > MOST_BITS):
        weights, total, are_counted = [it / total for it in weights], 1, False
    ways = dict(zip(values, weights, strict=True))
    if not turns or not ways:
        sums = {} if turns else {0: 1}
    elif are_counted and all(type(it) is int for it in values):
        sums = sum_of(turns, ways)
        spend(len(sums) * (5 + len(ways)))
    else:
        sums = repeated_sum(ways, turns, spend)
    failures = [(message, chance * begun, how) for message, chance, how in turn.failures if turns]
    found = Ways(list(sums), list(sums.values()), total**turns, turn.lost * begun)
    return Counted(found, divide, partial(_split, turn, turns), failures)


def _split(turn: Distribution, turns: int, total: Value) -> Trail:
    """Turns that add up to the total."""
    reachable = [{0}]
    for _ in range(turns - 1):
        reachable.append({value + step for value in reachable[-1] for step, _, _ in turn.results})
    trail: Trail = []
    for rest in reversed(reachable[:turns]):
        step, route = next((step, route) for step, _, route in turn.results if total - step in rest)
        trail += trail_of(route)
        total -= step
    return trail
