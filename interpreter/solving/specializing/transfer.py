"""What an operation that doesn't touch the world can give, for sets of possible arguments.

Where the arguments are few, its own function is tried on each. Only arithmetic and comparisons have a second form, for
ranges. Any other operation may give anything, so a new one needs nothing here.
"""

import math
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import product
from math import inf
from typing import NamedTuple

from ...checking.tables.interval_sets import combine, interval, rounded
from ...core.operations import Operation
from ...runtime import builtins as b
from ...values import limits
from ...values.dice import Dice, make_dice
from ...values.distributions import extreme
from ...values.limits import Failure
from ...values.showing import check_bounds
from ...values.types import Value
from . import possible as p
from .possible import ANY, Parts, Possible, Range

_Function = Callable[..., Value]

_SIGNS: dict[_Function, str] = {operator.add: "+", operator.sub: "-", operator.mul: "*", min: "min", max: "max"}
_SIGNS |= {operator.floordiv: "//", operator.mod: "%", b.divide: "/", b.divide_quantity: "/"}
_ROUNDINGS = (math.floor, math.ceil, b.round_half_up)
OPPOSITES: dict[_Function, _Function] = {operator.lt: operator.ge, operator.le: operator.gt, operator.eq: operator.ne}
OPPOSITES |= {opposite: it for it, opposite in OPPOSITES.items()}
MIRRORED: dict[_Function, _Function] = {operator.lt: operator.gt, operator.le: operator.ge}
MIRRORED |= {mirrored: it for it, mirrored in MIRRORED.items()}

GUARDS = (b.divisor, b.delay, b.times, b.some, check_bounds, b.whole, b.exact)
"""These give their first argument, unless they fail."""
_CONVEX = (b.delay, b.times, check_bounds, b.square_root, b.clamp, b.may_draw, b.item, make_dice)
"""If one of these takes the ends of some ranges, it takes all that lies between. For dice, that is without suffixes."""
_COUNT = Range(0, inf, True)
_FAR = limits.NUMBER**2


class Outcome(NamedTuple):
    value: Possible
    may_fail: bool = False


def applied(operation: Operation, arguments: list[Possible], before: Sequence[object]) -> Outcome:
    """`before` has the run or the world, if its function takes them."""
    function, first = operation.function, arguments[0] if arguments else ANY
    if function is b.tuple_of:
        return Outcome(p.tuple_of(arguments))
    if function in (b.whole, b.exact):
        return _within_limit(first, function is b.whole)
    if not all(map(p.is_single, arguments)):
        if function is operator.getitem and (items := p.parts_of(first)):
            positions = p.listed(arguments[1]) or range(len(items))
            return Outcome(_union_of([items[at] for at in positions if at in range(len(items))]))
        # Sums are never listed, or a count that goes up by one would be followed for each of its values.
        if function in _SIGNS and len(arguments) == 2:
            return Outcome(_arithmetic(_SIGNS[function], *arguments))
        if (found := _of_ranges(function, arguments)) is not None:
            return Outcome(found)
        if function in GUARDS:
            return Outcome(first, not _is_safe(function, arguments))
    if (cases := p.combinations(arguments)) is None:
        return Outcome(_COUNT if function is b.find_row else ANY, operation.fails and not _is_safe(function, arguments))
    return _each(function, before, cases)


def _within_limit(value: Possible, is_whole: bool) -> Outcome:
    """The test of a number's size is needless for small wholes. Of a fraction, it also limits the denominator."""
    numbers = p.range_of(value) or p.ANY_NUMBER
    is_small = max(-numbers.low, numbers.high) < limits.NUMBER
    if is_small and type(value) is frozenset:
        return _each(b.exact, (), [(it,) for it in value])._replace(may_fail=not numbers.whole)
    whole = is_whole or numbers.whole
    return Outcome(Range(numbers.low, numbers.high, whole), not (is_small and whole))


def _each(function: _Function, before: Sequence[object], cases: Sequence[tuple[Value, ...]]) -> Outcome:
    found: Possible = p.NEVER
    try:
        for case in cases:
            # No run meets a case such as `none + 1`: the checker has seen to a test that comes first.
            with suppress(TypeError, AttributeError, IndexError, ZeroDivisionError):
                found = p.union(found, p.only(function(*before, *case)))
    except Failure:
        # Not just what the other cases give: whatever reads it must still depend on the check.
        return Outcome(ANY, True)
    return Outcome(found)


