"""Formulas: values that depend on dice which are still unknown.

They are simplified as they are made, and equal ones are the same object. Sums, `min` and `max` are kept flat, so that
their terms can be gathered in whatever order the dice are revealed. So after

    if count(hand, 6) > 1
      total += 3

`total` is not a choice between two totals, but the old one plus `3 * [count(hand, 6) > 1]`.

Both sides of an `if` are worked out for every hand. Where that makes no sense, as in dividing by zero on the side that
isn't taken, a formula's value is 0, and nothing depends on it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, TypeAlias

from ...runtime import builtins as b
from ...values.limits import Failure
from ...values.types import Value
from ..batches import mapped

if TYPE_CHECKING:
    from .hands import Hand

Function: TypeAlias = Callable[..., Value]
Bounds: TypeAlias = tuple[int, int]
SENSELESS = (TypeError, LookupError, ZeroDivisionError, AttributeError, ValueError)
"""What Python raises for values that the rule's own tests would have kept away."""
_MOST_FORMULAS = 30_000
_MIRRORED: dict[Function, Function] = {operator.lt: operator.gt, operator.le: operator.ge, operator.eq: operator.eq}
_MIRRORED |= {operator.gt: operator.lt, operator.ge: operator.le, operator.ne: operator.ne}
_OPPOSITE: dict[Function, Function] = {operator.lt: operator.ge, operator.le: operator.gt, operator.eq: operator.ne}
_OPPOSITE |= {other: one for one, other in _OPPOSITE.items()}
COMPARISONS = frozenset(_MIRRORED)
_SIDES: dict[Function, tuple[Function, int, int]] = {max: (operator.gt, 0, 1), min: (operator.lt, 1, 0)}
"""When one value beats another; which of its bounds a formula is sure of; and which is the best that it can do."""
_NUMBER = operator.attrgetter("number")


class Unsuited(Exception):
    """The stretch is to be solved by listing its hands."""


class Formula:
    """A function of `parts`, each a formula or a plain value. It has `bounds` if it is known to be a whole or a test.

    Formulas are numbered as they are made, so each comes after its parts.
    """

    __slots__ = ("bounds", "function", "is_test", "number", "parts")

    def __init__(self, function: Function, parts: Sequence[Value], bounds: Bounds | None, is_test: bool = False):
        self.function, self.parts, self.bounds, self.is_test, self.number = function, parts, bounds, is_test, 0


class Sum(Formula):
    """A constant, and formulas each times a factor. A test counts as 0 or 1."""

    __slots__ = ("constant", "terms")

    def __init__(self, terms: dict[Formula, int], constant: int, ends: Bounds) -> None:
        super().__init__(sum, tuple(terms), ends)
        self.terms, self.constant = terms, constant


def _bounds_of_sum(terms: dict[Formula, int], constant: int) -> Bounds:
    low = high = constant
    cuts: dict[Hand, list[tuple[int, int]]] = {}
    for term, factor in terms.items():
        if type(term) is UpTo:
            cuts.setdefault(term.hand, []).append((term.cut, factor))
        else:
            assert term.bounds
            least, most = term.bounds if factor > 0 else term.bounds[::-1]
            low, high = low + factor * least, high + factor * most
    for hand, factors in cuts.items():
        # A die counts once in each `UpTo` from its own face up. The extremes have all the dice on one face.
        worth = least = most = 0
        for _, factor in sorted(factors, reverse=True):
            worth += factor
            if worth < least:
                least = worth
            elif worth > most:
                most = worth
        low, high = low + hand.most * least, high + hand.most * most
    return low, high


class UpTo(Formula):
    """An unknown: how many of a hand's dice show its face number `cut`, or a lower one."""

    __slots__ = ("cut", "hand")

    def __init__(self, hand: Hand, cut: int) -> None:
        super().__init__(int, (), (0, hand.most))
        self.hand, self.cut = hand, cut


class Draw(Formula):
    """An unknown that is revealed all at once, such as a roll's total.

    Each value has so many `ways` out of `total`. Those are listed for each value of the draw that it is `given`.
    """

    __slots__ = ("given", "total", "ways")

    def __init__(self, ways: dict[int, dict[int, int]], total: int, given: Draw | None = None) -> None:
        super().__init__(int, (), (min(map(min, ways.values())), max(map(max, ways.values()))))
        self.ways, self.total, self.given = ways, total, given


_OWN_KEYS = frozenset([int, Formula, Sum, UpTo, Draw])
"""These equal only their like. To Python, yes is 1."""


