"""The ways that one roll, or one part that was solved apart, can come out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from ..values.convolution import repeated_sum
from ..values.types import Value
from .query import Trail

Weight: TypeAlias = Value
"""A chance: a float or, throughout one solving, a `Fraction`."""
Route: TypeAlias = tuple[Callable[[Value], Trail], Value]
"""A function, and what to give it, for the rolls that lead somewhere. They are worked out only if a path fails."""


class Distribution:
    """Each result and each failure's message, with its chance and a route to it; and the chance left unfollowed."""

    __slots__ = ("failures", "lost", "results", "used")

    def __init__(
        self,
        results: Sequence[tuple[Value, Weight, Route]],
        failures: Sequence[tuple[str, Weight, Route]] = (),
        lost: Weight = 0,
    ) -> None:
        self.results, self.failures, self.lost = results, failures, lost
        self.used: dict[object, Distribution] = {}
        """What each use, such as `result > 4`, has made of it."""


def trail_of(route: Route) -> Trail:
    work_out, argument = route
    return work_out(argument)


def summed(turn: Distribution, turns: int, certain: Weight, spend: Callable[[int], None]) -> Distribution:
    """The sum of so many independent turns."""
    chances = {value: chance for value, chance, _ in turn.results}
    going_on = sum(chances.values())
    spend(50 * turns)
    begun = turns if not turn.failures and not turn.lost else sum(going_on**done for done in range(turns))
    sums = {0: certain} if not turns else repeated_sum(chances, turns, spend) if chances else {}
    route = partial(_split, turn, turns)
    failures = [(message, chance * begun, how) for message, chance, how in turn.failures if turns]
    return Distribution(
        [(value, chance, (route, value)) for value, chance in sums.items()], failures, turn.lost * begun
    )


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
