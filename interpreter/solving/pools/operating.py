"""The core language's operations, on values that may depend on unknown dice.

Any operation can be left in a formula as it stands, to be done for each state. Those that are named here are also
understood, which lets formulas be simplified and taken apart.
"""

import operator
from collections.abc import Callable
from functools import partial

from ...core.operations import Operation
from ...runtime import builtins as b
from ...runtime import sets
from ...runtime.runner import Runner, no_throw
from ...runtime.world import World
from ...values import limits
from ...values.dice import make_dice
from ...values.limits import Failure
from ...values.types import Value
from .formulas import COMPARISONS, SENSELESS, Draw, Formula, Function, Sum, Unsuited, UpTo, bounds, is_whole
from .lists import Lists, Runs, is_list
from .ranks import compared

PLAIN = {*COMPARISONS, operator.add, operator.sub, operator.mul, min, max, b.whole}
"""Of whole numbers that are known, these can just be called."""
_UNKNOWN = frozenset([Runs, Formula, Sum, UpTo, Draw])
_NEVER_FAIL = {operator.add, operator.sub, operator.mul, operator.neg, operator.floordiv, operator.mod, abs, min, max}
_NEVER_FAIL |= {operator.getitem, len, b.is_none, b.is_in, b.between}


class _Unlimited(Runner):
    """For operations that count their steps. The work of a pool is counted by its states instead."""

    def spend(self, steps: int) -> None:
        pass


def _message(function: Function, *arguments: Value) -> str | None:
    try:
        function(*arguments)
    except Failure as failure:
        return str(failure)
    return None


def _no_item(size: int, position: int) -> str | None:
    return _message(b.item, range(size), position)


class Operator:
    """`may_fail` is told of a test under which the run fails, and the message. That may be a formula, or give None."""

    def __init__(self, lists: Lists, world: World, may_fail: Callable[[Value, Value], None]) -> None:
        self.lists, self.f, self.world, self.may_fail = lists, lists.f, world, may_fail
        self.run = _Unlimited(no_throw)

    def apply(self, operation: Operation, parts: list[Value]) -> Value:
        function = operation.function
        is_known = _UNKNOWN.isdisjoint(map(type, parts))
        if not is_known:
            if (found := self._understood(function, parts)) is not NotImplemented:
                return found
            parts = list(map(self.lists.spelled, parts))
            is_known = _UNKNOWN.isdisjoint(map(type, parts))
        if operation.takes_run or operation.takes_world:
            function = partial(function, *[self.run] * operation.takes_run, *[self.world] * operation.takes_world)
        if is_known:
            try:
                return function(*parts)
            except SENSELESS:
                raise Unsuited from None
        if function in COMPARISONS:
            return compared(self.f, function, *parts)
        if function not in _NEVER_FAIL:
            self._may_fail(function, parts)
        return self.f.apply(function, parts, _bounds(operation.function, parts))

    def _may_fail(self, function: Function, parts: list[Value]) -> None:
        f, test = self.f, True
        if function is make_dice and is_whole(parts[0]) and not any(isinstance(it, Formula) for it in parts[1:]):
            if not _message(make_dice, max(0, bounds(parts[0])[1]), *parts[1:]):
                test = f.compare(operator.lt, parts[0], 0)
        self.may_fail(test, f.apply(_message, (function, *parts)))

    def within_limit(self, value: Value) -> Value:
        """A whole or a list, which must be sure to stay within the limits of a run."""
        if is_whole(value):
            is_within = max(map(abs, bounds(value))) < limits.NUMBER
        else:
            is_within = Runs.of(value).most <= limits.LIST or bounds(self.lists.size(value))[1] <= limits.LIST
        if not is_within:
            raise Unsuited
        return value

    def _understood(self, function: Function, parts: list[Value]) -> Value:
        if function is b.tuple_of:
            return self.lists.made_of(*parts)
        if function is b.same:
            return parts[0]
        if function is operator.not_:
            return self.f.negation(self.f.truth(self.lists.spelled(parts[0])))
        if function is b.is_in:
            return self.lists.has(*parts) if is_list(parts[1]) else NotImplemented
        if is_list(parts[0]):
            return self._of_list(function, *parts)
        return self._of_wholes(function, parts) if all(map(is_whole, parts)) else NotImplemented

    def _of_wholes(self, function: Function, parts: list[Value]) -> Value:
        f, first = self.f, parts[0]
        match function:
            case b.whole | b.exact:
                return self.within_limit(first)
            case operator.add:
                return f.add(*parts)
            case operator.sub:
                return f.subtract(*parts)
            case operator.mul:
                return f.multiply(*parts)
            case operator.neg:
                return f.subtract(0, first)
            case b.between:
                return f.both(f.compare(operator.ge, first, parts[1]), f.compare(operator.le, first, parts[2]))
            case b.is_none:
                return False
            case b.times if bounds(first)[0] >= 0:
                return first
        if function is abs:
            return f.apply(abs, parts, (0, max(map(abs, bounds(first)))))
        return f.extreme(function, parts) if function in (min, max) else NotImplemented

    def _of_list(self, function: Function, items: Value, *rest: Value) -> Value:
        f, lists = self.f, self.lists
        match function:
            case b.sized:
                return self.within_limit(items)
            case b.filled:
                self.may_fail(f.compare(operator.eq, lists.size(items), 0), _message(b.filled, self.run, ()))
                return self.within_limit(items)
            case b.item if is_whole(position := rest[0]):
                size = lists.size(items)
                is_outside = f.either(f.compare(operator.lt, position, 1), f.compare(operator.gt, position, size))
                if is_outside is not False:
                    is_known = type(size) is type(position) is int
                    self.may_fail(
                        is_outside, _no_item(size, position) if is_known else f.apply(_no_item, (size, position))
                    )
                return lists.part(items, f.subtract(position, 1))
            case operator.getitem:
                return lists.part(items, *rest)
            case operator.add if is_list(rest[0]):
                return lists.joined(items, *rest)
            case b.without if is_list(rest[0]):
                return lists.without(items, *rest)
            case b.with_item:
                return lists.with_part(items, *rest)
            case b.total:
                total = lists.total(items)
                return total if total is NotImplemented else self.within_limit(total)
            case sets.count:
                return lists.count(items, *rest)
            case sets.largest_set:
                return lists.largest_set(items)
            case sets.longest_run:
                return lists.longest_run(items)
        if function is len:
            return lists.size(items)
        return lists.extreme(function, items) if function in (min, max) and not rest else NotImplemented


def _bounds(function: Function, parts: list[Value]) -> tuple[int, int] | None:
    """Of an operation that is left as it stands, if it is sure to give a whole."""
    if function in (operator.floordiv, operator.mod) and is_whole(parts[0]) and type(by := parts[1]) is int and by > 0:
        low, high = bounds(parts[0])
        return (0, by - 1) if function is operator.mod else (low // by, high // by)
    return None