def is_one(number: int) -> bool:
    """Makes a test of a sum that can only be 0 or 1."""
    return number == 1


def is_whole(value: Value) -> bool:
    return type(value) is int or (isinstance(value, Formula) and value.bounds is not None and not value.is_test)


def is_test(value: Value) -> bool:
    return type(value) is bool or (isinstance(value, Formula) and value.is_test)


def bounds(value: Value) -> Bounds:
    """Of a whole or a test."""
    if not isinstance(value, Formula):
        return value, value
    assert value.bounds
    return value.bounds


def _linear(value: Value) -> tuple[dict[Formula, int], int]:
    if type(value) is Sum:
        return value.terms, value.constant
    if not isinstance(value, Formula):
        return {}, int(value)
    if value.function is is_one:
        return _linear(value.parts[0])
    return {value: 1}, 0


def _flat(function: Function, value: Value) -> Sequence[Value]:
    """What it is the `min` or `max` of."""
    return value.parts if type(value) is Formula and value.function is function else (value,)


def _are_held_to(function: Function, options: Sequence[Value], ends: Sequence[int]) -> bool:
    """Whether each option is the `max` of the first and its own lower bound; or the `min`, and the upper."""
    plain, (beats, _, best) = set(_flat(function, options[0])), _SIDES[function]
    for held, end in zip(reversed(options), reversed(ends), strict=True):
        for part in plain.symmetric_difference(_flat(function, held)):
            if beats(part if type(part) is int else bounds(part)[best], end):
                return False
    return True