def _union_of(sets: list[Possible]) -> Possible:
    return reduce(p.union, sets) if sets else p.NEVER


def _is_safe(function: _Function, arguments: list[Possible]) -> bool:
    if function in (b.divisor, b.some):
        return p.truths(arguments[0]) == p.YES
    if function is make_dice and (
        arguments[2] != p.EMPTY or any(type(it) is Range and not it.whole for it in arguments)
    ):
        return False
    ends = [[max(-_FAR, it.low), min(_FAR, it.high)] if type(it) is Range else p.listed(it) for it in arguments]
    if function not in _CONVEX or not all(ends):
        return False
    try:
        for case in product(*filter(None, ends)):
            function(*case)
    except (Failure, TypeError):
        return False
    return True


@lru_cache(maxsize=1024)
def _arithmetic(sign: str, left: Possible, right: Possible) -> Possible:
    a, b = p.range_of(left), p.range_of(right)
    if not a and not b:
        return ANY  # They may be lists.
    a, b = a or p.ANY_NUMBER, b or p.ANY_NUMBER
    if a.low > a.high or b.low > b.high:
        return p.NEVER
    found = combine(sign, interval(a.low, a.high, False), interval(b.low, b.high, False))
    return p.between(found.low, found.high, sign == "//" or (a.whole and b.whole and sign != "/"))


def _of_ranges(function: _Function, arguments: list[Possible]) -> Possible | None:
    first = arguments[0]
    if function in (b.same, b.sized, b.nested):
        return first
    if function is b.is_in and arguments[1] == p.EMPTY:
        return p.NO
    if function is operator.not_:
        return frozenset([not it for it in p.truths(first)])
    if function is len and type(first) is not frozenset:
        return p.only(len(first.items)) if type(first) is Parts else _COUNT
    if function in OPPOSITES:
        tests = (True, function), (False, OPPOSITES[function])
        return frozenset([truth for truth, test in tests if where(first, test, arguments[1])])
    if type(first) is not Range:
        return None
    if function is b.is_none:
        return p.EITHER if first.or_none else p.NO
    if function in (operator.neg, abs):
        turned = _arithmetic("-", p.only(0), first)
        return turned if function is operator.neg else where(p.union(first, turned), operator.ge, p.only(0))
    if function in _ROUNDINGS:
        ends = rounded(interval(first.low, first.high), function)
        return p.between(ends.low, ends.high, True)
    return None


def where(left: Possible, test: _Function, right: Possible) -> Possible:
    """Those on the left that may pass a comparison with one on the right."""
    if type(left) is frozenset and type(right) is frozenset and test not in MIRRORED:
        return left & right if test is operator.eq else left - right if len(right) == 1 else left
    a, b = p.range_of(left), p.range_of(right)
    if left is ANY and b and test in MIRRORED:
        a = p.ANY_NUMBER
    if not a or not b:
        return left
    low, high, or_none, gap = a.low, a.high, False, a.whole and b.whole
    if test is operator.ne:
        or_none = a.or_none and right != p.NONE
        if gap and b.low == b.high and not b.or_none:
            low, high = low + (low == b.low), high - (high == b.low)
    elif test is operator.eq:
        low, high, or_none = max(low, b.low), min(high, b.high), a.or_none and b.or_none
    elif test in (operator.lt, operator.le):
        is_strict = test is operator.lt
        high = -inf if is_strict and low >= b.high else min(high, b.high - (gap and is_strict))
    else:
        is_strict = test is operator.gt
        low = inf if is_strict and high <= b.low else max(low, b.low + (gap and is_strict))
    if type(left) is frozenset:
        return frozenset([it for it in left if (or_none if it is None else low <= it <= high)])
    if low == inf or high == -inf:
        return p.NONE if or_none else p.NEVER
    return p.between(low, high, a.whole, or_none)


def rolled(dice: Possible) -> Possible:
    """The totals of any of these dice."""
    if type(dice) is not frozenset or not all(map(_is_plain, dice)):
        return Range(-inf, inf, True)
    totals = [range(extreme(it, False), extreme(it, True) + 1) for it in dice]
    return _union_of([frozenset(it) if it[-1] - it[0] < p.FEW else Range(it[0], it[-1], True) for it in totals])


def _is_plain(dice: Dice | None) -> bool:
    """Whether its ends are quick to find."""
    return type(dice) is Dice and all(type(pool.sides) is int and not pool.suffixes for _, pool in dice.terms)
