"""Sets of possible values. One may hold a value that can't come up, but it never misses one that can.

A `frozenset` lists them, while they are few. Past that, numbers become a `Range` and records `Parts`; and what neither
describes is `ANY`. The empty set is for a line that no run gets past.
"""

from __future__ import annotations

from collections.abc import Collection
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import ceil, floor, inf, prod
from typing import Final, NamedTuple, TypeAlias

from ...checking.tables.interval_sets import Number
from ...runtime.world import Handle
from ...values.types import Value
from ...values.units import InUnit

FEW = 20
_MOST_LISTED = 200


class Range(NamedTuple):
    """Ends included. If `whole`, only the whole numbers in it."""

    low: Number
    high: Number
    whole: bool
    or_none: bool = False


class Parts(NamedTuple):
    """Tuples of one length."""

    items: tuple[Possible, ...]


class _Any(Enum):
    ANY = "any"


Possible: TypeAlias = frozenset[Value] | Range | Parts | _Any
ANY: Final = _Any.ANY
NEVER: Final = frozenset[Value]()
YES, NO, EITHER = frozenset([True]), frozenset([False]), frozenset([True, False])
EMPTY, NONE = frozenset([()]), frozenset([None])
ANY_NUMBER = Range(-inf, inf, False, True)


def only(value: Value) -> Possible:
    """Conditions are renumbered, and amounts that are equal may differ in their units, so neither is ever listed."""
    if type(value) is tuple:
        return tuple_of([only(it) for it in value])
    if type(value) is InUnit:
        return Range(Fraction(value), Fraction(value), False)
    try:
        return ANY if type(value) is Handle else frozenset([value])
    except TypeError:
        return ANY


def is_single(possible: Possible) -> bool:
    return type(possible) is frozenset and len(possible) == 1


def tuple_of(items: list[Possible]) -> Possible:
    values = [value for it in items if type(it) is frozenset and len(it) == 1 for value in it]
    return frozenset([tuple(values)]) if len(values) == len(items) else Parts(tuple(items))


def between(low: Number, high: Number, whole: bool, or_none: bool = False) -> Possible:
    if whole and not type(low) is type(high) is int:
        low, high = (low if isinstance(low, float) else ceil(low)), (high if isinstance(high, float) else floor(high))
    if low > high or (whole and low == high):
        return frozenset([low] * (low == high) + [None] * or_none)
    return Range(low, high, whole, or_none)


def range_of(possible: Possible) -> Range | None:
    """None unless they are all numbers or none. If there is no number, its `low` is above its `high`."""
    if type(possible) is not frozenset:
        return possible if type(possible) is Range else None
    return _range_around(possible)


@lru_cache(maxsize=1024)
def _range_around(values: frozenset[Value]) -> Range | None:
    if not all(it is None or isinstance(it, int | Fraction) for it in values):
        return None
    numbers = [it if it % 1 else int(it) for it in values if it is not None]
    whole = all(type(it) is int for it in numbers)
    return Range(min(numbers, default=inf), max(numbers, default=-inf), whole, None in values)


def parts_of(possible: Possible) -> tuple[Possible, ...] | None:
    if type(possible) is not frozenset:
        return possible.items if type(possible) is Parts else None
    if all(type(it) is tuple for it in possible) and len(set(map(len, possible))) == 1:
        return tuple([frozenset(column) for column in zip(*possible, strict=True)])
    return None


def listed(possible: Possible) -> Collection[Value] | None:
    """One by one, if that is quick."""
    if type(possible) is Range and possible.whole and possible.high - possible.low < _MOST_LISTED:
        return [*range(int(possible.low), int(possible.high) + 1), *[None] * possible.or_none]
    if type(possible) is Parts:
        return combinations(possible.items)
    return possible if type(possible) is frozenset else None


def combinations(sets: Collection[Possible]) -> list[tuple[Value, ...]] | None:
    each = [values for it in sets if (values := listed(it)) is not None] if ANY not in sets else []
    return list(product(*each)) if len(each) == len(sets) and prod(map(len, each)) <= _MOST_LISTED else None


def union(first: Possible, second: Possible) -> Possible:
    """Gives `first` itself if it has them all."""
    if first is second or first is ANY or not second:
        return first
    if not first or second is ANY:
        return second
    if type(first) is frozenset and type(second) is frozenset:
        if second <= first:
            return first
        if len(listing := first | second) <= FEW:
            return listing
    both: Possible = ANY
    if (a := range_of(first)) and (b := range_of(second)):
        both = Range(min(a.low, b.low), max(a.high, b.high), a.whole and b.whole, a.or_none or b.or_none)
    elif (own := parts_of(first)) and (other := parts_of(second)) and len(own) == len(other):
        both = Parts(tuple(map(union, own, other)))
    return first if both == first else both


def widened(old: Possible, new: Possible) -> Possible:
    """`new` has all of `old`. An end that keeps moving is sent all the way, with stops at 1 and 0 for a low one."""
    if type(new) is Range and (was := range_of(old)):
        low = new.low if new.low == was.low else 1 if new.low >= 1 else 0 if new.low >= 0 else -inf
        return new._replace(low=low, high=new.high if new.high == was.high else inf)
    if type(new) is Parts and (parts := parts_of(old)):
        return Parts(tuple(map(widened, parts, new.items)))
    return new


def truths(possible: Possible) -> frozenset[bool]:
    """What it may be as a test."""
    if type(possible) is frozenset:
        return frozenset(map(bool, possible))
    if type(possible) is Range and not possible.or_none and not possible.low <= 0 <= possible.high:
        return YES
    return YES if type(possible) is Parts else EITHER