class Formulas:
    """Makes formulas. Each method takes plain values too, and gives one if the dice make no difference."""

    def __init__(self) -> None:
        self.made: list[Formula] = []
        self._known: dict[object, Formula] = {}
        self._tuples: dict[tuple[int, ...], tuple[int, ...]] = {}

    def shared(self, wholes: tuple[int, ...]) -> tuple[int, ...]:
        """One object for all equal tuples, since `apply` tells its parts apart by identity."""
        return self._tuples.setdefault(wholes, wholes)

    def new(self, formula: Formula) -> Value:
        formula.number = len(self.made)
        self.made.append(formula)
        if formula.number > _MOST_FORMULAS:
            raise Unsuited
        return formula

    def apply(
        self, function: Function, parts: Sequence[Value], ends: Bounds | None = None, test: bool = False
    ) -> Value:
        """The function as it stands, with nothing simplified."""
        key = function, *[part if type(part) in _OWN_KEYS else (id(part),) for part in parts]
        if (found := self._known.get(key)) is None:
            found = self._known[key] = self.new(Formula(function, parts, (0, 1) if test else ends, test))
        return found

    def rebuilt(self, formula: Formula, new: dict[Formula, Value]) -> Value:
        """With `new` values for some of its parts."""
        parts = [new.get(it, it) if isinstance(it, Formula) else it for it in formula.parts]
        if all(map(operator.is_, parts, formula.parts)):
            return formula
        if isinstance(formula, Sum):
            return self.total([(formula.constant, 1), *zip(parts, formula.terms.values(), strict=True)])
        if not any(isinstance(it, Formula) for it in parts):
            return _or_zero(formula.function, parts)
        return self.apply(formula.function, parts, formula.bounds, formula.is_test)

    # Wholes

    def total(self, scaled: Iterable[tuple[Value, int]]) -> Value:
        """The sum of wholes or tests, each times a factor."""
        terms: dict[Formula, int] = {}
        constant = 0
        for value, factor in scaled:
            if type(value) is int:
                constant += value * factor
                continue
            own, added = _linear(value)
            constant += added * factor
            for term, times in own.items():
                if times := terms.get(term, 0) + times * factor:
                    terms[term] = times
                else:
                    terms.pop(term, None)
        return self._sum(terms, constant)

    def between(self, low: UpTo, high: UpTo) -> Value:
        """How many of a hand's dice are above one cut, up to another. It is `high - low`, made more quickly."""
        return self._sum({high: 1, low: -1}, 0, high.bounds)

    def _sum(self, terms: dict[Formula, int], constant: int, ends: Bounds | None = None) -> Value:
        if not terms:
            return constant
        if len(terms) == 1 and not constant:
            [(term, factor)] = terms.items()
            if factor == 1 and not term.is_test:
                return term
        key = constant, frozenset(terms.items())
        if (found := self._known.get(key)) is None:
            found = self._known[key] = self.new(Sum(terms, constant, ends or _bounds_of_sum(terms, constant)))
        return found

    def add(self, left: Value, right: Value) -> Value:
        if type(left) is int and not left:
            return right
        return left if type(right) is int and not right else self.total(((left, 1), (right, 1)))

    def subtract(self, left: Value, right: Value) -> Value:
        return left if type(right) is int and not right else self.total(((left, 1), (right, -1)))

    def multiply(self, left: Value, right: Value) -> Value:
        if type(left) is int:
            left, right = right, left
        if type(right) is int:
            return left if right == 1 else self.total(((left, right),)) if right else 0
        corners = [one * other for one in bounds(left) for other in bounds(right)]
        return self.apply(operator.mul, (left, right), (min(corners), max(corners)))

    def extreme(self, function: Function, values: Iterable[Value]) -> Value:
        """The `min` or `max` of wholes. Of tests, those are `and` and `or`."""
        beats, sure, best = _SIDES[function]
        constant: Value = None
        unsure: set[Value] = set()
        for value in values:
            for part in _flat(function, value):
                if isinstance(part, Formula):
                    unsure.add(part)
                elif constant is None or beats(part, constant):
                    constant = part
        if not unsure:
            return constant
        parts = sorted(unsure, key=_NUMBER)
        surest, reach = parts[0], parts[0].bounds[best]
        for part in parts:
            if beats(part.bounds[sure], surest.bounds[sure]):
                surest = part
            if beats(part.bounds[best], reach):
                reach = part.bounds[best]
        # What can never beat the surest of them is left out.
        bar = surest.bounds[sure]
        if constant is not None and beats(constant, bar):
            parts = [bar := constant, *[it for it in parts if beats(it.bounds[best], constant)]]
        else:
            parts = [it for it in parts if it is surest or beats(it.bounds[best], bar)]
        if len(parts) == 1:
            return parts[0]
        return self.apply(function, parts, (bar, reach) if function is max else (reach, bar), surest.is_test)

    def tabulated(self, number: Value, start: int, options: Sequence[Value]) -> Value:
        """The option that `number` picks, counting from `start`; if they are wholes that differ only in a constant.

        For `total + 1, total + 4, total + 9` that is `total + (0, 3, 8)[number] + 1`. Otherwise it gives None.
        """
        if set(map(type, options)) == {int}:
            return self._looked_up(number, start, options)
        if not all(map(is_whole, options)):
            return None
        first, terms = options[0], _linear(options[0])[0]
        if all(_linear(it)[0] == terms for it in options):
            return self.add(self._sum(terms, 0), self._looked_up(number, start, [_linear(it)[1] for it in options]))
        for function, end in ((max, 0), (min, 1)):
            constants = [bounds(it)[end] for it in options]
            if _are_held_to(function, options, constants):
                return self.extreme(function, (first, self._looked_up(number, start, constants)))
        return None

    def _looked_up(self, number: Value, start: int, wholes: Sequence[int]) -> Value:
        step = wholes[-1] - wholes[-2] if wholes[1:] else 0
        if set(map(operator.sub, wholes[1:], wholes)) <= {step}:
            return self.add(self.multiply(number, step), wholes[0] - start * step)
        table = self.shared((wholes[0],) * start + tuple(wholes))
        return self.apply(operator.getitem, (table, number), (min(wholes), max(wholes)))

    # Tests

    def compare(self, function: Function, left: Value, right: Value) -> Value:
        if not isinstance(left, Formula) and not isinstance(right, Formula):
            return function(left, right)
        if not (is_whole(left) and is_whole(right)):
            return self.apply(function, (left, right), test=True)
        if type(left) is int:
            function, left, right = _MIRRORED[function], right, left
        elif type(right) is not int:
            left, right = self.subtract(left, right), 0
        low, high = bounds(left)
        is_steady = low == high or not low <= right <= high or function not in (operator.eq, operator.ne)
        if is_steady and function(low, right) == function(high, right):
            return function(low, right)
        if type(left) is Sum and len(left.terms) == 1:
            [(term, factor)] = left.terms.items()
            if abs(factor) == 1:
                function = function if factor == 1 else _MIRRORED[function]
                left, right = term, (right - left.constant) * factor
                if term.is_test:
                    return term if function(1, right) else self.negation(term)
        if type(left) is Sum and (some := self._by_any_term(function, left, right)) is not None:
            return some
        return self.apply(function, (left, right), test=True)

    def _by_any_term(self, function: Function, total: Sum, bar: int) -> Value:
        """A test that only asks whether a sum is at its lowest, or at its highest, needn't keep the sum."""
        low, high = bounds(total)
        if len(total.terms) < 2 or any(type(it) is UpTo for it in total.terms):
            return None
        for end, inward, other in ((low, 1, high), (high, -1, low)):
            is_equality = function in (operator.eq, operator.ne)
            if bar == end if is_equality else function(end + inward, bar) == function(other, bar):
                moved = [
                    term
                    if term.is_test and factor * inward > 0
                    else self.negation(term)
                    if term.is_test
                    else self.compare(operator.ne, term, bounds(term)[factor * inward < 0])
                    for term, factor in total.terms.items()
                ]
                some = self.extreme(max, moved)
                return self.negation(some) if function(end, bar) else some
        return None

    def truth(self, value: Value) -> Value:
        if not isinstance(value, Formula):
            return bool(value)
        return value if value.is_test else self.apply(bool, (value,), test=True)

    def negation(self, test: Value) -> Value:
        if not isinstance(test, Formula):
            return not test
        if test.function is operator.not_:
            return test.parts[0]
        if test.function in _OPPOSITE and all(map(is_whole, test.parts)):
            return self.apply(_OPPOSITE[test.function], test.parts, test=True)
        return self.apply(operator.not_, (test,), test=True)

    def both(self, first: Value, second: Value) -> Value:
        return second if first is True else self.extreme(min, (first, second))

    def either(self, first: Value, second: Value) -> Value:
        return self.extreme(max, (first, second))

    def choose(self, test: Value, then: Value, otherwise: Value) -> Value:
        if not isinstance(test, Formula):
            return then if test else otherwise
        if then is otherwise:
            return then
        if is_whole(then) and is_whole(otherwise):
            return self._choose_whole(test, then, otherwise)
        if not (is_test(then) and is_test(otherwise)):
            return self.apply(b.choose, (test, then, otherwise))
        if type(otherwise) is bool:
            return self.either(self.negation(test), then) if otherwise else self.both(test, then)
        if type(then) is bool:
            return self.either(test, otherwise) if then else self.both(self.negation(test), otherwise)
        return self.apply(b.choose, (test, then, otherwise), test=True)

    def _choose_whole(self, test: Formula, then: Value, otherwise: Value) -> Value:
        """What both sides have in common is added outside the choice."""
        if type(otherwise) is int and type(then) is not int:
            low, high = bounds(then)
            return self.apply(b.choose, (test, then, otherwise), (min(low, otherwise), max(high, otherwise)))
        (first, start), (second, base) = _linear(then), _linear(otherwise)
        if first == second:
            return self.total(((otherwise, 1), (test, start - base)))
        common = 0
        if shared := {term: factor for term, factor in second.items() if first.get(term) == factor}:
            common = self._sum(shared, base)
            then, otherwise = self.subtract(then, common), self.subtract(otherwise, common)
        ends = (*bounds(then), *bounds(otherwise))
        return self.add(common, self.apply(b.choose, (test, then, otherwise), (min(ends), max(ends))))


