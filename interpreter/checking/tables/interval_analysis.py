"""Interval analysis: which values a table's key can take, worked out without rolling.

A table needs a row for each key that can come up, and a row that none reaches is likely a slip. Given

    table mishap(luck: whole in 0..1) by d4 + 10 * luck

the key's expression is followed from the inside out, with a set of intervals in place of each number:

    d4                1..4            the die's faces
    luck              0..1            its declared bounds
    10 * luck         0, 10           small sets are combined number by number, and large ones by their ends
    d4 + 10 * luck    1..4, 11..14

coverage.py then asks for no row for 5 to 10. What can't be followed, such as a call of a rule, may be any value that
its type and bounds allow. Two mentions of one variable aren't known to agree, so `luck - luck` is -1..1. The answer
may thus hold a value that can't come up, but it never misses one that can.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from math import ceil, floor, inf

from ....common.problems import Span
from ...core import language as c
from ...core import operations as o
from ...runtime.builtins import round_half_up
from ...values import types as t
from ...values.dice import KEEPS, Dice, Group, Pool, Sides
from ...values.distributions import totals
from ...values.weights import TooMuchWork
from ..bodies.scope import Scope
from .interval_sets import ARITHMETIC, IntervalSet, Number, combine, cost, interval, points, rounded, union

_Bounds = tuple[Number, Number | None]
_Suffix = tuple[str, str, Number | None]
"""Its name, test and amount: `rr<3` is ("rr", "<", 3). The amount is None if it isn't fixed."""

_ROUNDINGS: dict[o.Operation, Callable[[int | Fraction], int]] = {o.FLOOR: floor, o.CEIL: ceil, o.ROUND: round_half_up}
_SIGNS = {it: sign for sign, it in o.BY_SIGN.items() if sign in ARITHMETIC}
_SIGNS |= {o.MOD: "%", o.MIN: "min", o.MAX: "max", o.DIVIDE_QUANTITY: "/"}
_KNOWN = {*_SIGNS, *_ROUNDINGS, o.SAME, o.WHOLE, o.EXACT, o.DIVISOR, o.NEGATIVE, o.ABS, o.CLAMP, o.SQRT}
_NOTHING, _ZERO, _ANY_WHOLE = IntervalSet([], True), interval(0, 0), interval(-inf, inf)
_EXPLOSIONS_FOLLOWED = 12
_COUNTS_FOLLOWED = 50
_GROUP_WORK = 100_000


def of_type(type: t.Type, bounds: _Bounds | None = None) -> IntervalSet:
    type = t.present(type)
    if isinstance(type, t.Choice) or type is t.YES_NO:
        return interval(0, len(type.members) - 1 if isinstance(type, t.Choice) else 1)
    low, high = bounds or (-inf, None)
    return interval(low, inf if high is None else high, type is t.WHOLE)


