"""The run that trials see.

A trial's world is never frozen or shared, so each of its conditions is a list that is changed in place, and their
handles are plain numbers, which Python looks up more quickly.
"""

from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from itertools import accumulate, chain
from math import floor, prod
from random import Random
from typing import NamedTuple

from ....common.problems import Span
from ...runtime import builtins as b
from ...runtime import world as w
from ...runtime.runner import Ask, random_throw
from ...runtime.world import ALIVE, BEARER, BORNE, CONDITIONS, KIND, World
from ...values import limits
from ...values.catalogue import Signature
from ...values.dice import Dice
from ...values.distributions import kept_faces, totals
from ...values.types import Value
from ...values.weights import TooMuchWork
from ..query import Quiet, Trail

_MOST_TABLES = 2_000
_TABLE_WORK = 100_000


class Table(NamedTuple):
    """A roll's results, as they go on a trail. A random number below the first of `bounds` gives the first."""

    results: list[tuple[Span, Value] | None]
    bounds: list[float]


NO_TABLE = Table([None], [])


def every_way(site: Span, dice: Dice, faces: bool) -> list[tuple[Span, Value]]:
    """Each result, once for each way that the dice can fall to give it."""
    ways, total = kept_faces(dice) if faces else totals(dice)
    scale = Fraction(prod(len(pool.faces) ** pool.size for _, pool in dice.terms), total)
    return list(chain.from_iterable([(site, result)] * int(count * scale) for result, count in ways.items()))


def row_finder(table: Signature) -> Callable[[b.Items], int]:
    return lru_cache(maxsize=1024)(partial(b.find_row, table))


class Trial(Quiet):
    __slots__ = ("index", "living", "random", "room", "trail")

    def __init__(self, random: Random, answer: Ask | None, kinds: int) -> None:
        super().__init__(random_throw(random.random), answer)
        self.random = random.random
        self.trail: Trail = []
        nothing: list[tuple[int, ...]] = [()] * kinds
        self.index = defaultdict[int, list[tuple[int, ...]]](nothing.copy)
        """By bearer and then by kind, the conditions that go on."""
        self.living: dict[int, int] = {}
        """All that go on, oldest first, with the kind of each."""
        self.room = _MOST_TABLES
        """For so many more tables of dice that vary."""

    def names(self) -> dict[str, object]:
        """What the code from writing.py uses, besides the book's constants."""
        own = {
            "note": self.trail.append,
            "index": self.index,
            "random": self.random,
            "living_kinds": self.living.values(),
            "row_finder": row_finder,
        }
        return own | {
            "bisect": bisect,
            "insort": insort,
            "floor": floor,
            "len": len,
            "int": int,
            "range": range,
            "every_way": every_way,
        }

    def opened(self, start: World) -> World:
        """A world to play a trial in."""
        self.steps, self.firings = limits.STEPS, 0
        self.trail.clear()
        self.events.clear()
        self.index.clear()
        self.living.clear()
        world = start.copy()
        world[CONDITIONS], world[w.AGENDA], world[w.OPEN] = (
            list(map(list, start[CONDITIONS])),
            list(start[w.AGENDA]),
            True,
        )
        for condition, own in enumerate(start[CONDITIONS]):
            if own[ALIVE]:
                self.living[condition] = own[KIND]
                self.index[own[BEARER]][own[KIND]] += (condition,)
        return world

    # Rolls

    def table(self, known: dict[object, Table], key: object, site: Span, dice: Dice, faces: bool) -> Table:
        """The key is None for dice that are always the same."""
        if key is not None:
            if not self.room:
                return NO_TABLE
            self.room -= 1
        try:
            ways, total = kept_faces(dice, _TABLE_WORK) if faces else totals(dice, _TABLE_WORK)
            known[key] = Table([(site, it) for it in ways], [sum / total for sum in accumulate(ways.values())][:-1])
        except TooMuchWork:
            known[key] = NO_TABLE
        return known[key]

    def thrown(self, world: World, site: Span, dice: Dice, faces: bool) -> tuple[Span, Value]:
        """A roll that has no table."""
        if faces and len(dice.terms) == 1:
            size, sides, suffixes = dice.terms[0][1]
            if type(sides) is int and not suffixes:
                random = self.random
                self.spend(2 * size)
                return site, tuple(sorted([floor(random() * sides) + 1 for _ in range(size)]))
        return site, self.faces(world, site, dice) if faces else self.roll(world, site, dice)

    # Conditions

    def reindex(self, world: World, bearer: int) -> None:
        """After its list of conditions was replaced."""
        self.index.pop(bearer, None)
        for condition in world[bearer + BORNE]:
            self.index[bearer][world[CONDITIONS][condition][KIND]] += (condition,)

    def among(self, kinds: frozenset[int]) -> tuple[int, ...]:
        self.steps -= len(self.living)
        return tuple([condition for condition, kind in self.living.items() if kind in kinds])

    def begin(self, world: World, bearer: int, kind: int, state_count: int) -> int:
        conditions, borne = world[CONDITIONS], world[bearer + BORNE]
        if len(borne) >= limits.CONDITIONS:
            return w.begin(world, bearer, kind, state_count)  # It fails.
        one = (condition := len(conditions),)
        conditions.append([kind, bearer, True, None] + [None] * state_count)
        world[bearer + BORNE] = borne + one
        self.living[condition] = kind
        self.index[bearer][kind] += one
        return condition

    def stop(self, world: World, conditions: tuple[int, ...], alive: bool | None = False) -> None:
        for condition in conditions:
            if (own := world[CONDITIONS][condition])[ALIVE]:
                own[ALIVE], bearer, kind = alive, own[BEARER], self.living.pop(condition)
                borne, kinds = [*world[bearer + BORNE]], self.index[bearer]
                borne.remove(condition)
                world[bearer + BORNE] = tuple(borne)
                if len(alike := kinds[kind]) == 1:
                    kinds[kind] = ()
                else:
                    kinds[kind] = alike[: (at := alike.index(condition))] + alike[at + 1 :]
                self.steps -= 10 + (len(borne) >> 1)

    def end(self, world: World, condition: int) -> None:
        self.stop(world, (condition,))
        world[CONDITIONS][condition][ALIVE] = False

    def revive(self, world: World, condition: w.Handle) -> None:
        w.revive(world, condition)
        own = world[CONDITIONS][condition] = list(world[CONDITIONS][condition])
        self.index[own[BEARER]][own[KIND]] = b.of_kind(self, world, own[BEARER], own[KIND])
        living = sorted((self.living | {condition: own[KIND]}).items())
        self.living.clear()
        self.living.update(living)