# Working formulas out, for many hands at once


def reachable(roots: Iterable[Value], stop: Callable[[Formula], bool] | None = None) -> list[Formula]:
    """The formulas that the roots are made of, each after its parts."""
    found = [root for root in set(roots) if isinstance(root, Formula)]
    seen = set(found)
    for formula in found:
        for part in () if stop and stop(formula) else formula.parts:
            if isinstance(part, Formula) and part not in seen:
                seen.add(part)
                found.append(part)
    return sorted(found, key=_NUMBER)


def for_each_row(function: Function, columns: Sequence[Iterable[Value]]) -> list[Value]:
    """A column is a list with a value for each row, or a `repeat` of one value. At least one is a list."""
    try:
        return list(mapped(function, columns))
    except (Failure, *SENSELESS):
        return [_or_zero(function, row) for row in zip(*columns)]  # noqa: B905


def _or_zero(function: Function, arguments: Sequence[Value]) -> Value:
    try:
        return function(*arguments)
    except (Failure, *SENSELESS):
        return False  # It does for 0 too.


def work_out(roots: Iterable[Value], columns: dict[Formula, list[Value]]) -> None:
    """Adds the roots to `columns`, which has the values of all that they depend on."""
    for formula in reachable(roots, columns.__contains__):
        if formula in columns:
            continue
        parts = [columns[it] if isinstance(it, Formula) else repeat(it) for it in formula.parts]
        if isinstance(formula, Sum):
            factors = formula.terms.values()
            columns[formula] = [sum(map(operator.mul, row, factors), formula.constant) for row in zip(*parts)]  # noqa: B905
        else:
            columns[formula] = for_each_row(formula.function, parts)