class IntervalAnalysis:
    """Follows one table's keys. `place` is blamed if that is too much work."""

    def __init__(self, scope: Scope, place: Span) -> None:
        self.scope, self.place = scope, place

    def combine(self, name: str, left: IntervalSet, right: IntervalSet) -> IntervalSet:
        if not self.scope.report.spend(cost(name, left, right), self.place):
            return _ANY_WHOLE
        return combine(name, left, right)

    def of(self, value: c.Expr) -> IntervalSet:
        found: IntervalSet | None = None
        match value:
            case c.Const(value=int() | Fraction()):
                found = points([value.value])
            case c.Block():
                found = self.of(value.value)
            case c.Choose():
                found = union(self.of(value.then), self.of(value.otherwise))
            case c.Roll(faces=False):
                found = self.of_dice(value.dice)
            case c.Op(operation=o.SIZE):
                found = interval(0, inf)
            case c.Op() if value.operation in _KNOWN:
                found = self.of_operation(value)
        return found if found and found.intervals else of_type(value.type, self.bounds(value))

    def bounds(self, value: c.Expr) -> _Bounds | None:
        """As declared, for a parameter, a field or a rule's result."""
        slot: t.Slot | None = None
        match value:
            case c.Local():
                slot = next((it.slot for it in self.scope.variables.values() if it.local is value), None)
            case c.Op(operation=o.PART, arguments=[c.Expr(type=t.Record() as record), c.Const(value=position)]):
                slot = list(record.fields.values())[position]
            case c.Op(operation=o.PART | o.ITEM, arguments=[whole, _]):
                return self.bounds(whole)
            case c.Op() if len(value.operation.reads) == 1:
                slot = self.scope.model.sources.get(min(value.operation.reads))
            case c.Call():
                slot = self.scope.model.sources.get(value.function)
        return slot.bounds if slot else None

    def of_operation(self, value: c.Op) -> IntervalSet | None:
        name = value.operation
        if not all(t.is_ordered(t.present(it.type)) for it in value.arguments):
            return None
        first, *rest = [self.of(argument) for argument in value.arguments]
        if name in _SIGNS:
            return reduce(lambda left, right: self.combine(_SIGNS[name], left, right), rest, first)
        if name == o.CLAMP:
            return self.combine("min", self.combine("max", first, rest[0]), rest[1])
        if name == o.SQRT:
            return interval(0, inf, False)
        if name in (o.NEGATIVE, o.ABS):
            turned = self.combine("-", _ZERO, first)
            return turned if name == o.NEGATIVE else union(first, turned).within(0, inf)
        return rounded(first, _ROUNDINGS[name]) if name in _ROUNDINGS else first

    # Dice

    def of_dice(self, dice: c.Expr) -> IntervalSet | None:
        match dice:
            case c.Const(value=Dice() as fixed):
                return self.of_fixed(fixed)
            case c.Op(operation=o.DICE, arguments=[size, sides, c.Const(value=forms), *amounts]):
                if isinstance(sides.type, t.ListOf) and (sides.type.inner is t.DICE or not isinstance(sides, c.Const)):
                    return None  # A group or faces, with something in it that isn't fixed.
                faces = _faces(sides.value) if isinstance(sides, c.Const) else interval(1, max(1, self.of(sides).high))
                top = faces.high if isinstance(sides, c.Const) else None
                known = [(top if it.value is None else it.value) if isinstance(it, c.Const) else None for it in amounts]
                suffixes = [(name, test, amount) for (name, test), amount in zip(forms, known, strict=True)]
                return self.of_pool(self.of(size).within(0, inf), faces, suffixes)
        return None

    def of_fixed(self, dice: Dice) -> IntervalSet:
        total = points([dice.bonus])
        for factor, pool in dice.terms:
            suffixes = [(it.name, it.test, it.amount) for it in pool.written_suffixes]
            if isinstance(pool.sides, Group):
                rolled = self.of_group(pool, pool.sides, suffixes)
            else:
                rolled = self.of_pool(points([pool.size]), _faces(pool.sides), suffixes)
            total = self.combine("+", total, self.combine("*", points([factor]), rolled))
        return total

    def of_group(self, pool: Pool, group: Group, suffixes: Sequence[_Suffix]) -> IntervalSet:
        """Exactly, if that is quick. Otherwise as if any part could roll what any other can."""
        if not pool.explodes and self.scope.report.spend(_GROUP_WORK // 10, self.place):
            with suppress(TooMuchWork):
                return points(totals(Dice(((1, pool),)), _GROUP_WORK).ways)
        if len(group.parts) == 1:
            dice = [self.of_fixed(Dice(((1, it._replace(size=1)),))) for it in group.pools]
            if not all(it.faces and all(s.name not in (*KEEPS, "!") for s in it.suffixes) for it in group.pools):
                return _ANY_WHOLE
            return self.of_pool(points([pool.size]), union(*dice), suffixes)
        parts = [self.of_fixed(part) for part in group.parts]
        if not suffixes:
            return reduce(partial(self.combine, "+"), parts)
        if suffixes in ([("kh", "=", 1)], [("kl", "=", 1)]):
            return reduce(partial(self.combine, "max" if suffixes[0][0] == "kh" else "min"), parts)
        return self.of_pool(points([len(parts)]), union(*parts), suffixes)

    def of_pool(self, counts: IntervalSet, faces: IntervalSet, suffixes: Sequence[_Suffix]) -> IntervalSet:
        """Follows how many dice there are and what each may show."""
        each = allowed = faces
        for position, (name, test, amount) in enumerate(suffixes, 1):
            taken, left = _split(each, test, amount)
            allowed = _split(allowed, test, amount)[1] if name == "rr" else faces  # After `rr1rr2`, neither comes up.
            if name in KEEPS or name in ("min", "max"):
                amounts = points([amount]) if amount is not None else interval(0, inf) if name in KEEPS else _ANY_WHOLE
                if name in ("min", "max"):
                    each = self.combine("max" if name == "min" else "min", each, amounts)
                elif name[0] == "k":
                    counts = self.combine("min", counts, amounts)
                else:
                    counts = self.combine("max", self.combine("-", counts, amounts), _ZERO)
            elif name == "cs":
                each = points([1] * bool(taken.intervals) + [0] * bool(left.intervals))
            elif not taken.intervals:
                continue
            elif name in ("ro", "rr"):
                each = union(left, allowed)
            elif name == "!!" or position == len(suffixes):
                each = union(left, self.combine("+", taken, self.exploding(faces, test, amount)))
            elif counts.intervals and counts.high:
                each, counts = union(each, faces), interval(counts.low, inf)
        return self.sums(counts, each)

    def exploding(self, faces: IntervalSet, test: str, amount: Number | None) -> IntervalSet:
        """The totals of one die and all that it sets off."""
        again, ending = _split(faces, test, amount)
        ended, so_far = _NOTHING, _ZERO
        for _ in range(_EXPLOSIONS_FOLLOWED):
            ended = union(ended, self.combine("+", so_far, ending))
            so_far = self.combine("+", so_far, again)
        return (
            union(ended, interval(-inf if faces.low < 0 else so_far.low + min(1, faces.low), inf))
            if so_far.intervals
            else ended
        )

    def sums(self, counts: IntervalSet, each: IntervalSet) -> IntervalSet:
        if not counts.intervals or not each.intervals:
            return _ANY_WHOLE
        if counts.size > _COUNTS_FOLLOWED:
            ends = self.combine("*", interval(counts.low, counts.high), interval(each.low, each.high))
            return interval(ends.low, ends.high)
        return union(*(self.sum_of(count, each) for count in map(int, counts.points())))

    def sum_of(self, count: int, each: IntervalSet) -> IntervalSet:
        if not count:
            return _ZERO
        half = self.sum_of(count // 2, each)
        both = self.combine("+", half, half)
        return self.combine("+", both, each) if count % 2 else both


def _faces(sides: Sides) -> IntervalSet:
    return interval(1, max(1, sides)) if isinstance(sides, int) else points(Pool(1, sides).faces)


def _split(values: IntervalSet, test: str, amount: Number | None) -> tuple[IntervalSet, IntervalSet]:
    """The values that may pass a suffix's test, and those that may fail it."""
    if amount is None:
        return values, values
    low = -inf if test[0] == "<" else amount + (test == ">")
    high = inf if test[0] == ">" else amount - (test == "<")
    below = _NOTHING if low == -inf else values.within(-inf, low - 1)
    above = _NOTHING if high == inf else values.within(high + 1, inf)
    return values.within(low, high), union(below, above)
